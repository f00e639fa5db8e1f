#pragma once

#include <optional>
#include <span>
#include <string>

#include "config/values.h"
#include "report/export/csv.h"
#include "study/sweep/sweep.h"

namespace streamsim {

struct SweepColumn {
  std::string_view name;
  std::optional<double> (*of)(const Simulated&);
  std::string_view title;  // empty for what only the CSV has
  std::string (*show)(double);
};

std::span<const SweepColumn> sweep_columns();

// The cells are the point, its settings, its status, the figures, its warnings, its error and the sweep's id.
class SweepRow {
 public:
  SweepRow(const Axes& axes, std::string_view line) : cells_(csv_cells(line)), status_(1 + axes.size()) {}

  bool is_whole() const { return cells_.size() == status_ + sweep_columns().size() + 4; }
  bool has_sound_figures() const;  // as opposed to what an editor has left of them
  const std::string& point() const { return cells_.front(); }
  const std::string& status() const { return cells_[status_]; }
  std::optional<double> figure(std::size_t column) const { return parse_number(cells_[status_ + 1 + column]); }
  const std::string& warnings() const { return cells_[cells_.size() - 3]; }
  const std::string& error() const { return cells_[cells_.size() - 2]; }
  const std::string& id() const { return cells_.back(); }

 private:
  Words cells_;
  std::size_t status_;
};

Words settings_of(const Axes& axes, std::size_t point);
std::string cause_in(const std::string& error);
std::vector<std::size_t> columns_to_show(const Axes& axes, const Words& rows);

}  // namespace streamsim
