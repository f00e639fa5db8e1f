export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/**
 * The value of a colour of page.css, for a canvas.
 * @param {string} name
 */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

const palette = ["blue", "orange", "green", "grey", "pink", "sky"];

// The parts of a step, as run_page.cpp names them, have the colours that they have on the timeline.
const partColours = new Map([
  ["Both at once", "orange"],
  ["Exposed communication", "exposed"],
  ["Waiting for the host", "grey"],
  ["Idle", "idle"],
]);

/**
 * The colour of a part of a bar.
 * @param {string} name @param {number} index
 */
export function colourOfPart(name, index) {
  return partColours.get(name) || palette[index % palette.length];
}

/**
 * In the order of Category in timeline_data.cpp.
 * @type {{ name: string, colour: string, text: string, computes?: boolean, communicates?: boolean }[]}
 */
export const categories = [
  { name: "Matrix product", colour: "blue", text: "on-blue", computes: true },
  { name: "Attention", colour: "green", text: "on-light", computes: true },
  { name: "Compute", colour: "sky", text: "on-light", computes: true },
  { name: "Communication beside compute", colour: "orange", text: "on-light", communicates: true },
  { name: "Product with its collective", colour: "pink", text: "on-light", computes: true, communicates: true },
  { name: "Launch or host", colour: "grey", text: "on-light" },
];
