#pragma once

// The settings of a sweep's points as columns. A swept map becomes a column for each key in it, so that
// `parallel: [{tp: 8}, {tp: 4, pp: 2}]` gives parallel.tp and parallel.pp, with a cell left empty where a map lacks
// one.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/axes.h"
#include "core/page.h"

namespace streamsim {

class SweepSettings {
 public:
  // `varying` leaves out the keys that are the same in all of an axis' maps. `whole` keeps a map in one cell, as YAML.
  enum Layout : std::uint8_t { flat, varying, whole };

  struct Column {
    std::string key;
    std::string name;  // as much of the key's end as tells it from the others
    std::size_t axis = 0;
    std::vector<Page::Cell> cells;  // by value of the axis. A number with a unit has its size, in seconds or bytes
  };

  SweepSettings(const Axes& axes, Layout layout = flat);

  const std::vector<Column>& columns() const { return columns_; }
  std::size_t points() const { return points_; }
  std::size_t value_of(std::size_t axis, std::size_t point) const { return point / periods_[axis] % counts_[axis]; }

  Words keys() const;
  std::vector<Page::Cell> cells(std::size_t point) const;
  Words texts(std::size_t point) const;
  std::string label(std::size_t point, std::optional<std::size_t> left_out_axis = {}) const;  // "batch 8, tp 2"

 private:
  std::size_t points_;
  std::vector<std::size_t> counts_;  // these three are by axis
  std::vector<std::size_t> periods_;
  Words axis_names_;
  std::vector<Column> columns_;
};

}  // namespace streamsim
