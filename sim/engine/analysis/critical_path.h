#pragma once

// Why a step takes as long as it does: the operators that its end waited for.

#include <array>
#include <string_view>
#include <vector>

#include "engine/timeline.h"

namespace streamsim {

// Why a step of the critical path started no sooner.
enum class Holdup : std::uint8_t { start, data, stream, late_rank, host };
constexpr std::array<std::string_view, 5> holdup_names{"start", "data", "stream", "late_rank", "host"};
constexpr std::string_view name_of(Holdup holdup) { return holdup_names.at(static_cast<std::size_t>(holdup)); }

struct PathStep {
  TaskId task;
  Rank rank;
  Span span;
  Holdup holdup;  // by the step before it
};

// The chain of operators, each held up by the one before, that ends at the makespan.
std::vector<PathStep> critical_path(const Job& job, const Timeline& timeline);

}  // namespace streamsim
