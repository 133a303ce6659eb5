// The page's state, and the controls that change it.

import { addHiss, shiftTime } from "harken/changes";
import { byId, caption } from "harken/elements";
import { Hearing } from "harken/hearing";
import { Inside } from "harken/inside";
import { Mask } from "harken/mask";
import { drawMask, letPaint } from "harken/painting";
import { Probe, RATE } from "harken/probe";
import { decode, LONGEST_MINUTES, Sound } from "harken/sound";
import { drawWave, Lane } from "harken/timeline";

const VIEW_SECONDS = 8;
const LONGEST_UNSCROLLED_SECONDS = 15;
const FAINTEST_HISS_DB = 40;

const [later, higher, hiss, scroll] = ["later", "higher", "hiss", "scroll"].map(byId);
const models = JSON.parse(byId("models").textContent);
const hearings = await Promise.all(
  models.map(async (model) => new Hearing(model, await Probe.load(model))),
);
const lanes = hearings.map(
  (hearing) => new Lane(hearing, { onThreshold: changed, onEvent: showMoment }),
);
const insides = hearings.map((hearing) => new Inside(hearing, { onMoment: showMoment }));
const sound = await Sound.start();

const view = { start: 0, seconds: VIEW_SECONDS, moment: null };
let samples = new Int16Array(); // what the models hear
let mask = null; // holds the clip as it came; null while there is none
let stopListening = null;
let playing = null;
let isStale = false;
let isDrawDue = false;

const duration = () => samples.length / RATE;
const hissDecibels = () => (hiss.valueAsNumber ? FAINTEST_HISS_DB - hiss.valueAsNumber : null);

function say(text, isError = false) {
  Object.assign(byId("status"), { textContent: text, className: isError ? "error" : "" });
}

function redraw() {
  if (!isDrawDue) requestAnimationFrame(draw);
  isDrawDue = true;
}

function changed() {
  isStale = true;
  redraw();
}

function hearClip() {
  samples = shiftTime(mask.apply(), later.valueAsNumber);
  if (hissDecibels() !== null) samples = addHiss(samples, hissDecibels());
  insides.forEach((inside) => inside.forget());
  hearings.forEach((hearing) => hearing.hearAfresh(samples, higher.valueAsNumber));
  isStale = false;
}

function draw() {
  isDrawDue = false;
  if (isStale && mask) hearClip();
  if (playing) showMoment(playing.from + playing.elapsed());
  drawControls();
  drawWave(byId("wave"), samples, view);
  drawMask(byId("mask"), mask, view);
  lanes.forEach((lane) => lane.draw(view));
  insides.forEach((inside) => inside.draw(samples, view.moment));
}

function drawControls() {
  document.querySelectorAll("[data-needs-clip]").forEach((control) => (control.disabled = !mask));
  byId("listen").textContent = stopListening ? "Stop" : "Listen";
  byId("listen").classList.toggle("live", Boolean(stopListening));
  byId("play").textContent = playing ? "Stop" : "Play";
  byId("scrolling").hidden = !mask || duration() <= view.seconds;
  Object.assign(scroll, { max: duration() - view.seconds, value: view.start });
  caption(scroll, `of ${duration().toFixed(0)} s`);
  caption(later, `${later.value} ms`);
  caption(higher, `${higher.valueAsNumber > 0 ? "+" : ""}${higher.value} mel bands`);
  caption(hiss, hissDecibels() === null ? "none" : `${hissDecibels()} dB below`);
}

function showMoment(time) {
  view.moment = Math.max(0, Math.min(time, duration()));
  if (view.moment < view.start || view.moment > view.start + view.seconds) {
    view.start = Math.max(0, Math.min(view.moment - view.seconds / 4, duration() - view.seconds));
  }
  redraw();
}

function undoChanges() {
  later.value = higher.value = hiss.value = 0;
  changed();
}

