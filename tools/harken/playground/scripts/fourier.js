/** The discrete Fourier transform, in place. The length is a power of two. */
export function fft(real, imaginary) {
  const size = real.length;
  for (let at = 1, mirrored = 0; at < size; at++) {
    let bit = size >> 1;
    for (; mirrored & bit; bit >>= 1) mirrored ^= bit;
    mirrored ^= bit;
    if (at < mirrored) {
      [real[at], real[mirrored]] = [real[mirrored], real[at]];
      [imaginary[at], imaginary[mirrored]] = [imaginary[mirrored], imaginary[at]];
    }
  }
  for (let half = 1; half < size; half *= 2) {
    for (let offset = 0; offset < half; offset++) {
      const cos = Math.cos((Math.PI * offset) / half);
      const sin = -Math.sin((Math.PI * offset) / half);
      for (let even = offset, odd = offset + half; even < size; even += 2 * half, odd += 2 * half) {
        const turnedReal = real[odd] * cos - imaginary[odd] * sin;
        const turnedImaginary = real[odd] * sin + imaginary[odd] * cos;
        real[odd] = real[even] - turnedReal;
        imaginary[odd] = imaginary[even] - turnedImaginary;
        real[even] += turnedReal;
        imaginary[even] += turnedImaginary;
      }
    }
  }
}

/** The power of bins 0 to size / 2 of a frame that is padded with zeros to `size`. */
export function powerSpectrum(frame, size) {
  const [real, imaginary] = [new Float64Array(size), new Float64Array(size)];
  real.set(frame);
  fft(real, imaginary);
  return real.subarray(0, size / 2 + 1).map((value, bin) => value ** 2 + imaginary[bin] ** 2);
}
