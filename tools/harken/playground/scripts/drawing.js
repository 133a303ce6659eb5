// Drawing on a canvas in shares of its size: x from the left and y from the bottom, 0 to 1.

export const BLUE = "#1f6fb2";
export const GREY = "#b9c3cd";
export const INK = "#1b232b";
const FAINT_INK = "#56616c";
const PALETTE = [
  BLUE,
  "#d9660a",
  "#2a8a4a",
  "#c0362c",
  "#7b52ab",
  "#8a5a44",
  "#c94f9b",
  "#12909e",
  "#857f12",
  "#56616c",
];
const MAGMA = [
  [0, 0, 4],
  [81, 18, 124],
  [183, 55, 121],
  [252, 137, 97],
  [252, 253, 191],
];

export const colourOf = (index) => PALETTE[index % PALETTE.length];

export function magma(level) {
  const place = Math.max(0, Math.min(level, 0.9999)) * (MAGMA.length - 1);
  const [low, high] = [MAGMA[Math.floor(place)], MAGMA[Math.floor(place) + 1]];
  return low.map((value, channel) => value + (high[channel] - value) * (place % 1));
}

export const hertzText = (hertz) =>
  hertz < 1000 ? `${hertz} Hz` : `${+(hertz / 1000).toFixed(1)} kHz`;

export class Sheet {
  /** Clears the canvas. `margins` are the pixels kept free above and below for text. */
  constructor(canvas, [top, bottom] = [0, 0]) {
    const { width, height } = canvas.getBoundingClientRect();
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    Object.assign(this, {
      width,
      top,
      height: height - top - bottom,
      pen: canvas.getContext("2d"),
    });
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "11px system-ui, sans-serif";
    this.pen.lineJoin = "round";
  }

  #place(x, y) {
    return [x * this.width, this.top + (1 - y) * this.height];
  }

  line(points, colour, { width = 1.5, dashes = [] } = {}) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.setLineDash(dashes);
    this.pen.beginPath();
    for (const [x, y] of points) this.pen.lineTo(...this.#place(x, y));
    this.pen.stroke();
  }

  upright(x, colour, style) {
    this.line(
      [
        [x, 0],
        [x, 1],
      ],
      colour,
      style,
    );
  }

  curve(heights, colour) {
    this.line(
      Array.from(heights, (y, at) => [at / (heights.length - 1), y]),
      colour,
      { width: 1 },
    );
  }

  box(x, width, low, high, colour) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(
      ...this.#place(x, high),
      width * this.width,
      Math.max((high - low) * this.height, 1),
    );
  }

  bars(heights, colour) {
    heights.forEach((y, at) =>
      this.box((at + 0.1) / heights.length, 0.8 / heights.length, 0, Math.max(y, 0), colour),
    );
  }

  /** Centred on x as far as it fits, with its baseline `below` pixels under y. */
  text(text, x, y, { colour = FAINT_INK, below = -4 } = {}) {
    const [centre, baseline] = this.#place(x, y);
    const { width } = this.pen.measureText(text);
    this.pen.fillStyle = colour;
    this.pen.fillText(
      text,
      Math.max(4, Math.min(centre - width / 2, this.width - width - 4)),
      baseline + below,
    );
  }

  /** The two ends of the horizontal axis, in the bottom margin. */
  ends(left, right) {
    this.text(left, 0, 0, { below: 12 });
    this.text(right, 1, 0, { below: 12 });
  }

  bandMarks(centres) {
    for (const hertz of [500, 1500, 4000]) {
      const band = centres.findIndex((centre) => centre >= hertz);
      if (band > 0) this.pitchMark(hertz, band / centres.length);
    }
  }

  pitchMark(hertz, y) {
    Object.assign(this.pen, { shadowColor: "black", shadowBlur: 3 });
    this.text(hertzText(hertz), 1, y, { colour: "white", below: 4 });
    this.pen.shadowBlur = 0;
  }

  /** A grid of colours, `colourAt(column, row)` giving [red, green, blue], from `left` to `right`. */
  cells(columns, rows, colourAt, left = 0, right = 1) {
    if (columns < 1) return;
    const image = new ImageData(columns, rows);
    image.data.fill(255);
    for (let row = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        image.data.set(colourAt(column, row), 4 * ((rows - 1 - row) * columns + column));
      }
    }
    const grid = new OffscreenCanvas(columns, rows);
    grid.getContext("2d").putImageData(image, 0, 0);
    this.pen.drawImage(grid, left * this.width, this.top, (right - left) * this.width, this.height);
  }
}
