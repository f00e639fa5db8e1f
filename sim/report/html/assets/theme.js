export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * The value of a colour of page.css, for a canvas.
 * @param {string} name
 */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

/** The colours of the parts of a bar. */
export const palette = ["blue", "orange", "green", "grey", "pink", "sky", "red"];

/**
 * In the order of Category in timeline_data.cpp.
 * @type {{ name: string, colour: string, text: string, computes?: boolean, communicates?: boolean }[]}
 */
export const categories = [
  { name: "Matrix product", colour: "blue", text: "on-blue", computes: true },
  { name: "Attention", colour: "green", text: "on-light", computes: true },
  { name: "Compute", colour: "sky", text: "on-light", computes: true },
  { name: "Communication", colour: "orange", text: "on-light", communicates: true },
  { name: "Product with its collective", colour: "pink", text: "on-light", computes: true },
  { name: "Launch or host", colour: "grey", text: "on-light" },
];
