import { element, legendKey } from "./dom.js";
import { colourOfPart } from "./theme.js";
import { hideTooltip, showTooltip } from "./tooltip.js";
import { amount } from "./units.js";

/** @param {number[]} amounts */
const totalOf = (amounts) => amounts.reduce((sum, each) => sum + each, 0);

/** @param {Bars} data */
export function stackedBars({ unit, parts, bars }) {
  const longest = Math.max(...bars.map((bar) => totalOf(bar.amounts)));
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

  const cells = bars.flatMap(({ name, amounts }) => {
    const total = totalOf(amounts);
    const pieces = amounts.flatMap((value, part) => (value > 0 ? [piece(value, part, total)] : []));
    return [element("span", "", name), element("div", "bar", ...pieces), element("b", "", amount(total, unit))];
  });
  const keys = parts.flatMap((name, part) =>
    (bars.some((bar) => bar.amounts[part] > 0) ? [legendKey(name, `var(--${colour(part)})`)] : []));
  return element("div", "", element("div", "bars", ...cells), element("div", "legend", ...keys));
}
