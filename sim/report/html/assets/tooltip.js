import { element } from "./dom.js";

const tooltip = element("div", "tooltip");
tooltip.setAttribute("role", "tooltip");
tooltip.hidden = true;
document.body.append(tooltip);

/**
 * Facts with no value are left out.
 * @param {MouseEvent} at @param {string} title @param {string[][]} facts
 */
export function showTooltip(at, title, facts) {
  const gap = 14;
  const known = facts.filter(([, value]) => value);
  const cells = known.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]);
  tooltip.replaceChildren(element("strong", "", title), element("dl", "", ...cells));
  tooltip.hidden = false;
  /** @param {number} pointer @param {number} size @param {number} room */
  const beside = (pointer, size, room) => (pointer + gap + size < room ? pointer + gap : pointer - gap - size);
  const { clientWidth, clientHeight } = document.documentElement;
  tooltip.style.left = `${Math.max(0, beside(at.clientX, tooltip.offsetWidth, clientWidth))}px`;
  tooltip.style.top = `${Math.max(0, beside(at.clientY, tooltip.offsetHeight, clientHeight))}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

addEventListener("scroll", hideTooltip);
