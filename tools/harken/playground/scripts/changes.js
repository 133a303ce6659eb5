// The changes that test a model's robustness.

import { RATE } from "harken/probe";

/** Int16 from floats on the same scale, clipped. */
export function toPcm(wave) {
  const pcm = new Int16Array(wave.length);
  for (let at = 0; at < wave.length; at++)
    pcm[at] = Math.max(-32768, Math.min(32767, Math.round(wave[at])));
  return pcm;
}

/** Uniform numbers that are the same every time, so that a slider changes one thing only. */
export function seededRandom() {
  let state = 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}

export function shiftTime(samples, milliseconds) {
  const shift = Math.max(-samples.length, Math.min(samples.length, (milliseconds * RATE) / 1000));
  const moved = new Int16Array(samples.length);
  moved.set(
    samples.subarray(Math.max(-shift, 0), samples.length - Math.max(shift, 0)),
    Math.max(shift, 0),
  );
  return moved;
}

export function addHiss(samples, decibels) {
  const mean = samples.reduce((sum, value) => sum + value, 0) / samples.length;
  const power = samples.reduce((sum, value) => sum + (value - mean) ** 2, 0) / samples.length;
  const [level, random] = [Math.sqrt(power) * 10 ** (-decibels / 20), seededRandom()];
  // Three uniform numbers add up to a nearly normal one, with a variance of a quarter.
  return toPcm(
    new Float32Array(samples).map(
      (value) => value + 2 * level * (random() + random() + random() - 1.5),
    ),
  );
}

/** Moves one frame in place. Its lowest value fills the bands left empty. */
export function shiftBands(features, up) {
  const lowest = Math.min(...features);
  if (up > 0) features.copyWithin(up, 0).fill(lowest, 0, up);
  if (up < 0) features.copyWithin(0, -up).fill(lowest, up);
}
