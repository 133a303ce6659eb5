// A model's C, compiled to WebAssembly. probe.c describes the requests and the records.

export const RATE = 16000;
export const NEVER = 255;

const [SAMPLES, FEATURES, THRESHOLDS] = [0, 1, 2];
const SCORES_AT = 4;
const FRAMES_PER_CALL = 256;
const PAGE = 65536;

const aligned = (size) => Math.ceil(size / 16) * 16;

export class Probe {
  static async load(model) {
    const bytes = Uint8Array.from(atob(model.wasm), (letter) => letter.charCodeAt(0));
    const { instance } = await WebAssembly.instantiate(bytes);
    return new Probe(model, instance.exports);
  }

  constructor(model, program) {
    this.program = program;
    this.frontEnd = model.frontEnd;
    this.featuresAt = SCORES_AT + model.labels.length;
    this.recordSize = this.featuresAt + this.frontEnd.bands;
    const stateSize = aligned(program.harken_program_state_size());
    const inputSize = aligned(
      4 + FRAMES_PER_CALL * Math.max(2 * this.frontEnd.step, this.frontEnd.bands),
    );
    const outputSize = (FRAMES_PER_CALL + 1) * this.recordSize;
    this.state = PAGE * program.memory.grow(Math.ceil((stateSize + inputSize + outputSize) / PAGE));
    this.input = this.state + stateSize;
    this.output = this.input + inputSize;
    this.memory = new Uint8Array(program.memory.buffer);
  }

  restart() {
    this.program.harken_program_init(this.state);
  }

  setThresholds(thresholds) {
    this.#call(THRESHOLDS, Uint8Array.from(thresholds));
  }

  /** The frames that these int16 samples complete. */
  feedSamples(samples) {
    return this.#feed(SAMPLES, samples, this.frontEnd.step);
  }

  /** The same for int8 features, frame after frame, which bypass the front end. */
  feedFeatures(features) {
    return this.#feed(FEATURES, features, this.frontEnd.bands);
  }

  #feed(request, values, perFrame) {
    const frames = [];
    for (let at = 0; at < values.length; at += FRAMES_PER_CALL * perFrame) {
      const records = this.#call(request, values.subarray(at, at + FRAMES_PER_CALL * perFrame));
      for (let start = 0; start < records.length; start += this.recordSize) {
        const [stepped, fired, label, score] = records.subarray(start, start + SCORES_AT);
        frames.push({
          scores: stepped ? records.subarray(start + SCORES_AT, start + this.featuresAt) : null,
          event: fired ? { label, score: score / 255 } : null,
          features: new Int8Array(records.buffer, start + this.featuresAt, this.frontEnd.bands),
        });
      }
    }
    return frames;
  }

  #call(request, values) {
    this.memory.set([request, 0, 0, 0], this.input);
    this.memory.set(
      new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
      this.input + 4,
    );
    const size = this.program.harken_program_run(
      this.state,
      this.input,
      4 + values.byteLength,
      this.output,
    );
    return this.memory.slice(this.output, this.output + size);
  }
}

/** The features of some frames, one after another. */
export function joinFeatures(frames, bands) {
  const joined = new Int8Array(frames.length * bands);
  frames.forEach((frame, at) => joined.set(frame.features, at * bands));
  return joined;
}
