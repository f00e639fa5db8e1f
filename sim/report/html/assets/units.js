/** @type {Record<Unit, [number, string][]>} */
const scales = {
  seconds: [[1, " s"], [1e-3, " ms"], [1e-6, " us"], [1e-9, " ns"]],
  bytes: [[2 ** 40, " TiB"], [2 ** 30, " GiB"], [2 ** 20, " MiB"], [2 ** 10, " KiB"], [1, " B"]],
  plain: [[1, ""]],
};

/** @param {number} value @param {Unit} unit */
function scaleFor(value, unit) {
  const choices = scales[unit];
  return choices.find(([size]) => Math.abs(value) >= size * 0.99995) || choices[choices.length - 1];
}

/**
 * Four digits and a unit.
 * @param {number} value @param {Unit} unit
 */
export function amount(value, unit) {
  if (value === 0) return "0";
  const [size, suffix] = scaleFor(value, unit);
  const digits = Math.abs(value / size) >= 1e4 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 };
  return (value / size).toLocaleString("en", digits) + suffix;
}

/**
 * A moment, with the digits that tell it from one a step away.
 * @param {number} time @param {number} step @param {number} latest chooses the unit
 */
export function moment(time, step, latest) {
  const [size, suffix] = scaleFor(latest, "seconds");
  return (time / size).toFixed(Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9))) + suffix;
}

/**
 * The next 1, 2 or 5 times a power of ten.
 * @param {number} least
 */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
}
