import { factsOf } from "./details.js";
import { button, element, legendKey } from "./dom.js";
import { LayerFields, layerPassesOf, nearest } from "./layers.js";
import { isLong, openingLayer, openingStretch } from "./opening.js";
import { bandsOf, gutter, Painter } from "./painter.js";
import { categories, darkScheme } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { Track } from "./track.js";
import { amount } from "./units.js";
import { Viewport } from "./viewport.js";

/** @typedef {import("./layers.js").LayerPass} LayerPass */

const layerKeys = new Map([["[", -1], ["p", -1], ["]", 1], ["n", 1]]);
const usualHint = "Drag to pan. Double-click to zoom to an operator. Click, then scroll to zoom, or use + − ← → and 0.";

/** The timelines of all sides at one scale, with their controls. A chosen layer starts at one place on all. */
export class TimelineView {
  /** @param {HTMLElement} parent @param {Timeline} timeline */
  constructor(parent, timeline) {
    this.timeline = timeline;
    this.canvas = element("canvas", "timeline");
    this.overview = element("canvas");
    this.windows = timeline.sides.map(() => element("div"));
    this.ranks = element("select", "", ...timeline.ranks.map(({ name }) => element("option", "", name)));
    this.legend = element("div", "legend");
    this.readout = element("output");
    /** @type {import("./painter.js").Band[]} */ this.bands = [];
    /** @type {import("./painter.js").Picked | undefined} */ this.picked = undefined;
    this.frame = 0;
    this.view = new Viewport(timeline.sides.map((side) => side.makespan), 100 * timeline.tick,
      (isPan) => this.moved(isPan));
    const passesByRank = layerPassesOf(timeline);
    const hasLayers = new Set(passesByRank.flat().map(({ name }) => name)).size > 1;
    this.passesByRank = passesByRank.map((passes) => (hasLayers ? passes : []));
    /** @type {LayerPass | undefined} */ this.chosen = undefined;
    if (hasLayers) this.fields = new LayerFields(timeline.repeat, passesByRank.flat(), (pass) => this.go(pass));

    const hint = hasLayers ? `${usualHint} [ and ] go to the ${timeline.repeat} before and after.` : usualHint;
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("aria-label", `Timeline. ${hint}`);
    const rail = element("div", "rail", ...this.windows);
    rail.style.left = `${gutter}px`;
    const overview = element("div", "overview", this.overview, rail);
    parent.append(element("div", "card", this.controls(), overview, this.canvas, this.legend));
    parent.append(element("p", "hint", hint));
    this.listen();
    this.showRank(timeline.first);
    this.showOpening();
  }

  /** Those of the rank in view. */
  get passes() {
    return this.passesByRank[this.ranks.selectedIndex];
  }

  controls() {
    const { view, timeline, ranks } = this;
    ranks.setAttribute("aria-label", "Rank");
    ranks.disabled = timeline.ranks.length === 1;
    ranks.onchange = () => {
      const { chosen } = this;
      this.showRank(ranks.selectedIndex);
      if (chosen) this.choose(this.passes.find(({ name }) => name === chosen.name) || this.passAt(0, view.from));
      view.show(view.from, view.length);
    };
    return element("div", "controls", ranks, this.fields ? this.fields.root : "", this.readout,
      button("←", "Earlier", () => view.pan(-0.5)),
      button("→", "Later", () => view.pan(0.5)),
      button("−", "Zoom out", () => view.zoom(0.5)),
      button("+", "Zoom in", () => view.zoom(2)),
      button("Whole step", "Whole step", () => view.show(0, view.whole)));
  }

  /** @param {MouseEvent} event */
  shareAt(event) {
    const { left, width } = this.canvas.getBoundingClientRect();
    return (event.clientX - left - gutter) / (width - gutter);
  }

  listen() {
    const { canvas, overview, view } = this;
    view.follow(canvas, (event) => this.shareAt(event));
    canvas.onpointermove = canvas.onpointerup = (event) => {
      if (event.buttons) return;
      const picked = this.operatorAt(event);
      this.pick(picked);
      if (picked) showTooltip(event, picked.band.track.nameOf(picked.op), factsOf(picked.band.track, picked.op));
    };
    canvas.onpointerleave = (event) => event.pointerType === "touch" || this.pick(undefined);
    canvas.ondblclick = (event) => {
      const picked = this.operatorAt(event);
      if (!picked) return;
      const { start, end } = picked.band.track;
      const length = end[picked.op] - start[picked.op];
      view.show(start[picked.op] - view.shifts[picked.band.side] - length / 2, 2 * length);
    };
    canvas.onkeydown = (event) => {
      const step = layerKeys.get(event.key);
      if (!step || event.ctrlKey || event.metaKey || event.altKey || this.passes.length === 0) return;
      event.preventDefault();
      const next = this.chosen ? this.passes[this.passes.indexOf(this.chosen) + step] : this.passAt(0, view.from);
      if (next) this.go(next);
    };
    overview.onpointerdown = overview.onpointermove = (event) => {
      if (event.buttons !== 1) return;
      const row = Math.floor((event.offsetY / overview.clientHeight) * this.bands.length);
      const side = Math.max(0, Math.min(this.bands.length - 1, row));
      const time = Math.min(view.ends[side], this.shareAt(event) * view.whole);
      this.choose(this.passAt(side, time));
      view.show(time - view.shifts[side] - view.length / 2, view.length);
    };
    new ResizeObserver(() => requestAnimationFrame(() => this.drawAll())).observe(this.legend);
    darkScheme.addEventListener("change", () => this.drawAll());
  }

