import { categories } from "./theme.js";
import { amount, moment } from "./units.js";

/** @param {import("./track.js").Track} track @param {number} op */
function waitOf(track, op) {
  const cause = track.causeOf(op);
  const late = track.columns.late[op] * track.timeline.tick;
  const waits = [];
  if (cause !== op) {
    const where = track.rowOf(cause) === track.rowOf(op) ? "before it on its stream" : `on ${track.streamOf(cause)}`;
    waits.push(`${track.nameOf(cause)}, ${where}`);
  }
  if (late > 0) waits.push(`other ranks, for ${amount(late, "seconds")}`);
  return waits.join("; then ") || "nothing";
}

/**
 * What the tooltip says of an operator.
 * @param {import("./track.js").Track} track @param {number} op
 */
export function factsOf(track, op) {
  const { texts, kernels, tick } = track.timeline;
  const [category, ...indices] = kernels[track.columns.kernel[op]];
  const [kind, shape, work, bound, estimator] = indices.map((index) => texts[index]);
  const [start, end] = [track.start[op], track.end[op]];
  const length = track.columns.length[op] * tick;
  const alone = length - track.columns.extra[op] * tick;
  const ratio = alone > 0 ? length / alone : 1;
  const slowdown = ratio < 1.005 ? "none" : `${ratio.toFixed(2)}x; alone it takes ${amount(alone, "seconds")}`;
  const exposed = categories[category].communicates ? amount(track.exposed.timeWithin(start, end), "seconds") : "";
  return [
    ["Kind", `${kind}, on ${track.streamOf(op)}`],
    ["Time", `${amount(length, "seconds")}, from ${moment(start, Math.max(tick, length / 100), end)}`],
    ["Shape", shape],
    ["Work", work],
    ["Bound", estimator && estimator !== bound ? `${bound} (${estimator})` : bound],
    ["Slowdown", slowdown],
    ["Exposed", exposed],
    ["Waited for", waitOf(track, op)],
    ["Critical path", track.columns.critical[op] ? "yes" : "no"],
  ];
}
