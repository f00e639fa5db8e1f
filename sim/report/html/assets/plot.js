import { element } from "./dom.js";
import { colourOf, darkScheme } from "./theme.js";
import { amount } from "./units.js";

// Series differ in shape as well as in colour.
const shapes = ["circle", "rectRot", "triangle", "rect", "crossRot"];
const guideDashes = [[7, 4], [2, 3], [10, 3, 2, 3]];
const seriesColours = ["line-blue", "orange", "green", "pink", "ink", "muted"];

/** @param {Series} series @param {number} index among the guides, or among the others */
function datasetOf({ name, mark, points }, index) {
  const common = { label: name, data: points, showLine: mark !== "points" };
  if (mark === "guide") {
    const borderDash = guideDashes[index % guideDashes.length];
    const line = { borderColor: colourOf("muted"), borderWidth: 1.5, borderDash };
    return { ...common, ...line, pointStyle: "line", pointRadius: 0, pointHitRadius: 0, pointHoverRadius: 0, order: 1 };
  }
  if (mark === "ring") {
    const ring = { borderColor: colourOf("ink"), backgroundColor: "transparent", borderWidth: 2, hoverBorderWidth: 2 };
    return { ...common, ...ring, showLine: false, pointRadius: 9, pointHoverRadius: 9, clip: 12 };
  }
  const colour = colourOf(seriesColours[index % seriesColours.length]);
  const radius = { steps: 0, line: 3.5, points: points.length > 200 ? 2.5 : 5 }[mark];
  return {
    ...common,
    stepped: mark === "steps",
    borderColor: colour,
    backgroundColor: mark === "points" ? `${colour}99` : colour,
    borderWidth: mark === "points" ? 1.25 : 2,
    pointStyle: shapes[index % shapes.length],
    pointRadius: radius,
    pointHoverRadius: radius + 2,
    pointHitRadius: 5,
  };
}

/** @param {Series[]} series @returns {Series} */
function diagonalOf(series) {
  const values = series.flatMap(({ points }) => points.flatMap(({ x, y }) => [x, y])).sort((a, b) => a - b);
  const ends = values.length > 0 ? [values[0], values[values.length - 1]] : [];
  return { name: "Equal", mark: "guide", points: ends.map((value) => ({ x: value, y: value })) };
}

/**
 * A log axis marks powers of ten, and more where it spans few.
 * @param {{ min: number, max: number }} scale
 */
function logTicks({ min, max }) {
  const decades = Math.log10(max / min);
  const factors = decades > 3 ? [1] : decades > 1 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9];
  const values = [];
  for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max); ++power)
    values.push(...factors.map((factor) => factor * 10 ** power));
  return values.filter((value) => value >= min && value <= max).map((value) => ({ value }));
}

/**
 * Bytes are round in powers of two.
 * @param {{ min: number, max: number }} scale
 */
function byteTicks({ min, max }) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2((max - min) / 8)));
  const values = [];
  for (let value = Math.ceil(min / step) * step; value <= max; value += step) values.push({ value });
  return values;
}

/** @param {Axis} axis @param {boolean} isUpright */
function scaleOf({ title, unit, log }, isUpright) {
  const color = colourOf("muted");
  const common = {
    title: { display: true, text: title, color },
    grid: { color: colourOf("rule"), borderColor: colourOf("rule") },
    ticks: { color, maxRotation: 0, callback: (/** @type {number} */ value) => amount(value, unit) },
  };
  /** @param {typeof logTicks} choose */
  const ticksBy = (choose) => (/** @type {{ min: number, max: number, ticks: object[] }} */ scale) => {
    const ticks = choose(scale);
    if (ticks.length > 1) scale.ticks = ticks;
  };
  if (!log) {
    const afterBuildTicks = unit === "bytes" ? ticksBy(byteTicks) : undefined;
    return { ...common, type: "linear", beginAtZero: isUpright, afterBuildTicks };
  }
  return {
    ...common,
    type: "logarithmic",
    bounds: "data",
    /** @param {{ min: number, max: number }} scale */
    afterDataLimits(scale) {
      const margin = (scale.max / scale.min) ** 0.04;
      scale.min /= margin;
      scale.max *= margin;
    },
    afterBuildTicks: ticksBy(logTicks),
  };
}

/** @param {Plot} plot */
function configurationOf(plot) {
  const guides = plot.series.filter(({ mark }) => mark === "guide");
  const data = plot.series.filter(({ mark }) => mark !== "guide");
  if (plot.diagonal) guides.push(diagonalOf(data));
  /** @param {{ raw: Point, dataset: { label: string } }} item */
  const label = ({ raw, dataset }) => [
    [raw.label, data.length > 1 ? dataset.label : ""].filter(Boolean).join(" · "),
    `${plot.x.title}: ${amount(raw.x, plot.x.unit)}`,
    `${plot.y.title}: ${amount(raw.y, plot.y.unit)}`,
  ].filter(Boolean);
  const labels = { color: colourOf("ink"), usePointStyle: true, boxHeight: 8 };
  return {
    type: "scatter",
    data: { datasets: [...data.map(datasetOf), ...guides.map(datasetOf)] },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", intersect: true },
      scales: { x: scaleOf(plot.x, false), y: scaleOf(plot.y, true) },
      plugins: {
        legend: { display: data.length + guides.length > 1, position: "bottom", labels },
        tooltip: { callbacks: { label } },
      },
    },
  };
}

/**
 * Draws into `parent`, which must be in the document to have a size.
 * @param {HTMLElement} parent @param {Plot} plot
 */
export function addPlot(parent, plot) {
  if (typeof Chart === "undefined") {
    const missing = element("p", "", "This plot is missing: streamsim was built without Chart.js.");
    parent.append(element("figure", "", element("figcaption", "", plot.title), missing));
    return;
  }
  const canvas = element("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", `${plot.y.title} against ${plot.x.title}`);
  parent.append(element("figure", "", element("figcaption", "", plot.title), element("div", "plot", canvas)));
  let chart = new Chart(canvas, configurationOf(plot));
  darkScheme.addEventListener("change", () => {
    chart.destroy();
    chart = new Chart(canvas, configurationOf(plot));
  });
}
