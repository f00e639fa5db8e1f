import { element } from "./dom.js";

/** @typedef {{ layer: number, microBatch: number, backward: number }} Place */
/**
 * One micro-batch's way through one layer, on every side of one rank.
 * @typedef {Place & { rank: number, starts: number[], length: number, name: string }} LayerPass
 */

const passNames = ["forward", "backward"];

/** @param {number[]} numbers */
const keyOf = ([layer, microBatch, backward]) => (2 * microBatch + backward) * 2 ** 26 + layer;

/**
 * For each layer of a track, its start and how much to show of it. That is the time until the next layer starts. The
 * last of a pass may have work that was put off, so it is held to twice the one before it.
 * @param {LayerTimes[]} layers
 */
function stretchesOf(layers) {
  const starts = new Map(layers.map((times) => [keyOf(times), times[3]]));
  return new Map(layers.map(([layer, microBatch, backward, start, end]) => {
    /** @param {number} step */
    const distance = (step) =>
      step * ((starts.get(keyOf([layer + (backward ? -step : step), microBatch, backward])) ?? start) - start);
    const length = distance(1) > 0 ? distance(1) : Math.min(end - start, distance(-1) > 0 ? 2 * distance(-1) : end);
    return [keyOf([layer, microBatch, backward]), { start, length }];
  }));
}

/**
 * By rank, the passes that all sides have, in the order of the first side.
 * @param {Timeline} timeline @returns {LayerPass[][]}
 */
export function layerPassesOf({ ranks, tick, repeat }) {
  const trains = ranks.some(({ tracks }) => tracks[0].layers.some((times) => times[2]));
  return ranks.map(({ tracks }, rank) => {
    const sides = tracks.map(({ layers }) => stretchesOf(layers));
    const isSplit = tracks.every(({ layers }) => layers.some((times) => times[1] > 0));
    return tracks[0].layers.flatMap(([layer, microBatch, backward]) => {
      const stretches = sides.flatMap((side) => side.get(keyOf([layer, microBatch, backward])) || []);
      if (stretches.length < sides.length) return [];
      const name = `${repeat} ${layer}${trains ? ` ${passNames[backward]}` : ""}` +
        (isSplit ? `, micro-batch ${microBatch}` : "");
      return { layer, microBatch, backward, rank, name, starts: stretches.map(({ start }) => start * tick),
        length: Math.max(...stretches.map(({ length }) => length)) * tick };
    });
  });
}

/**
 * The first of those with the least distance. Each later distance breaks the ties of those before it.
 * @param {LayerPass[]} passes @param {...((pass: LayerPass) => number)} distances
 * @returns {LayerPass | undefined}
 */
export function nearest(passes, ...distances) {
  return distances.reduce((left, distance) => {
    const least = left.reduce((best, pass) => Math.min(best, distance(pass)), Infinity);
    return left.filter((pass) => distance(pass) === least);
  }, passes)[0];
}

/** The fields that name a layer, and where there is a choice, its micro-batch and its pass. */
export class LayerFields {
  /** @param {string} noun @param {LayerPass[]} passes of all ranks @param {(pass: LayerPass) => void} go */
  constructor(noun, passes, go) {
    this.passes = passes;
    this.go = go;
    this.current = passes[0];
    this.rank = 0;
    this.layer = element("input");
    this.microBatch = element("input");
    this.backward = element("select", "", ...passNames.map((name) => element("option", "", name)));
    this.backward.onchange = () => this.choose();
    this.root = element("span", "layers", this.numberField(`Go to ${noun}`, "layer"));
    if (passes.some((pass) => pass.microBatch > 0)) this.root.append(this.numberField("Micro-batch", "microBatch"));
    if (passes.some((pass) => pass.backward)) this.root.append(element("label", "", "Pass", this.backward));
  }

  /** @param {string} label @param {"layer" | "microBatch"} key */
  numberField(label, key) {
    const field = this[key];
    field.type = "number";
    field.name = key;
    field.min = String(this.passes.reduce((least, pass) => Math.min(least, pass[key]), Infinity));
    field.max = String(this.passes.reduce((most, pass) => Math.max(most, pass[key]), 0));
    field.onchange = () => this.choose();
    field.onkeydown = (event) => event.key !== "Enter" || this.choose(); // also where the number is as it was
    return element("label", "", label, field);
  }

  /** Goes to what the fields name, or to the nearest that the page holds. A step goes on past a missing number. */
  choose() {
    /** @param {LayerPass} pass @param {"layer" | "microBatch"} key */
    const distance = (pass, key) => {
      const before = this.current[key];
      const wanted = Number.isNaN(this[key].valueAsNumber) ? before : this[key].valueAsNumber;
      const isBehind = Math.abs(wanted - before) === 1 && Math.sign(pass[key] - before) !== wanted - before;
      return Math.abs(pass[key] - wanted) + (isBehind ? 1e9 : 0);
    };
    this.go(nearest(this.passes,
      (pass) => distance(pass, "layer"),
      (pass) => distance(pass, "microBatch"),
      (pass) => Math.abs(pass.backward - this.backward.selectedIndex),
      (pass) => (pass.rank === this.rank ? 0 : 1)) || this.current);
  }

  /** @param {LayerPass | undefined} pass @param {number} rank in view */
  show(pass, rank) {
    this.current = pass || this.current;
    this.rank = rank;
    this.layer.value = pass ? String(pass.layer) : "";
    this.microBatch.value = String(this.current.microBatch);
    this.backward.selectedIndex = this.current.backward;
  }
}
