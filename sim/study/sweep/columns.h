#pragma once

// What a sweep keeps of each point's result. A new column is one row of the table, and changes the CSV's header, so
// that files saved before it no longer resume.
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "scenario/scenario.h"
#include "study/answer.h"

namespace streamsim {

enum class PointStatus : std::uint8_t { ok, error, does_not_fit, overloaded, serves_nothing };
constexpr auto point_status_names =
    std::to_array<std::string_view>({"ok", "error", "does not fit", "overloaded", "serves nothing"});
constexpr std::string_view name_of(PointStatus status) {
  return point_status_names.at(static_cast<std::size_t>(status));
}
PointStatus status_of(const RunResult& result);

struct SweepColumn {
  enum class Unit : std::uint8_t { plain, seconds, bytes, share, dollars };

  std::string_view name;
  std::array<std::string_view, 2> metrics;  // the first of these that a result has
  std::string_view title;                   // empty for what only the CSV has
  Unit unit = Unit::plain;

  std::optional<double> in(const Metrics& result) const;  // nothing where the column does not apply
};

std::span<const SweepColumn> sweep_columns();
std::size_t sweep_column(std::string_view name);  // its place among them

}  // namespace streamsim
