// Saliency without gradients: hide random patches of the features, and see when the score falls.

import { seededRandom } from "harken/changes";
import { joinFeatures } from "harken/probe";

const SECONDS_BEFORE = 1.4;
const SECONDS_AROUND = 0.2;
const SECONDS_SEARCHED = 0.9;
const TRIALS = 800;
const TRIALS_BETWEEN_PAUSES = 40;
const HIDDEN_SHARE = 0.25;
const PATCH_SECONDS = 0.12;
const PATCHES_UP = 5;
const LEAST_SCORE = 0.05;

/**
 * The best keyword near a moment, and each cell's weight in its score, up to 1; null if none scores.
 * It restarts the hearing's probe, and gives up when `proceed(share done)` returns false.
 */
export async function saliency(hearing, moment, proceed) {
  const { probe, model } = hearing;
  const { bands } = model.frontEnd;
  const best = (step) => Math.max(...model.keywords.map((label) => step.scores[label]));
  const near = hearing.steps.filter((step) => Math.abs(step.time - moment) < SECONDS_SEARCHED);
  const [peak] = near.sort((one, other) => best(other) - best(one));
  if (!peak) return null;
  const [first, judged, last] = [-SECONDS_BEFORE, -SECONDS_AROUND, SECONDS_AROUND].map((offset) =>
    hearing.frameAt(peak.time + offset),
  );
  const frames = hearing.frames.slice(first, last + 1);
  const features = joinFeatures(frames, bands);
  const bestScores = (shown) => {
    probe.restart();
    const steps = probe
      .feedFeatures(shown)
      .slice(judged - first)
      .filter((frame) => frame.scores);
    return model.keywords.map(
      (label) => Math.max(0, ...steps.map((step) => step.scores[label])) / 255,
    );
  };
  const whole = bestScores(features);
  const keyword = whole.indexOf(Math.max(...whole));
  if (!(whole[keyword] >= LEAST_SCORE)) return null;

  const [random, lowest] = [
    seededRandom(),
    features.reduce((least, value) => Math.min(least, value)),
  ];
  const [wide, high] = [
    PATCH_SECONDS / (hearing.timeOf(1) - hearing.timeOf(0)),
    bands / PATCHES_UP,
  ];
  const [timesHidden, scoresHidden] = [
    new Float32Array(features.length),
    new Float32Array(features.length),
  ];
  let total = 0;
  for (let trial = 0; trial < TRIALS; trial++) {
    const [across, up] = [random(), random()];
    const patches = Array.from(
      { length: (Math.ceil(frames.length / wide) + 1) * (PATCHES_UP + 1) },
      () => random() < HIDDEN_SHARE,
    );
    const patchOf = (cell) =>
      Math.floor(Math.floor(cell / bands) / wide + across) * (PATCHES_UP + 1) +
      Math.floor((cell % bands) / high + up);
    const hidden = features.map((_, cell) => patches[patchOf(cell)]);
    const score = bestScores(features.map((value, cell) => (hidden[cell] ? lowest : value)))[
      keyword
    ];
    total += score;
    hidden.forEach((isHidden, cell) => {
      timesHidden[cell] += isHidden;
      scoresHidden[cell] += isHidden * score;
    });
    if (trial % TRIALS_BETWEEN_PAUSES === 0) {
      await new Promise((resume) => setTimeout(resume));
      if (!proceed(trial / TRIALS)) return null;
    }
  }
  // Hiding what is silent already changes nothing, so any fall there is chance.
  const falls = scoresHidden.map((sum, cell) =>
    features[cell] > lowest ? Math.max(0, total / TRIALS - sum / timesHidden[cell]) : 0,
  );
  const most = falls.reduce((largest, fall) => Math.max(largest, fall), 1e-6);
  return {
    label: model.keywords[keyword],
    score: whole[keyword],
    first,
    last,
    features,
    weights: falls.map((fall) => fall / most),
  };
}
