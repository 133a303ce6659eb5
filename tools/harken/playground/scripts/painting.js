// The canvas on which a mask is painted.

import { magma, Sheet } from "harken/drawing";
import { BINS, HOP } from "harken/mask";
import { RATE } from "harken/probe";

const BRUSH_PIXELS = 12;
const RANGE_DB = 70;
const ROWS = 160;

/** From a height of 0 to 1. Squared, to give room to the low bins, where speech is. */
const binAt = (height) => Math.max(0, height) ** 2 * BINS;
const framesOf = (view) =>
  [view.start, view.start + view.seconds].map((time) => (time * RATE) / HOP);

export function drawMask(canvas, mask, view) {
  const sheet = new Sheet(canvas);
  if (!mask) return;
  const [first, end] = framesOf(view).map(Math.round);
  const levels = Array.from({ length: Math.min(end, mask.frames) - first }, (_, at) =>
    mask.decibels(first + at),
  );
  const loudest = Math.max(...levels.map((column) => Math.max(...column)), RANGE_DB);
  const colour = (column, row) => {
    const bin = Math.floor(binAt((row + 0.5) / ROWS));
    const level = 1 + (levels[column][bin] - loudest) / RANGE_DB;
    return mask.kept[(first + column) * BINS + bin]
      ? magma(level)
      : Array(3).fill(235 - 60 * Math.max(0, level));
  };
  sheet.cells(levels.length, ROWS, colour, 0, levels.length / (end - first));
  for (const hertz of [250, 1000, 4000]) sheet.pitchMark(hertz, Math.sqrt((2 * hertz) / RATE));
}

/** `target()` gives the mask, view and value to paint with, or null if there is nothing to paint on. */
export function letPaint(canvas, target, { onStroke, onDone }) {
  let last = null;
  const stroke = (event) => {
    const { mask, view, value } = target();
    const [[first, end], { width, height }] = [framesOf(view), canvas.getBoundingClientRect()];
    const [x, y] = [event.offsetX - last.offsetX, event.offsetY - last.offsetY];
    const dabs = Math.ceil(Math.hypot(x, y) / 3) || 1;
    for (let dab = 1; dab <= dabs; dab++) {
      const across = (last.offsetX + (x * dab) / dabs) / width;
      const up = 1 - (last.offsetY + (y * dab) / dabs) / height;
      const [low, high] = [binAt(up - BRUSH_PIXELS / height), binAt(up + BRUSH_PIXELS / height)];
      const radii = [((end - first) * BRUSH_PIXELS) / width, (high - low) / 2];
      mask.paint([first + across * (end - first), (low + high) / 2], radii, value);
    }
    last = event;
    onStroke();
  };
  canvas.onpointerdown = (event) => {
    if (!target()) return;
    canvas.setPointerCapture(event.pointerId);
    stroke((last = event));
  };
  canvas.onpointermove = (event) => last && stroke(event);
  canvas.onlostpointercapture = () => {
    last = null;
    onDone();
  };
}
