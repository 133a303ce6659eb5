// What one model has made of the sound so far.

import { shiftBands } from "harken/changes";
import { joinFeatures, NEVER, RATE } from "harken/probe";

export class Hearing {
  constructor(model, probe) {
    Object.assign(this, { model, probe, thresholds: model.thresholds });
    this.restart();
  }

  restart() {
    this.probe.restart();
    this.probe.setThresholds(this.thresholds);
    Object.assign(this, { frames: [], steps: [], events: [], recentScores: [] });
  }

  /** One threshold for every keyword, rounded as `harken detect` does; null for the model's own. */
  setThreshold(threshold) {
    const { thresholds, keywords } = this.model;
    const chosen = Math.floor(threshold * 255 + 0.02);
    this.thresholds =
      threshold === null
        ? thresholds
        : thresholds.map((_, label) => (keywords.includes(label) ? chosen : NEVER));
    this.probe.setThresholds(this.thresholds);
  }

  feed(samples) {
    this.#keep(this.probe.feedSamples(samples));
  }

  hearAfresh(samples, bandsUp) {
    this.restart();
    this.feed(samples);
    this.feed(new Int16Array(RATE / 2)); // as `harken detect` ends a file
    if (bandsUp === 0) return;
    const { frames } = this;
    frames.forEach((frame) => shiftBands(frame.features, bandsUp));
    this.restart();
    this.#keep(this.probe.feedFeatures(joinFeatures(frames, this.model.frontEnd.bands)));
  }

  /** When a frame is complete, in seconds. */
  timeOf(frame) {
    return (frame * this.model.frontEnd.step + this.model.frontEnd.window) / RATE;
  }

  frameAt(time) {
    const frame = Math.round((time * RATE - this.model.frontEnd.window) / this.model.frontEnd.step);
    return Math.max(0, Math.min(frame, this.frames.length - 1));
  }

  #keep(frames) {
    const { smoothing } = this.model;
    for (const frame of frames) {
      const time = this.timeOf(this.frames.push(frame) - 1);
      if (frame.event) this.events.push({ time, ...frame.event });
      if (!frame.scores) continue;
      // Drawn smoothed, since that is what the detector holds against the threshold.
      this.recentScores = [...this.recentScores, frame.scores].slice(-smoothing);
      const mean = (_, label) =>
        this.recentScores.reduce((sum, scores) => sum + scores[label], 0) / smoothing / 255;
      this.steps.push({ time, scores: Float32Array.from(frame.scores, mean) });
    }
  }
}
