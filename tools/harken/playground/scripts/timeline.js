// The wave and, for each model, its features, scores and events, along one axis of time.

import { BLUE, colourOf, GREY, INK, magma, Sheet } from "harken/drawing";
import { caption, element, fromTemplate } from "harken/elements";
import { RATE } from "harken/probe";

const placeIn = (view, time) => (time - view.start) / view.seconds;
const isShown = (view, { time }) =>
  time >= view.start - 0.1 && time <= view.start + view.seconds + 0.1;

function markMoment(sheet, view, colour = INK) {
  if (view.moment !== null) sheet.upright(placeIn(view, view.moment), colour, { width: 1 });
}

export function drawWave(canvas, samples, view) {
  const sheet = new Sheet(canvas, [2, 16]);
  const shown = samples.subarray(view.start * RATE, (view.start + view.seconds) * RATE);
  const peak = shown.reduce((most, value) => Math.max(most, Math.abs(value)), 1000);
  const perPixel = Math.ceil((view.seconds * RATE) / Math.max(sheet.width, 100));
  const every =
    [0.1, 0.2, 0.5, 1, 2].find((seconds) => (seconds / view.seconds) * sheet.width > 55) ?? 5;
  for (
    let mark = Math.ceil(view.start / every);
    mark * every <= view.start + view.seconds;
    mark++
  ) {
    sheet.upright(placeIn(view, mark * every), GREY, { width: 0.5 });
    sheet.text(`${+(mark * every).toFixed(1)} s`, placeIn(view, mark * every), 0, { below: 12 });
  }
  for (let at = 0; at < shown.length; at += perPixel) {
    const piece = shown.subarray(at, at + perPixel);
    const [low, high] = [Math.min(...piece), Math.max(...piece)].map(
      (value) => 0.5 + value / peak / 2,
    );
    sheet.box(at / RATE / view.seconds, 1.2 / sheet.width, low, high, BLUE);
  }
  markMoment(sheet, view);
}

export class Lane {
  constructor(hearing, { onThreshold, onEvent }) {
    Object.assign(this, { hearing, onEvent, parts: fromTemplate("lane"), listed: [] });
    const [{ name, labels, keywords }, { parts }] = [hearing.model, this];
    parts.name.textContent = name;
    parts.legend.append(
      ...keywords.map((label) => this.#coloured(element("li", {}, labels[label]), label)),
    );
    const choose = (threshold) => {
      hearing.setThreshold(threshold);
      this.#showThreshold(threshold);
      onThreshold();
    };
    parts.threshold.oninput = () => choose(parts.threshold.valueAsNumber);
    parts.own.onclick = () => choose(null);
    this.#showThreshold(null);
  }

  #colour(label) {
    return colourOf(this.hearing.model.keywords.indexOf(label));
  }

  #coloured(item, label) {
    item.style.setProperty("--colour", this.#colour(label));
    return item;
  }

  #showThreshold(chosen) {
    const { keywords, thresholds } = this.hearing.model;
    const values = chosen === null ? keywords.map((label) => thresholds[label] / 255) : [chosen];
    const [low, high] = [Math.min(...values), Math.max(...values)];
    this.parts.threshold.value = (low + high) / 2;
    this.parts.own.hidden = chosen === null;
    caption(this.parts.threshold, [...new Set([low.toFixed(2), high.toFixed(2)])].join(" to "));
  }

  draw(view) {
    this.#drawFeatures(view);
    this.#drawScores(view);
    this.#listEvents();
  }

  #drawFeatures(view) {
    const [{ hearing }, sheet] = [this, new Sheet(this.parts.features)];
    const { bands, centres } = hearing.model.frontEnd;
    const [first, last] = [view.start, view.start + view.seconds].map((time) =>
      hearing.frameAt(time),
    );
    const frames = hearing.frames.slice(first, last + 1);
    if (!frames.length) return sheet.text("What the network hears", 0.5, 0.45);
    const [left, right] = [first - 1, last].map((frame) => placeIn(view, hearing.timeOf(frame)));
    sheet.cells(
      frames.length,
      bands,
      (column, band) => magma((frames[column].features[band] + 128) / 255),
      left,
      right,
    );
    sheet.bandMarks(centres);
    markMoment(sheet, view, "white");
  }

  #drawScores(view) {
    const [{ model, steps, events, thresholds }, sheet] = [
      this.hearing,
      new Sheet(this.parts.scores, [18, 3]),
    ];
    const shown = steps.filter((step) => isShown(view, step));
    if (!steps.length) sheet.text("The score of each word", 0.5, 0.45);
    sheet.text("score 1", 0, 1);
    sheet.text("0", 0, 0);
    const isShared = new Set(model.keywords.map((label) => thresholds[label])).size === 1;
    for (const label of model.keywords) {
      const [colour, threshold] = [this.#colour(label), thresholds[label] / 255];
      sheet.line(
        [
          [0, threshold],
          [1, threshold],
        ],
        isShared ? GREY : `${colour}55`,
        { width: 1, dashes: [4, 4] },
      );
      sheet.line(
        shown.map((step) => [placeIn(view, step.time), step.scores[label]]),
        colour,
      );
    }
    for (const { time, label } of events.filter((event) => isShown(view, event))) {
      sheet.upright(placeIn(view, time), `${this.#colour(label)}40`, { width: 5 });
      sheet.text(model.labels[label], placeIn(view, time), 1, { colour: this.#colour(label) });
    }
    markMoment(sheet, view);
  }

  #listEvents() {
    const [{ model, events }, list] = [this.hearing, this.parts.events];
    const isLive = events === this.listed;
    if (!isLive) list.replaceChildren();
    this.listed = events;
    for (const { time, label, score } of events.slice(list.childElementCount)) {
      const details = element("span", {}, ` at ${time.toFixed(2)} s, ${score.toFixed(2)}`);
      const button = element(
        "button",
        { onclick: () => this.onEvent(time) },
        element("b", {}, model.labels[label]),
        details,
      );
      list.append(this.#coloured(element("li", {}, button), label));
      if (isLive) list.scrollTop = list.scrollHeight;
    }
  }
}
