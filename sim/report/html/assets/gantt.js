import { element, legendKey } from "./dom.js";
import { colourOf, darkScheme } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { amount, moment, roundStep } from "./units.js";

/** In the order of Page::Activity. */
const activities = [
  { name: "Forward", colour: "sky" },
  { name: "Recompute", colour: "pink" },
  { name: "Backward", colour: "green" },
  { name: "Update", colour: "grey" },
  { name: "Transfer between stages or replicas", colour: "exposed" },
];
const bubbleName = "Bubble: the stage is idle";

/**
 * Joins the stretches of each pass of a micro-batch. Recomputing belongs to the backward pass.
 * @param {Stretch[]} stretches
 */
function passesAmong(stretches) {
  /** @type {{ start: number, end: number, microBatch: number, isForward: boolean }[]} */
  const passes = [];
  for (const [start, end, activity, microBatch] of stretches) {
    if (microBatch < 0) continue;
    const last = passes[passes.length - 1];
    const isForward = activity === 0;
    if (last && last.microBatch === microBatch && last.isForward === isForward) last.end = end;
    else passes.push({ start, end, microBatch, isForward });
  }
  return passes;
}

/**
 * Where nothing is painted, the canvas's hatched background shows the bubble.
 * @param {HTMLCanvasElement} canvas @param {Stretch[]} stretches @param {number} ticks across the canvas
 */
function paintStage(canvas, stretches, ticks) {
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const colours = activities.map(({ colour }) => colourOf(colour));
  const scale = width / ticks;
  pen.globalCompositeOperation = "lighter"; // stretches within one pixel add up, each by its share
  for (const [start, end, activity] of stretches) {
    pen.fillStyle = colours[activity];
    pen.fillRect(start * scale, 0, (end - start) * scale, height);
  }
  pen.globalCompositeOperation = "source-over";
  pen.font = `${11 * devicePixelRatio}px system-ui, sans-serif`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.fillStyle = colourOf("on-light");
  for (const { start, end, microBatch } of passesAmong(stretches)) {
    const room = (end - start) * scale;
    if (room < 5 * devicePixelRatio) continue;
    pen.globalAlpha = 0.35;
    pen.fillRect(Math.round(start * scale), 0, 1, height);
    pen.globalAlpha = 1;
    if (pen.measureText(`${microBatch}`).width + 3 < room)
      pen.fillText(`${microBatch}`, ((start + end) / 2) * scale, height / 2 + 1);
  }
}

/** @param {PointerEvent} event @param {Gantt} gantt @param {GanttRow} row @param {number} tick under the pointer */
function explainStage(event, gantt, { name, stretches }, tick) {
  const next = stretches.findIndex(([, end]) => end > tick);
  const before = stretches[(next < 0 ? stretches.length : next) - 1];
  const here = next >= 0 && stretches[next][0] <= tick ? stretches[next] : undefined;
  const pass = here && here[3] >= 0 ? passesAmong(stretches).find(({ end }) => end > tick) : undefined;
  let [start, end] = here || [before ? before[1] : 0, next < 0 ? gantt.ticks : stretches[next][0]];
  if (pass) ({ start, end } = pass);
  if (tick >= end) return hideTooltip();
  /** @param {number} ticks */
  const at = (ticks) => moment(ticks * gantt.tick, 10 * gantt.tick, gantt.length);
  showTooltip(event, here ? activities[here[2]].name : bubbleName, [["On", name],
    ["Micro-batch", pass ? `${pass.microBatch}` : ""], ["Time", `${at(start)} to ${at(end)}`]]);
}

/** @param {number} length in seconds */
function timeAxis(length) {
  const step = roundStep(length / 8);
  const axis = element("div", "axis");
  for (let time = 0; time < 0.97 * length; time += step)
    axis.appendChild(element("span", "", moment(time, step, length))).style.left = `${(100 * time) / length}%`;
  return axis;
}

/**
 * A row for each stage of a pipeline, on one clock.
 * @param {Gantt} gantt
 */
export function ganttChart(gantt) {
  const { rows, length, tick } = gantt;
  const ticks = length / tick;
  const canvases = rows.map((row) => {
    const canvas = element("canvas");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", `The passes of ${row.name}`);
    canvas.style.width = `${(100 * gantt.ticks) / ticks}%`;
    canvas.onpointermove = (event) =>
      explainStage(event, gantt, row, (event.offsetX / canvas.clientWidth) * gantt.ticks);
    canvas.onpointerleave = hideTooltip;
    return canvas;
  });
  const cells = rows.flatMap(({ name, idle }, row) => {
    const share = `${((100 * idle) / (gantt.ticks * tick)).toFixed(1)}%`;
    return [element("span", "", name), canvases[row], element("b", "", `${amount(idle, "seconds")} (${share})`)];
  });
  const grid = element("div", rows.length > 16 ? "gantt dense" : "gantt",
    element("span"), timeAxis(length), element("small", "", "Bubble"), ...cells);
  const paint = () => rows.forEach(({ stretches }, row) => paintStage(canvases[row], stretches, gantt.ticks));
  new ResizeObserver(() => requestAnimationFrame(paint)).observe(grid);
  darkScheme.addEventListener("change", paint);

  const used = new Set(rows.flatMap(({ stretches }) => stretches.map((stretch) => stretch[2])));
  const keys = activities.flatMap(({ name, colour }, activity) =>
    (used.has(activity) ? [legendKey(name, `var(--${colour})`)] : []));
  keys.push(legendKey(bubbleName, "var(--grey)", "hatched"), element("span", "", "Numbers are micro-batches"));
  return element("div", "card", grid, element("div", "legend", ...keys));
}
