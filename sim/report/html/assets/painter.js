import { categories, colourOf } from "./theme.js";
import { amount, moment, roundStep } from "./units.js";

/** @typedef {import("./track.js").Track} Track */
/** @typedef {import("./track.js").Intervals} Intervals */
/** @typedef {{ from: number, to: number, length: number }} Stretch */
/** @typedef {import("./layers.js").LayerPass} LayerPass */
/** @typedef {{ track: Track, side: number, top: number, rowHeight: number, height: number, bottom: number }} Band */
/** @typedef {{ band: Band, op: number }} Picked */

export const gutter = 118;
const headHeight = 52; // over a side's rows: its name and layers, its axis, and the strip
const roomyRow = 14; // has names, arrows, and the critical path beneath it
const stripHeight = 7;
const mostArrows = 150;
const mostLayerMarks = 24;

/**
 * Where each side's rows lie. Many lanes get thin rows.
 * @param {Track[]} tracks @returns {Band[]}
 */
export function bandsOf(tracks) {
  let bottom = -12;
  return tracks.map((track, side) => {
    const rowHeight = Math.max(1, Math.min(34, Math.round(480 / tracks.length / track.rows.length)));
    const top = bottom + 14 + headHeight;
    bottom = top + rowHeight * track.rows.length;
    return { track, side, top, rowHeight, height: rowHeight >= roomyRow ? rowHeight - 8 : rowHeight, bottom };
  });
}

