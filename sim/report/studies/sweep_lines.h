#pragma once

// A sweep's points as lines along one of its axes.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/axes.h"

namespace streamsim {

// An axis whose values are all numbers, in one unit or none.
struct Abscissa {
  std::size_t axis = 0;
  std::string unit;
  std::map<std::string, double> numbers;  // by their text

  double at(const Axes& axes, std::size_t point) const;
  std::string title(const Axes& axes) const;
};

// The load where that varies; else the numbers of which there are most.
std::optional<Abscissa> abscissa_of(const Axes& axes);

// The points of each combination of the other settings, in order along the axis.
std::vector<std::vector<std::size_t>> lines_along(const Abscissa& x, const Axes& axes);

std::string label_of(const Axes& axes, std::size_t point, std::optional<std::size_t> left_out = {});  // "batch 8, tp 2"

}  // namespace streamsim
