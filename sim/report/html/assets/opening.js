import { nearest } from "./layers.js";
import { categories } from "./theme.js";

/** @typedef {import("./layers.js").LayerPass} LayerPass */
/** @typedef {import("./track.js").Track} Track */

const readable = 24; // operators across the timeline

/** @param {number[]} numbers */
const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1] ?? NaN;

/**
 * Whether the whole step is too dense to open on. Many lanes are read as a whole.
 * @param {Track} track
 */
export const isLong = (track) => track.count >= 8 * readable && track.rows.length <= 16;

/**
 * The middle layer and micro-batch, going backward if any does, among those with a fair part of the usual
 * communication. There is none where all communication lies outside the layers.
 * @param {Track[]} tracks @param {LayerPass[]} passes
 */
export function openingLayer(tracks, passes) {
  const times = passes.map(({ starts, length }) =>
    tracks.reduce((sum, { comm }, side) => sum + comm.timeWithin(starts[side], starts[side] + length), 0));
  const usual = median(times.filter((time) => time > 0));
  const communicates = tracks.some(({ comm }) => comm.ids.length > 0);
  const fair = passes.filter((_, at) => !communicates || times[at] >= usual / 2);
  const [layer, microBatch] = [median(passes.map((pass) => pass.layer)), median(passes.map((pass) => pass.microBatch))];
  return nearest(fair, (pass) => Math.abs(pass.layer - layer), (pass) => Math.abs(pass.microBatch - microBatch),
    (pass) => -pass.backward);
}

/**
 * The device's operators around its first transfer of some length, or else its first ones. There is no such stretch
 * where they are too short or sparse to stand for the step.
 * @param {Track} track @param {number} whole
 * @returns {[from: number, length: number] | undefined}
 */
export function openingStretch(track, whole) {
  const { start, end, category } = track;
  /** @param {"computes" | "communicates"} does */
  const those = (does) => [...category.keys()].filter((op) => categories[category[op]][does]);
  const [kernels, transfers] = [those("computes"), those("communicates")];
  const usual = median(transfers.map((op) => end[op] - start[op]));
  const transfer = transfers.find((op) => end[op] - start[op] >= usual / 2);
  if (kernels.length === 0) return undefined;
  const before = kernels.filter((op) => op < (transfer ?? 0)).length;
  const first = Math.max(0, before - readable / 2);
  const ops = [...kernels.slice(first, first + readable + 1), transfer ?? kernels[0]];
  const from = Math.min(...ops.map((op) => start[op]));
  const length = Math.max(...ops.map((op) => end[op])) - from;
  const isBusy = track.busy.timeWithin(from, from + length) > length / 4;
  return isBusy && length > whole / 200 ? [from - length / 20, 1.1 * length] : undefined;
}
