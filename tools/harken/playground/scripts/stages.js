// One frame on its way through the front end, in floating point so that each stage can be drawn.

import { powerSpectrum } from "harken/fourier";

export function stagesOf(frontEnd, samples, frame) {
  const { window, step, hann, fftSize, filterbank, fullScale } = frontEnd;
  const heard = Float64Array.from(samples.subarray(frame * step, frame * step + window));
  const mean = heard.reduce((sum, value) => sum + value, 0) / window;
  const centred = heard.map((value) => value - mean);
  const windowed = centred.map((value, at) => value * hann[at]);
  const spectrum = powerSpectrum(windowed, fftSize);
  const bands = filterbank.map((weights) =>
    weights.reduce((sum, weight, bin) => sum + weight * spectrum[bin], 0),
  );
  const decibels = bands.map((power) => 10 * Math.log10(Math.max(power, 1e-12) / fullScale));
  return { centred, windowed, spectrum, bands, decibels };
}
