#pragma once

// The metrics of each side of a report, as people see them. A view names the keys that it shows, in its own order; a
// key that ends in a dot stands for all below it. Metrics that some side lacks, or that have no label, are left out.

#include <string>
#include <vector>

#include "frontends/summary.h"

namespace streamsim {

class FigureTable {
 public:
  FigureTable(const Setup& setup, const Sides& sides);
  FigureTable(std::vector<Metrics> metrics, Words labels) : sides_(std::move(metrics)), labels_(std::move(labels)) {}

  const Metrics& last() const { return sides_.back(); }

  // A row for each metric and a column for each side. All such tables have the same widths, so that they line up.
  std::string text(const Words& keys) const;

  // The last side's values, each over the first side's where they differ.
  std::vector<Page::Figure> for_page(const Words& keys) const;

 private:
  using Row = std::vector<const Metric*>;  // by side
  std::vector<Row> rows(const Words& keys) const;

  std::vector<Metrics> sides_;
  Words labels_;
};

}  // namespace streamsim
