import { element, legendKey } from "./dom.js";
import { colourOfPart } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { amount } from "./units.js";

/** @param {number[]} amounts */
const totalOf = (amounts) => amounts.reduce((sum, each) => sum + each, 0);

/** @param {Bars} data */
export function stackedBars({ unit, parts, capacity, bars }) {
  const largest = Math.max(...bars.map((bar) => totalOf(bar.amounts)));
  const showsCapacity = capacity > 0 && capacity < 4 * largest; // further off, it would squeeze the bars
  const longest = Math.max(largest, showsCapacity ? capacity : 0);
  /** @param {number} part */
  const colour = (part) => colourOfPart(parts[part], part);

  /** @param {number} value @param {number} part @param {number} total */
  function piece(value, part, total) {
    const share = `${((100 * value) / total).toFixed(1)}%`;
    const made = element("div", colour(part), value / longest > 0.07 ? amount(value, unit) : "");
    made.style.width = `${(100 * value) / longest}%`;
    made.style.background = `var(--${colour(part)})`;
    made.onpointermove = (event) => showTooltip(event, parts[part], [[amount(value, unit), share]]);
    made.onpointerleave = hideTooltip;
    return made;
  }

  const cells = bars.flatMap(({ name, amounts, tone }) => {
    const total = totalOf(amounts);
    const pieces = amounts.flatMap((value, part) => (value > 0 ? [piece(value, part, total)] : []));
    const bar = element("div", `bar ${tone}`, ...pieces);
    if (showsCapacity) bar.appendChild(element("i", "capacity")).style.left = `${(100 * capacity) / longest}%`;
    const excess = capacity > 0 && total > capacity ? ", does not fit" : "";
    return [element("span", tone, name), bar, element("b", "", amount(total, unit) + excess)];
  });
  const keys = parts.flatMap((name, part) =>
    (bars.some((bar) => bar.amounts[part] > 0) ? [legendKey(name, `var(--${colour(part)})`)] : []));
  if (showsCapacity) keys.push(legendKey(`Capacity, ${amount(capacity, unit)}`, "var(--ink)", "upright"));
  const grid = element("div", bars.length > 8 ? "bars dense" : "bars", ...cells);
  return element("div", "", grid, element("div", "legend", ...keys));
}