function takeClip(clip, name) {
  playing?.stop();
  stopListening?.();
  stopListening = playing = null;
  mask = new Mask(clip);
  undoChanges();
  hearClip();
  const seconds = duration() > LONGEST_UNSCROLLED_SECONDS ? VIEW_SECONDS : duration();
  Object.assign(view, { start: 0, seconds: Math.max(0.1, seconds) });
  const loudest = clip
    .subarray(0, view.seconds * RATE)
    .reduce((best, value, at) => (value > clip[best] ? at : best), 0);
  showMoment(loudest / RATE);
  const isTight = duration() < 2 && !hearings[0].events.length;
  const hint = isTight
    ? "A model needs time before and after a word: try Add silence."
    : "Click on it to look at a moment.";
  say(`${name}, ${duration().toFixed(1)} s. ${hint}`);
}

async function openFile(file) {
  say(`Reading ${file.name}`);
  takeClip(await decode(file), file.name);
}

function openExample() {
  const bytes = Uint8Array.from(atob(byId("example-sound").textContent), (c) => c.charCodeAt(0));
  return openFile(new File([bytes], "Synthetic voices saying the eight commands"));
}

async function listen() {
  const recording = new Int16Array(60 * LONGEST_MINUTES * RATE);
  const finish = () => takeClip(samples.slice(), "Your recording");
  const hear = (block) => {
    if (samples.length + block.length > recording.length) return finish();
    recording.set(block, samples.length);
    samples = recording.subarray(0, samples.length + block.length);
    hearings.forEach((hearing) => hearing.feed(block));
    view.start = Math.max(0, duration() - view.seconds);
    redraw();
  };
  if (stopListening) return finish();
  playing?.stop();
  byId("listen").disabled = true;
  stopListening = await sound.listen(hear, finish).finally(() => (byId("listen").disabled = false));
  [samples, mask, playing] = [new Int16Array(), null, null];
  Object.assign(view, { start: 0, seconds: VIEW_SECONDS, moment: null });
  insides.forEach((inside) => inside.forget());
  hearings.forEach((hearing) => hearing.restart());
  undoChanges();
  say(`Listening, for up to ${LONGEST_MINUTES} minutes. Stop to look at the recording.`);
}

function play() {
  if (playing) return playing.stop();
  const [from, moment] = [view.start, view.moment];
  const started = sound.play(samples.subarray(from * RATE), () => {
    if (playing !== started) return;
    playing = null;
    showMoment(moment);
  });
  playing = Object.assign(started, { from });
  redraw();
}

function padClip() {
  const padded = new Int16Array(mask.samples.length + 3 * RATE);
  padded.set(mask.samples, 2 * RATE);
  takeClip(padded, "With silence around it");
}

function fillMask(value) {
  mask.kept.fill(value);
  changed();
}

function pointAt(event) {
  if (mask && event.buttons && event.target.matches("canvas")) {
    showMoment(view.start + (event.offsetX / event.target.clientWidth) * view.seconds);
  }
}

byId("timeline").append(...lanes.map((lane) => lane.parts.root));
document.querySelector("main").append(...insides.map((inside) => inside.parts.root));

byId("listen").onclick = listen;
byId("open").onclick = () => byId("file").click();
byId("example").onclick = openExample;
byId("file").onchange = ({ target }) =>
  target.files.length && openFile(target.files[0]).finally(() => (target.value = ""));
byId("play").onclick = play;
byId("undo").onclick = undoChanges;
byId("pad").onclick = padClip;
byId("erase").onclick = () => fillMask(0);
byId("restore").onclick = () => fillMask(1);
byId("timeline").onpointerdown = byId("timeline").onpointermove = pointAt;
later.oninput = higher.oninput = hiss.oninput = changed;
scroll.oninput = () => {
  view.start = scroll.valueAsNumber;
  redraw();
};
const brush = () => Number(document.querySelector("[name=brush]:checked").value);
letPaint(byId("mask"), () => mask && { mask, view, value: brush() }, {
  onStroke: redraw,
  onDone: changed,
});

document.ondragover =
  document.ondragleave =
  document.ondrop =
    (event) => {
      event.preventDefault();
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type === "drop" && event.dataTransfer.files.length)
        openFile(event.dataTransfer.files[0]);
    };
window.onunhandledrejection = (event) => {
  event.preventDefault();
  say(event.reason.message, true);
};
window.onresize = redraw;

byId("listen").disabled = byId("open").disabled = byId("example").disabled = false;
say("Speak, try the example, or drop a recording anywhere on the page.");
draw();
