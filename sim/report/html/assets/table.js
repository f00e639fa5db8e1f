import { button, element } from "./dom.js";

const firstRows = 15;
const moreRows = 500;
const longText = 24; // shorter cells stay on one line
const collator = new Intl.Collator("en", { numeric: true });

/** @param {Cell[]} row @param {number} column @returns {Cell} */
const cellAt = (row, column) => row[column] || [""];

/**
 * Cells with no number go last in either direction.
 * @param {Cell} a @param {Cell} b @param {number} direction
 */
function compareCells(a, b, direction) {
  if (a[1] !== undefined && b[1] !== undefined) return direction * (a[1] - b[1]);
  if (a[1] === b[1]) return direction * collator.compare(a[0], b[0]);
  return a[1] === undefined ? 1 : -1;
}

/** @param {Table} table */
export function sortableTable({ columns, rows, tones }) {
  const toneOf = new Map(rows.map((row, index) => [row, tones[index]]));
  const styles = columns.map((_, column) => (rows.some((row) => cellAt(row, column).length > 1) ? "number" : ""));
  const body = element("tbody");
  let shown = rows.length > firstRows + 5 ? firstRows : rows.length;
  const more = button("", "Show more rows", () => {
    shown += moreRows;
    fill();
  });

  function fill() {
    /** @param {Cell[]} row */
    const cells = (row) => styles.map((style, column) => {
      const [text] = cellAt(row, column);
      return element("td", style || (text.length > longText ? "long" : "short"), text);
    });
    const visible = rows.filter((row, index) => index < shown || toneOf.get(row) === "best");
    body.replaceChildren(...visible.map((row) => element("tr", toneOf.get(row), ...cells(row))));
    more.hidden = shown >= rows.length;
    more.textContent = `Show more of ${rows.length.toLocaleString("en")} rows`;
  }

  /**
   * Numbers start with the largest.
   * @param {number} column
   */
  function sortBy(column) {
    const before = headers[column].getAttribute("aria-sort");
    const ascends = before ? before === "descending" : !styles[column];
    for (const header of headers) header.removeAttribute("aria-sort");
    headers[column].setAttribute("aria-sort", ascends ? "ascending" : "descending");
    rows.sort((a, b) => compareCells(cellAt(a, column), cellAt(b, column), ascends ? 1 : -1));
    fill();
  }

  const headers = columns.map((name, column) => {
    const sorts = button("", `Sort by ${name}`, () => sortBy(column));
    if (name.includes(".")) sorts.className = "dotted";
    // A long key may wrap at its dots.
    sorts.append(...name.split(".").flatMap((step, index) => (index > 0 ? [".", element("wbr"), step] : [step])));
    return element("th", styles[column], sorts);
  });
  fill();
  const table = element("table", "", element("thead", "", element("tr", "", ...headers)), body);
  return element("div", "", element("div", "scrolls", table), more);
}
