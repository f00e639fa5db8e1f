#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "report/views.h"
#include "study/sweep/sweep.h"

// A point is kept as its CSV row, from which the table is drawn, and as its JSON where that is wanted.
namespace streamsim {

// `id` tells this sweep's rows from those of any other.
std::string sweep_header(const Axes& axes);
std::string sweep_row(const Axes& axes, std::size_t point, const PointOutcome& outcome, const std::string& id);

// The point of a row, unless the row is damaged or another sweep's.
std::optional<std::size_t> point_of_row(const Axes& axes, std::string_view row, const std::string& id);

std::string point_json(const Axes& axes, std::size_t point, const PointOutcome& outcome, Detail detail);
std::string sweep_json(const Words& points);
std::string sweep_table(const Axes& axes, const Words& rows);

struct SweepTally {
  std::int64_t yes = 0;
  std::int64_t no = 0;
  std::int64_t errors = 0;
  Words warnings;  // each once
};
SweepTally tally_of(const Axes& axes, const Words& rows);

}  // namespace streamsim
