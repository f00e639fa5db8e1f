#include "report/tables.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/text/layout.h"

namespace streamsim {

std::string as_text(const Page::Table& table) {
  std::string alignment(table.columns.size(), 'l');
  for (const std::vector<Page::Cell>& row : table.rows)
    for (std::size_t column = 0; column < row.size(); ++column)
      if (row[column].number) alignment[column] = 'r';
  Table text(alignment);
  text.add(table.columns);
  for (const std::vector<Page::Cell>& row : table.rows) {
    Words cells;
    for (const Page::Cell& cell : row) cells.push_back(cell.text);
    text.add(std::move(cells));
  }
  return text.text();
}

std::string as_text(const Page::Section& part) {
  if (!part.gantt.rows.empty() && part.listing.empty()) return "";
  std::string body = part.table.columns.empty() ? "" : as_text(part.table);
  if (!part.listing.empty())
    for (const std::string& line : split(part.listing, '\n'))
      body.append(margin).append(printable(line)).push_back('\n');
  const std::string heading = part.listing_note.empty() ? part.heading : part.heading + ": " + part.listing_note;
  return section(heading, part.paragraph.empty() ? body : body + paragraph(part.paragraph));
}

Page::Table candidates_table(const Result& result, Time single) {
  std::vector<Candidate> ranked = result.candidates;
  std::ranges::stable_sort(ranked, {}, &Candidate::makespan);
  Page::Table table{{"Schedule", "Step time", "Speedup", "Outcome"}};
  for (const auto& [name, makespan, fits, chosen, rewrites] : ranked) {
    const double speedup = makespan.count == 0 ? 1 : share(single, makespan);
    const char* const loss = fits ? "" : "needs too much memory";
    table.rows.push_back(
        {{name}, cell_of(makespan), {fmt::format("{:.3f}x", speedup), speedup}, {chosen ? "chosen" : loss}});
  }
  return table;
}

}  // namespace streamsim
