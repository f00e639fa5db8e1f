#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include "report/text/layout.h"
#include "report/views.h"

namespace streamsim {

// A row for each figure and a column for each side. Every section has the same columns, so that they line up.
class Figures {
 public:
  explicit Figures(const Sides& sides) : sides_(sides), table_("l" + std::string(sides.size(), 'r')) {}

  void add_labels() {
    if (sides_.size() == 1) return;
    Words cells{""};
    for (const Side& side : sides_) cells.emplace_back(side.label);
    table_.add(cells);
  }

  void add(std::string name, const std::function<std::string(const Result&)>& figure) {
    Words cells{padded(std::move(name), name_width)};
    for (const Side& side : sides_) cells.push_back(fmt::format("{:>{}}", figure(*side.result), figure_width));
    table_.add(cells);
  }

  std::string text() const { return table_.text(); }

 private:
  static constexpr std::size_t name_width = 28;
  static constexpr std::size_t figure_width = 20;

  const Sides& sides_;
  Table table_;
};

inline std::string with_share(const std::string& amount, double fraction) {
  return fmt::format("{} {:>8}", amount, fmt::format("({})", percent(fraction)));
}

}  // namespace streamsim
