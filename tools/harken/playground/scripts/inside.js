// Inside one model: a moment stage by stage, the first layer's filters, and saliency.

import { BLUE, GREY, hertzText, Sheet } from "harken/drawing";
import { caption, element, fromTemplate } from "harken/elements";
import { RATE } from "harken/probe";
import { saliency } from "harken/saliency";
import { stagesOf } from "harken/stages";

const MARGINS = [16, 16];
const FLOOR_DB = -110;
const ORANGE = [255, 77, 0];

const peakOf = (values) => Math.max(...values.map(Math.abs), 1e-9);

function amplitudes(powers) {
  const peak = peakOf(powers);
  return powers.map((power) => Math.sqrt(power / peak));
}

export class Inside {
  constructor(hearing, { onMoment }) {
    Object.assign(this, {
      hearing,
      parts: fromTemplate("inside"),
      explanation: null,
      attempt: null,
    });
    const [{ name, frontEnd }, { parts }] = [hearing.model, this];
    parts.name.textContent = `Inside ${name}`;
    parts.last.textContent = frontEnd.tracksLevels
      ? "drop the background"
      : "are those in eight bits";
    parts.moment.oninput = () => onMoment(parts.moment.valueAsNumber);
    parts.explain.onclick = () => this.#explain(parts.moment.valueAsNumber);
    this.#offerFilters();
  }

  #offerFilters() {
    const [{ steps, pictures }, { parts }] = [
      this.hearing.model.filters ?? { steps: [], pictures: [[]] },
      this,
    ];
    parts.formation.hidden = steps.length < 2;
    parts.snapshot.max = parts.snapshot.value = pictures.length - 1;
    const rows = pictures.map((row) =>
      row.map((src, at) => element("img", { src, alt: `Filter ${at + 1}` })),
    );
    parts.snapshot.oninput = () => {
      parts.filters.replaceChildren(...rows[parts.snapshot.value]);
      caption(parts.snapshot, `step ${steps[parts.snapshot.value]?.toLocaleString("en")}`);
    };
    parts.snapshot.oninput();
  }

  /** Call when the sound has changed. */
  forget() {
    this.explanation = this.attempt = null;
    this.parts.explained.textContent = "";
  }

  async #explain(moment) {
    const [attempt, { explained }] = [(this.attempt = {}), this.parts];
    const explanation = await saliency(this.hearing, moment, (done) => {
      if (this.attempt === attempt) explained.textContent = `${Math.round(100 * done)} %`;
      return this.attempt === attempt;
    });
    if (this.attempt !== attempt) return;
    this.explanation = explanation;
    explained.textContent = explanation
      ? `${this.hearing.model.labels[explanation.label]}, ${explanation.score.toFixed(2)}`
      : "No word scores near this moment.";
    this.#drawSaliency();
  }

  draw(samples, moment) {
    const time = moment ?? samples.length / RATE;
    Object.assign(this.parts.moment, { max: samples.length / RATE, value: time });
    caption(this.parts.moment, `${time.toFixed(2)} s`);
    this.#drawStages(samples, this.hearing.frameAt(time));
    this.#drawSaliency();
  }

  #drawStages(samples, frame) {
    const { frontEnd } = this.hearing.model;
    const names = ["window", "spectrum", "bands", "decibels", "input"];
    const [window, spectrum, bands, decibels, input] = names.map(
      (name) => new Sheet(this.parts[name], MARGINS),
    );
    window.ends("0", `${(1000 * frontEnd.window) / RATE} ms`);
    spectrum.ends("0", hertzText(RATE / 2));
    for (const sheet of [bands, decibels, input])
      sheet.ends(hertzText(frontEnd.centres[0]), hertzText(frontEnd.centres.at(-1)));
    if (!this.hearing.frames.length) return;
    const stages = stagesOf(frontEnd, samples, frame);
    const peak = peakOf(stages.centred);
    window.curve(
      stages.centred.map((value) => 0.5 + value / peak / 2),
      GREY,
    );
    window.curve(
      stages.windowed.map((value) => 0.5 + value / peak / 2),
      BLUE,
    );
    spectrum.curve(amplitudes(stages.spectrum), BLUE);
    bands.bars(amplitudes(stages.bands), BLUE);
    decibels.bars(
      stages.decibels.map((level) => 1 - level / FLOOR_DB),
      BLUE,
    );
    const loudest = Math.max(...stages.decibels);
    decibels.text(loudest > FLOOR_DB ? `loudest ${loudest.toFixed(0)} dB` : "silent", 1, 1);
    input.bars(
      Array.from(this.hearing.frames[frame].features, (value) => (value + 128) / 255),
      BLUE,
    );
  }

  #drawSaliency() {
    const sheet = new Sheet(this.parts.saliency, [0, 16]);
    if (!this.explanation) return;
    const [{ features, weights, first, last }, { bands }] = [
      this.explanation,
      this.hearing.model.frontEnd,
    ];
    sheet.cells(features.length / bands, bands, (frame, band) => {
      const [grey, weight] = [
        255 - 0.7 * (features[frame * bands + band] + 128),
        weights[frame * bands + band] ** 2,
      ];
      return ORANGE.map((channel) => grey + (channel - grey) * weight);
    });
    sheet.bandMarks(this.hearing.model.frontEnd.centres);
    sheet.ends(...[first, last].map((frame) => `${this.hearing.timeOf(frame).toFixed(2)} s`));
  }
}
