// A mask over a clip's spectrogram, and the sound that it leaves.

import { toPcm } from "harken/changes";
import { fft, powerSpectrum } from "harken/fourier";

export const HOP = 256;
export const BINS = HOP + 1;
const WINDOW = 2 * HOP;
const TAPER = Float64Array.from({ length: WINDOW }, (_, at) => Math.sin((Math.PI * at) / WINDOW));

export class Mask {
  constructor(samples) {
    this.samples = samples;
    this.frames = Math.ceil(samples.length / HOP) + 1;
    this.kept = new Uint8Array(this.frames * BINS).fill(1);
    this.levels = [];
  }

  /** Frame k is centred on sample k * HOP. */
  #tapered(frame) {
    return TAPER.map((weight, at) => weight * (this.samples[(frame - 1) * HOP + at] ?? 0));
  }

  decibels(frame) {
    this.levels[frame] ??= Float32Array.from(
      powerSpectrum(this.#tapered(frame), WINDOW),
      (power) => 10 * Math.log10(power + 1),
    );
    return this.levels[frame];
  }

  /** Sets the cells of an ellipse, whose centre and radii are [frames, bins], to 0 or 1. */
  paint([frame, bin], [across, up], value) {
    const last = Math.min(frame + across, this.frames - 1);
    for (let column = Math.max(0, Math.ceil(frame - across)); column <= last; column++) {
      const reach = up * Math.sqrt(Math.max(0, 1 - ((column - frame) / across) ** 2));
      this.#column(column).fill(
        value,
        Math.max(0, Math.round(bin - reach)),
        Math.max(0, Math.round(bin + reach)),
      );
    }
  }

  #column(frame) {
    return this.kept.subarray(frame * BINS, (frame + 1) * BINS);
  }

  /** Takes the erased cells' sound away from the clip, so that the rest of it stays exact. */
  apply() {
    const wave = new Float32Array(this.samples);
    for (let frame = 0; frame < this.frames; frame++) {
      const kept = this.#column(frame);
      if (!kept.includes(0)) continue;
      const [real, imaginary] = [this.#tapered(frame), new Float64Array(WINDOW)];
      if (kept.includes(1)) {
        fft(real, imaginary);
        for (let bin = 0; bin < WINDOW; bin++) {
          const share = (1 - kept[Math.min(bin, WINDOW - bin)]) / WINDOW;
          real[bin] *= share;
          imaginary[bin] *= share;
        }
        fft(imaginary, real); // with the parts swapped, this is the inverse
      }
      const start = (frame - 1) * HOP;
      for (let at = Math.max(0, -start); at < Math.min(WINDOW, wave.length - start); at++)
        wave[start + at] -= real[at] * TAPER[at];
    }
    return toPcm(wave);
  }
}
