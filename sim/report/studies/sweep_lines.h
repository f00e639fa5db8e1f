#pragma once

// A sweep's points as lines along one of its axes.

#include <optional>
#include <string>
#include <vector>

#include "report/studies/sweep_settings.h"

namespace streamsim {

// An axis of one column, whose values are all numbers or quantities.
struct Abscissa {
  SweepSettings::Column column;
  std::string unit;             // of the least value above 0
  std::vector<double> numbers;  // by value, in that unit

  double at(const SweepSettings& settings, std::size_t point) const {
    return numbers[settings.value_of(column.axis, point)];
  }
  std::string title() const;
};

// The load where that varies; else the numbers of which there are most.
std::optional<Abscissa> abscissa_of(const SweepSettings& settings);

// The points of each combination of the other settings, in order along the axis.
std::vector<std::vector<std::size_t>> lines_along(const Abscissa& x, const SweepSettings& settings);

}  // namespace streamsim
