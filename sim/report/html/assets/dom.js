/**
 * Makes an element. A string among the children becomes text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text @param {string} label @param {() => void} action */
export function button(text, label, action) {
  const made = element("button", "", text);
  made.title = label;
  made.setAttribute("aria-label", label);
  made.addEventListener("click", action);
  return made;
}

/**
 * An entry of a legend.
 * @param {string} name @param {string} colour @param {string} shape
 */
export function legendKey(name, colour, shape = "") {
  const swatch = element("i", shape);
  swatch.style.color = colour;
  return element("span", "", swatch, name);
}
