import { categories } from "./theme.js";

/** Stretches of time that do not overlap, in order. Each has a number that says what it is. */
export class Intervals {
  constructor() {
    /** @type {number[]} */ this.starts = [];
    /** @type {number[]} */ this.ends = [];
    /** @type {number[]} */ this.ids = [];
  }

  /** @param {number} start @param {number} end */
  add(start, end, id = 0) {
    this.starts.push(start);
    this.ends.push(end);
    this.ids.push(id);
  }

  /**
   * Adds a stretch that starts no sooner than the last, and may overlap it.
   * @param {number} start @param {number} end
   */
  merge(start, end) {
    const last = this.ends.length - 1;
    if (last >= 0 && start <= this.ends[last]) this.ends[last] = Math.max(this.ends[last], end);
    else this.add(start, end);
  }

  /**
   * The position of the first that ends at or after `time`.
   * @param {number} time
   */
  firstAt(time) {
    let [low, high] = [0, this.ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.ends[middle] < time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /**
   * The id of the nearest within `reach` of `time`, or -1.
   * @param {number} time @param {number} reach
   */
  idNear(time, reach) {
    const next = this.firstAt(time);
    const ahead = next < this.ids.length ? this.starts[next] - time : Infinity;
    const behind = next > 0 ? time - this.ends[next - 1] : Infinity;
    if (Math.min(ahead, behind) > reach) return -1;
    return this.ids[ahead <= behind ? next : next - 1];
  }

  /** @param {number} from @param {number} to */
  timeWithin(from, to) {
    let time = 0;
    for (let at = this.firstAt(from); at < this.ids.length && this.starts[at] < to; ++at)
      time += Math.min(to, this.ends[at]) - Math.max(from, this.starts[at]);
    return time;
  }

  /** @param {Intervals} covers */
  without(covers) {
    const rest = new Intervals();
    this.starts.forEach((start, at) => {
      const end = this.ends[at];
      let from = start;
      for (let cover = covers.firstAt(start); cover < covers.ids.length && covers.starts[cover] < end; ++cover) {
        if (covers.starts[cover] > from) rest.add(from, covers.starts[cover]);
        from = Math.max(from, covers.ends[cover]);
      }
      if (from < end) rest.add(from, end);
    });
    return rest;
  }
}

/**
 * In `pieces`, the operators are cut where they become exposed, and an exposed piece of `op` has the id `~op`.
 * @typedef {{ stream: number, operators: Intervals, pieces: Intervals, critical: Intervals }} Row
 */

/** The operators of one side on one rank, indexed for drawing. An operator is its position in the columns. */
export class Track {
  /** @param {Timeline} timeline @param {Side} side @param {Columns} columns */
  constructor(timeline, side, columns) {
    this.timeline = timeline;
    this.side = side;
    this.columns = columns;
    this.count = columns.name.length;
    this.start = new Float64Array(this.count);
    this.end = new Float64Array(this.count);
    this.category = Uint8Array.from(columns.kernel, (kernel) => timeline.kernels[kernel][0]);
    const streams = [...new Set(columns.stream)].sort((a, b) => a - b);
    /** @type {Row[]} */
    this.rows = streams.map((stream) =>
      ({ stream, operators: new Intervals(), pieces: new Intervals(), critical: new Intervals() }));
    this.rowOfStream = new Map(streams.map((stream, row) => [stream, row]));
    this.compute = new Intervals();
    this.waiters = new Intervals(); // the start of each operator that waited for another stream
    this.comm = new Intervals();
    this.busy = new Intervals();

    for (let op = 0, ticks = 0; op < this.count; ++op) {
      ticks += columns.advance[op];
      const start = (this.start[op] = ticks * timeline.tick);
      const end = (this.end[op] = (ticks + columns.length[op]) * timeline.tick);
      const row = this.rows[this.rowOf(op)];
      row.operators.add(start, end, op);
      if (columns.critical[op]) row.critical.merge(start, end);
      const { computes, communicates } = categories[this.category[op]];
      if (computes) this.compute.merge(start, end);
      if (communicates) this.comm.merge(start, end);
      if (computes || communicates) this.busy.merge(start, end);
      if (columns.stream[this.causeOf(op)] !== columns.stream[op]) this.waiters.add(start, start, op);
    }
    this.exposed = this.comm.without(this.compute);
    for (let op = 0; op < this.count; ++op) this.addPieces(op);

    const hostWaits = new Intervals();
    for (let at = 0, ticks = 0; at < columns.hostWaits.length; at += 2) {
      ticks += columns.hostWaits[at];
      hostWaits.merge(ticks * timeline.tick, (ticks + columns.hostWaits[at + 1]) * timeline.tick);
    }
    this.hostBound = hostWaits.without(this.busy);
  }

  /** @param {number} op */
  addPieces(op) {
    const { pieces } = this.rows[this.rowOf(op)];
    const { starts, ends } = this.exposed;
    const end = this.end[op];
    let from = this.start[op];
    if (categories[this.category[op]].communicates)
      for (let at = this.exposed.firstAt(from); at < starts.length && starts[at] < end; ++at) {
        if (ends[at] === from) continue;
        if (starts[at] > from) pieces.add(from, starts[at], op);
        pieces.add(Math.max(from, starts[at]), Math.min(end, ends[at]), ~op);
        from = ends[at];
      }
    if (from < end) pieces.add(from, end, op);
  }

  /**
   * Whether anything has the colour of a category.
   * @param {number} category
   */
  shows(category) {
    return this.rows.some(({ pieces }) => pieces.ids.some((piece) => piece >= 0 && this.category[piece] === category));
  }

  /** @param {number} op */
  nameOf(op) {
    return this.timeline.texts[this.columns.prefix[op]] + this.timeline.texts[this.columns.name[op]];
  }

  /** @param {number} op */
  streamOf(op) {
    return this.side.streams[this.columns.stream[op]];
  }

  /** @param {number} op */
  rowOf(op) {
    return this.rowOfStream.get(this.columns.stream[op]) || 0;
  }

  /**
   * The operator whose end released this one, or itself where there is none.
   * @param {number} op
   */
  causeOf(op) {
    return op - this.columns.cause[op];
  }
}