/** One frame on one canvas. */
export class Painter {
  /** @param {HTMLCanvasElement} canvas @param {number} height @param {Stretch} view */
  constructor(canvas, height, view) {
    canvas.style.height = `${height}px`;
    this.right = canvas.clientWidth;
    canvas.width = Math.round(this.right * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "12px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    this.view = view; // by the clock of the side that is being drawn
    this.width = Math.max(1, this.right - gutter);
    this.fills = [...categories.map(({ colour }) => colour), "exposed"].map(colourOf);
    this.inks = categories.map(({ text }) => colourOf(text));
    this.ink = colourOf("ink");
    this.muted = colourOf("muted");
    this.rule = colourOf("rule");
    this.exposed = colourOf("exposed");
    this.grey = colourOf("grey");
  }

  /**
   * Within the view.
   * @param {number} time
   */
  xOf(time) {
    return gutter + this.width * Math.min(1, Math.max(0, (time - this.view.from) / this.view.length));
  }

  /** @param {string} fill @param {number} x @param {number} y @param {number} width @param {number} height */
  box(fill, x, y, width, height) {
    this.pen.fillStyle = fill;
    this.pen.fillRect(x, y, width, height);
  }

  /**
   * Cut to fit `room`.
   * @param {string} text @param {string} fill @param {number} x @param {number} y
   */
  text(text, fill, x, y, room = Infinity) {
    const { width } = this.pen.measureText(text);
    const cut = width <= room ? text : `${text.slice(0, Math.max(1, Math.floor((text.length * room) / width) - 2))}…`;
    this.pen.fillStyle = fill;
    this.pen.fillText(cut, x, y);
  }

  /**
   * Intervals too thin to see are summed for each pixel, and drawn as a column of their shares. So the drawing costs no
   * more than the canvas is wide, and a dense stretch keeps its proportions.
   * @param {Intervals} intervals @param {number} top @param {number} height
   * @param {string[]} fills @param {(id: number) => number} fillOf
   * @param {(id: number) => void} [decorate] for those that are wide
   */
  intervals(intervals, top, height, fills, fillOf = () => 0, decorate) {
    const shares = new Float32Array(fills.length);
    let column = -1;
    /** @type {number[][]} */
    const slivers = fills.map(() => []); // x, y and height; kept by colour, as changing it costs more than a fill
    const flush = () => {
      for (let fill = 0, y = top + height; fill < shares.length; shares[fill++] = 0)
        if (shares[fill] > 0) slivers[fill].push(column, (y -= shares[fill] * height), shares[fill] * height);
    };
    const { starts, ends, ids } = intervals;
    const to = this.view.to;
    for (let at = intervals.firstAt(this.view.from); at < ids.length && starts[at] < to; ++at) {
      const left = this.xOf(starts[at]);
      const right = this.xOf(ends[at]);
      const fill = fillOf(ids[at]);
      if (right - left >= 2) {
        this.box(fills[fill], left, top, right - left - (decorate && right - left > 4 ? 0.75 : 0), height);
        if (decorate) decorate(ids[at]);
        continue;
      }
      for (let x = Math.floor(left); x < right; ++x) {
        if (x !== column) flush();
        column = x;
        shares[fill] += Math.min(right, x + 1) - Math.max(left, x);
      }
    }
    flush();
    slivers.forEach((numbers, fill) => {
      this.pen.fillStyle = fills[fill];
      for (let at = 0; at < numbers.length; at += 3)
        this.pen.fillRect(numbers[at], numbers[at + 1], 1, numbers[at + 2]);
    });
  }

  /** @param {Band} band */
  axis({ top, bottom }) {
    const step = roundStep((this.view.length * 100) / this.width);
    for (let tick = Math.max(0, Math.ceil(this.view.from / step)); tick * step <= this.view.to; ++tick) {
      const x = Math.round(this.xOf(tick * step));
      const label = moment(tick * step, step, this.view.to);
      this.box(this.rule, x, top - 31, 1, bottom - top + 31);
      if (x + this.pen.measureText(label).width + 5 < this.right) this.text(label, this.muted, x + 5, top - 23);
    }
  }

  /**
   * The side's name, where its layers start, and where it ends.
   * @param {Band} band @param {LayerPass[]} passes @param {LayerPass | undefined} chosen
   */
  head({ track, side, top, bottom }, passes, chosen) {
    const { pen, view } = this;
    const y = top - headHeight;
    /** @type {number[][]} */ const taken = [];
    /** @param {string} text @param {string} fill @param {number} left */
    const write = (text, fill, left) => {
      const right = left + pen.measureText(text).width + 4;
      if (right > this.right || taken.some(([from, to]) => from < right && left < to)) return;
      taken.push([left, right]);
      this.text(text, fill, left, y + 9);
    };
    pen.save();
    pen.font = "600 13px system-ui, sans-serif";
    write(track.side.label, this.ink, 0);
    pen.restore();
    const end = track.side.makespan;
    if (end >= view.from && end <= view.to) {
      const label = `ends at ${amount(end, "seconds")}`;
      this.box(this.ink, Math.min(this.xOf(end), this.right - 1), y, 1, bottom - y);
      write(label, this.ink, this.xOf(end) - pen.measureText(label).width - 6);
    }
    const inView = passes.filter(({ starts }) => starts[side] >= view.from && starts[side] < view.to);
    const others = inView.length > mostLayerMarks ? [] : inView.filter((pass) => pass !== chosen);
    for (const pass of [...inView.filter((each) => each === chosen), ...others]) {
      const [x, fill] = [Math.round(this.xOf(pass.starts[side])), pass === chosen ? this.ink : this.muted];
      this.box(fill, x - 1, y, pass === chosen ? 2 : 1, 18);
      this.box(fill, x - 1, top - 14, 1, bottom - top + 14);
      write(pass.name, fill, x + 5);
    }
  }

  /** @param {Band} band */
  band({ track, top, rowHeight, height }) {
    const isRoomy = rowHeight >= roomyRow;
    const labelEvery = isRoomy ? 1 : Math.ceil(32 / rowHeight);
    /** @param {number} piece */
    const fillOf = (piece) => (piece < 0 ? categories.length : track.category[piece]);
    this.stalls(track, top - stripHeight - 5, stripHeight);
    track.rows.forEach((row, index) => {
      const y = top + index * rowHeight;
      if (index % labelEvery === 0)
        this.text(track.side.streams[row.stream], this.muted, 0, y + Math.max(height / 2, 5), gutter - 8);
      this.pen.globalAlpha = isRoomy || index % 2 === 0 ? 1 : 0.7; // parts rows that touch
      /** @type {Set<number>} */ const wide = new Set();
      this.intervals(row.pieces, y, height, this.fills, fillOf, (piece) => wide.add(piece < 0 ? ~piece : piece));
      if (height >= 12) for (const op of wide) this.name(track, op, y + height / 2 + 0.5);
      this.pen.globalAlpha = 1;
      this.intervals(row.critical, isRoomy ? y + height + 1 : y, Math.min(2.5, rowHeight), [this.ink]);
    });
  }

  /** @param {Track} track @param {number} op @param {number} y */
  name(track, op, y) {
    const left = this.xOf(track.start[op]);
    const width = this.xOf(track.end[op]) - left;
    if (width < 34) return;
    const name = width > 190 ? track.nameOf(op) : track.timeline.texts[track.columns.name[op]];
    this.text(name, this.inks[track.category[op]], left + 4, y, width - 8);
  }

  /**
   * Why no compute runs: communication is exposed, or the device waits for the host.
   * @param {Track} track @param {number} top @param {number} height
   */
  stalls(track, top, height) {
    this.intervals(track.hostBound, top, height, [this.grey]);
    this.intervals(track.exposed, top, height, [this.exposed]);
  }

  /**
   * Nothing is drawn where the arrows would hide the operators.
   * @param {Band} band
   */
  arrows(band) {
    const { waiters } = band.track;
    const [first, last] = [waiters.firstAt(this.view.from), waiters.firstAt(this.view.to)];
    if (last - first > mostArrows || band.rowHeight < roomyRow) return;
    for (const op of waiters.ids.slice(first, last)) this.arrow(band, op, 1);
  }

  /**
   * From the end of what `op` waited for to its start.
   * @param {Band} band @param {number} op @param {number} weight
   */
  arrow({ track, top, rowHeight, height }, op, weight) {
    const cause = track.causeOf(op);
    const direction = Math.sign(track.rowOf(op) - track.rowOf(cause));
    if (direction === 0) return;
    /** @param {number} each */
    const middle = (each) => top + track.rowOf(each) * rowHeight + height / 2;
    const [x, y] = [this.xOf(track.start[op]), middle(op) - (direction * height) / 4];
    const { pen } = this;
    pen.strokeStyle = pen.fillStyle = this.ink;
    pen.lineWidth = weight;
    pen.beginPath();
    pen.moveTo(this.xOf(track.end[cause]), middle(cause));
    pen.lineTo(this.xOf(track.end[cause]), y - direction * 8);
    pen.lineTo(x, y - direction * 8);
    pen.lineTo(x, y);
    pen.stroke();
    pen.beginPath();
    pen.moveTo(x, y + direction);
    pen.lineTo(x - 3.5, y - direction * 6);
    pen.lineTo(x + 3.5, y - direction * 6);
    pen.fill();
  }

  /** @param {Picked} picked */
  highlight({ band, op }) {
    const { track, top, rowHeight, height } = band;
    const left = this.xOf(track.start[op]);
    this.pen.strokeStyle = this.ink;
    this.pen.lineWidth = 2;
    this.pen.strokeRect(left, top + track.rowOf(op) * rowHeight, this.xOf(track.end[op]) - left, height);
    this.arrow(band, op, 2);
  }

  /**
   * The whole step of each side: its compute, over its stalls.
   * @param {Track[]} tracks
   */
  overview(tracks) {
    tracks.forEach((track, index) => {
      const top = 4 + index * 18;
      this.text(track.side.label || "Whole step", this.muted, 0, top + 7, gutter - 8);
      this.box(this.rule, gutter, top, this.xOf(track.side.makespan) - gutter, 14);
      this.intervals(track.compute, top, 9, [this.fills[0]]);
      this.stalls(track, top + 9, 5);
    });
  }
}
