#include "report/figure_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/text/layout.h"

namespace streamsim {

FigureTable::FigureTable(const Setup& setup, const Sides& sides) {
  for (const Side& side : sides) {
    sides_.push_back(metrics_of(setup, *side.result, Detail::summary));
    labels_.emplace_back(side.label);
  }
}

std::vector<FigureTable::Row> FigureTable::rows(const Words& keys) const {
  std::vector<Row> found;
  for (const std::string& key : keys) {
    for (const Metric& metric : last()) {
      if (metric.label.empty() || !(key.ends_with('.') ? metric.key.starts_with(key) : metric.key == key)) continue;
      Row row;
      for (const Metrics& side : sides_)
        if (const Metric* same = side.find(metric.key)) row.push_back(same);
      const bool is_zero = std::ranges::all_of(row, [](const Metric* each) { return each->number() == 0; });
      const bool is_hidden = (metric.shown == Metric::unless_zero && is_zero) ||
                             (metric.shown == Metric::unless_compared && row.size() > 1);
      if (row.size() == sides_.size() && !is_hidden) found.push_back(std::move(row));
    }
  }
  return found;
}

std::string FigureTable::text(const Words& keys) const {
  constexpr std::size_t label_width = 28;
  constexpr std::size_t figure_width = 20;
  Table table("l" + std::string(sides_.size(), 'r'));
  if (sides_.size() > 1) table.add({"", labels_.front(), labels_.back()});
  for (const Row& row : rows(keys)) {
    Words cells{padded(row.front()->label, label_width)};
    for (std::size_t side = 0; side < row.size(); ++side) {
      std::string figure = row[side]->text();
      if (row[side]->unit == Metric::part_of_step) {
        const Time step = std::get<Time>(sides_[side].find("makespan_s")->value);
        figure += fmt::format(" {:>8}", fmt::format("({})", percent(share(std::get<Time>(row[side]->value), step))));
      }
      cells.push_back(fmt::format("{:>{}}", figure, figure_width));
    }
    table.add(cells);
    if (row.back()->key != "makespan_s" || row.back()->range_text().empty()) continue;
    cells = {"  four times in five"};
    for (const Metric* side : row) cells.push_back(side->range_text());
    table.add(cells);
  }
  return table.text();
}

std::vector<Page::Figure> FigureTable::for_page(const Words& keys) const {
  std::vector<Page::Figure> figures;
  for (const Row& row : rows(keys)) {
    const std::string first = row.front()->text();
    const std::string value = row.back()->text();
    Words notes;
    if (const std::string range = row.back()->range_text(); !range.empty()) notes.push_back(range);
    if (first != value) notes.push_back(fmt::format("{}: {}", labels_.front(), first));
    figures.push_back({row.back()->label, value, join(notes, "\n")});
  }
  return figures;
}

}  // namespace streamsim
