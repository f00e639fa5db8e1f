import { factsOf } from "./details.js";
import { button, element, legendKey } from "./dom.js";
import { bandsOf, gutter, Painter } from "./painter.js";
import { categories, darkScheme } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { Track } from "./track.js";
import { amount } from "./units.js";
import { Viewport } from "./viewport.js";

const hint = "Drag to pan. Click, then scroll to zoom, or use + − ← → and 0. Double-click to zoom to an operator.";

/** The timelines of all sides on one axis, with their controls. */
export class TimelineView {
  /** @param {HTMLElement} parent @param {Timeline} timeline */
  constructor(parent, timeline) {
    this.timeline = timeline;
    this.canvas = element("canvas", "timeline");
    this.overview = element("canvas");
    this.window = element("div");
    this.legend = element("div", "legend");
    this.readout = element("output");
    /** @type {import("./painter.js").Band[]} */ this.bands = [];
    /** @type {import("./painter.js").Picked | undefined} */ this.picked = undefined;
    this.frame = 0;
    const whole = Math.max(...timeline.sides.map((side) => side.makespan)) || 1e-6;
    this.view = new Viewport(whole, 100 * timeline.tick, () => this.pick(undefined));

    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("aria-label", `Timeline. ${hint}`);
    const rail = element("div", "rail", this.window);
    rail.style.left = `${gutter}px`;
    const overview = element("div", "overview", this.overview, rail);
    parent.append(element("div", "card", this.controls(), overview, this.canvas, this.legend));
    parent.append(element("p", "hint", hint));
    this.listen();
    this.showRank(timeline.first);
    this.showOpening();
  }

  controls() {
    const { view, timeline } = this;
    const ranks = element("select", "", ...timeline.ranks.map(({ name }) => element("option", "", name)));
    ranks.setAttribute("aria-label", "Rank");
    ranks.selectedIndex = timeline.first;
    ranks.disabled = timeline.ranks.length === 1;
    ranks.onchange = () => this.showRank(ranks.selectedIndex);
    return element("div", "controls", ranks, this.readout,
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
      view.show(start[picked.op] - length / 2, 2 * length);
    };
    overview.onpointerdown = overview.onpointermove = (event) => {
      if (event.buttons === 1) view.show(this.shareAt(event) * view.whole - view.length / 2, view.length);
    };
    new ResizeObserver(() => requestAnimationFrame(() => this.drawAll())).observe(this.legend);
    darkScheme.addEventListener("change", () => this.drawAll());
  }

  /** @param {number} rank */
  showRank(rank) {
    const { timeline } = this;
    const tracks = timeline.ranks[rank].tracks.map((each, side) => new Track(timeline, timeline.sides[side], each));
    this.bands = bandsOf(tracks);
    const used = categories.filter((_, category) => tracks.some((track) => track.category.includes(category)));
    const keys = used.map(({ name, colour }) => legendKey(name, `var(--${colour})`));
    if (tracks.some((track) => track.exposed.ids.length > 0))
      keys.push(legendKey("Exposed communication", "var(--red)", "strip"));
    keys.push(legendKey("Critical path", "var(--ink)", "underline"));
    if (tracks.some((track) => track.waiters.ids.length > 0)) keys.push(element("span", "", "↓ Wait for a stream"));
    this.legend.replaceChildren(...keys);
    this.picked = undefined;
    this.drawAll();
  }

  /** A long step opens on its first operators, unless they are too short or sparse to stand for it. */
  showOpening() {
    const readable = 24;
    const { track } = this.bands[0];
    const first = track.category.findIndex((category) => categories[category].computes === true);
    if (track.count < 8 * readable || track.rows.length > 16 || first < 0) return;
    const length = track.end[Math.min(track.count - 1, first + readable)] - track.start[first];
    const isBusy = track.compute.timeWithin(track.start[first], track.start[first] + length) > length / 4;
    if (isBusy && length > this.view.whole / 200) this.view.show(track.start[first] - length / 20, length);
  }

  /** @param {MouseEvent} event */
  operatorAt(event) {
    const y = event.clientY - this.canvas.getBoundingClientRect().top;
    const band = this.bands.find(({ top, bottom }) => y >= top && y < bottom);
    const share = this.shareAt(event);
    if (!band || share < 0) return undefined;
    const { operators } = band.track.rows[Math.floor((y - band.top) / band.rowHeight)];
    const { from, length } = this.view;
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
    const painter = new Painter(this.canvas, bands[bands.length - 1].bottom + 6, view);
    painter.axis();
    for (const band of bands) {
      painter.band(band);
      painter.arrows(band);
    }
    if (this.picked) painter.highlight(this.picked);
    this.window.style.left = `${(100 * view.from) / view.whole}%`;
    this.window.style.width = `${(100 * view.length) / view.whole}%`;
    this.readout.value = `Showing ${amount(view.length, "seconds")} from ${amount(view.from, "seconds")}`;
  }
}
