// An audio worklet that posts the microphone's sound at 16 kHz.
// It resamples by itself, as not every browser will connect a microphone to a 16 kHz context.

const RATE = 16000;
const BLOCK = 512;
const STRIDE = sampleRate / RATE;
const REACH = Math.ceil(24 * Math.max(STRIDE, 1));
const CUTOFF = 0.98 / Math.max(STRIDE, 1);
const PHASES = 256;
const KERNEL = Float32Array.from({ length: REACH * PHASES + 1 }, (_, at) => {
  const angle = (Math.PI * at) / PHASES;
  return (at ? Math.sin(CUTOFF * angle) / angle : CUTOFF) * Math.cos(angle / REACH / 2) ** 2;
});

class Capture extends AudioWorkletProcessor {
  pending = Array(REACH).fill(0);
  position = REACH;
  block = [];

  process([channels]) {
    if (!channels.length) return true;
    this.pending.push(...channels[0]);
    for (; this.position + REACH < this.pending.length; this.position += STRIDE) {
      let sum = 0;
      for (let at = Math.ceil(this.position - REACH); at <= this.position + REACH; at++) {
        sum += this.pending[at] * KERNEL[Math.round(Math.abs(at - this.position) * PHASES)];
      }
      if (this.block.push(32768 * sum) === BLOCK) this.port.postMessage(this.block.splice(0));
    }
    this.position -= this.pending.splice(0, Math.floor(this.position - REACH)).length;
    return true;
  }
}

registerProcessor("capture", Capture);