  /** @param {number} rank */
  showRank(rank) {
    const { timeline } = this;
    const tracks = timeline.ranks[rank].tracks.map((each, side) => new Track(timeline, timeline.sides[side], each));
    this.ranks.selectedIndex = rank;
    this.bands = bandsOf(tracks);
    this.fields?.show(this.chosen, rank);
    const used = categories.filter((_, category) => tracks.some((track) => track.shows(category)));
    const keys = used.map(({ name, colour }) => legendKey(name, `var(--${colour})`));
    if (tracks.some((track) => track.exposed.ids.length > 0))
      keys.push(legendKey("Exposed communication", "var(--exposed)"));
    if (tracks.some((track) => track.hostBound.ids.length > 0))
      keys.push(legendKey("Waiting for the host", "var(--grey)", "strip"));
    keys.push(legendKey("Critical path", "var(--ink)", "underline"));
    if (tracks.some((track) => track.waiters.ids.length > 0)) keys.push(element("span", "", "↓ Wait for a stream"));
    this.legend.replaceChildren(...keys);
    this.picked = undefined;
    this.drawAll();
  }

  /** A long step opens on a stretch that has communication, if there is any. */
  showOpening() {
    const tracks = this.bands.map(({ track }) => track);
    if (!isLong(tracks[0])) return;
    const pass = openingLayer(tracks, this.passes);
    if (pass) return this.go(pass);
    const stretch = openingStretch(tracks[0], this.view.whole);
    if (!stretch) return;
    this.choose(this.passAt(0, stretch[0]));
    this.view.show(...stretch);
  }

  /**
   * The layer that a side began last before `time`, or else its first.
   * @param {number} side @param {number} time
   */
  passAt(side, time) {
    return nearest(this.passes, ({ starts }) => (starts[side] <= time ? time - starts[side] : time + starts[side]));
  }

  /**
   * Shifts the sides so that a layer starts at one place. With none, they share a clock.
   * @param {LayerPass | undefined} pass
   */
  choose(pass) {
    this.chosen = pass;
    this.view.lineUp(pass ? pass.starts : this.view.ends.map(() => 0));
    this.fields?.show(pass, this.ranks.selectedIndex);
  }

  /** @param {LayerPass} pass */
  go(pass) {
    if (pass.rank !== this.ranks.selectedIndex) this.showRank(pass.rank);
    this.choose(pass);
    const length = Math.min(1.25 * pass.length, 0.99 * this.view.whole); // the whole step would undo the shift
    this.view.show(pass.starts[0] - length / 16, length);
  }

  /**
   * Layers take longer on one side, so a pan that leaves the chosen one behind lines up another that is in view.
   * @param {boolean} isPan
   */
  moved(isPan) {
    const { chosen, view } = this;
    const { from, to } = view.on(0);
    if (view.length === view.whole) this.choose(undefined);
    else if (isPan && chosen && (chosen.starts[0] < from || chosen.starts[0] >= to))
      this.choose(this.passes.find(({ starts }) => starts[0] >= from && starts[0] < to) || chosen);
    this.pick(undefined);
  }

  /** @param {MouseEvent} event */
  operatorAt(event) {
    const y = event.clientY - this.canvas.getBoundingClientRect().top;
    const band = this.bands.find(({ top, bottom }) => y >= top && y < bottom);
    const share = this.shareAt(event);
    if (!band || share < 0) return undefined;
    const { operators } = band.track.rows[Math.floor((y - band.top) / band.rowHeight)];
    const { from, length } = this.view.on(band.side);
    const op = operators.idNear(from + share * length, (3 * length) / this.canvas.clientWidth);
    return op < 0 ? undefined : { band, op };
  }

  /**
   * Draws once in the next frame, however often it is called.
   * @param {import("./painter.js").Picked | undefined} picked
   */
  pick(picked) {
    this.picked = picked;
    if (!picked) hideTooltip();
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  }

  drawAll() {
    const { whole } = this.view;
    const tracks = this.bands.map(({ track }) => track);
    new Painter(this.overview, 4 + 18 * tracks.length, { from: 0, to: whole, length: whole }).overview(tracks);
    this.draw();
  }

  draw() {
    const { bands, view } = this;
    const painter = new Painter(this.canvas, bands[bands.length - 1].bottom + 6, view.on(0));
    for (const band of bands) {
      painter.view = view.on(band.side);
      painter.axis(band);
      painter.head(band, this.passes, this.chosen);
      painter.band(band);
      painter.arrows(band);
      if (this.picked?.band === band) painter.highlight(this.picked);
      this.windows[band.side].style.left = `${(100 * painter.view.from) / view.whole}%`;
      this.windows[band.side].style.width = `${(100 * view.length) / view.whole}%`;
    }
    const starts = new Set(bands.map(({ side }) => amount(view.on(side).from, "seconds")));
    this.readout.value = `Showing ${amount(view.length, "seconds")} from ${[...starts].join(" and ")}`;
  }
}
