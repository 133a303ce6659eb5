// The microphone, files and the loudspeaker. Samples are int16 at 16 kHz.

import { toPcm } from "harken/changes";
import { RATE } from "harken/probe";

export const LONGEST_MINUTES = 10;
const LARGEST_FILE = 250e6;
// A board's microphone has none of a browser's processing.
const UNPROCESSED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };

export async function decode(file) {
  const tooLong = new Error(
    `${file.name} is over ${LONGEST_MINUTES} minutes or ${LARGEST_FILE / 1e6} MB. Cut it, or use harken detect.`,
  );
  if (file.size > LARGEST_FILE) throw tooLong;
  const decoded = await new OfflineAudioContext(1, 1, RATE)
    .decodeAudioData(await file.arrayBuffer())
    .catch(() => {
      throw new Error(`This browser cannot read ${file.name} as sound. Try WAV, FLAC or MP3.`);
    });
  if (decoded.duration > 60 * LONGEST_MINUTES) throw tooLong;
  const channels = Array.from({ length: decoded.numberOfChannels }, (_, at) =>
    decoded.getChannelData(at),
  );
  return toPcm(mixedDown(channels));
}

/** As harken.audio does it: an empty or inverted channel must not weaken the loudest. */
function mixedDown(channels) {
  const product = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
  const powers = channels.map((channel) => product(channel, channel));
  const most = Math.max(...powers);
  const loudest = channels[powers.indexOf(most)];
  const weights = channels.map((channel, at) => {
    if (powers[at] < most / 1000) return 0;
    return product(channel, loudest) < -0.9 * Math.sqrt(powers[at] * most) ? -1 : 1;
  });
  const gain = 32768 / weights.filter(Boolean).length;
  return loudest.map(
    (_, at) => gain * channels.reduce((sum, channel, one) => sum + weights[one] * channel[at], 0),
  );
}

export class Sound {
  static async start() {
    const context = new AudioContext();
    await context.audioWorklet?.addModule(import.meta.resolve("harken/capture"));
    return Object.assign(new Sound(), { context });
  }

  /** Resolves to a function that stops it. `onEnd` is called if the microphone goes away. */
  async listen(onSamples, onEnd) {
    if (!navigator.mediaDevices)
      throw new Error("Browsers give the microphone only to pages on HTTPS or on this computer.");
    await this.context.resume();
    const capture = new AudioWorkletNode(this.context, "capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    const stream = await navigator.mediaDevices
      .getUserMedia({ audio: UNPROCESSED })
      .catch((error) => {
        throw new Error(
          error.name === "NotAllowedError"
            ? "The microphone is blocked. Allow it in the address bar."
            : `No microphone: ${error.message}`,
        );
      });
    const [source, [track]] = [this.context.createMediaStreamSource(stream), stream.getTracks()];
    capture.port.onmessage = ({ data }) => onSamples(toPcm(data));
    track.onended = onEnd;
    source.connect(capture);
    return () => {
      capture.port.onmessage = null;
      source.disconnect();
      track.stop();
    };
  }

  /** Returns the means to stop it and to ask how many seconds have been played. */
  play(samples, onEnd) {
    const { context } = this;
    const buffer = context.createBuffer(1, samples.length, RATE);
    buffer.copyToChannel(
      new Float32Array(samples).map((value) => value / 32768),
      0,
    );
    const [source, start] = [new AudioBufferSourceNode(context, { buffer }), context.currentTime];
    source.onended = onEnd;
    source.connect(context.destination);
    source.start();
    context.resume();
    return { stop: () => source.stop(), elapsed: () => context.currentTime - start };
  }
}
