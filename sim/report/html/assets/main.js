import { stackedBars } from "./bars.js";
import { element } from "./dom.js";
import { ganttChart } from "./gantt.js";
import { addPlot } from "./plot.js";
import { sortableTable } from "./table.js";
import { TimelineView } from "./timeline.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Figure} figure */
function keyFigure({ name, value, note }) {
  return element("div", "card", element("span", "", name), element("b", "", value), element("small", "", note));
}

/** @param {Section} section */
function addSection({ heading, paragraph, figures, timeline, gantt, bars, plots, table, listing }) {
  const parent = byId("sections").appendChild(element("section"));
  if (heading) parent.append(element("h2", "", heading));
  if (paragraph) parent.append(element("p", "", paragraph));
  if (figures.length > 0) parent.append(element("div", "figures", ...figures.map(keyFigure)));
  if (timeline) new TimelineView(parent, timeline);
  if (gantt.rows.length > 0) parent.append(ganttChart(gantt));
  if (bars.bars.length > 0) parent.append(stackedBars(bars));
  if (plots.length > 0) {
    const grid = parent.appendChild(element("div", plots.length > 1 ? "plots paired" : "plots"));
    for (const plot of plots) addPlot(grid, plot);
  }
  if (table.columns.length > 0) parent.append(sortableTable(table));
  if (listing) parent.append(element("pre", "", listing));
}

/** @type {{ sections: Section[] }} */
const page = JSON.parse(byId("data").textContent || "");
page.sections.forEach(addSection);
