#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "frontends/dataflow/dataflow_spec.h"

namespace streamsim {

struct LaneTask {
  std::size_t stage;
  std::string name;    // "attend[0,3].2": the stage, the point and the piece
  std::int64_t items;  // of its range; for a reduce or a finalize, the values that it takes
  int lane;
  std::vector<std::uint32_t> inputs;  // earlier tasks
};

// The tasks of a resolved program whose lanes, splits and shape are all chosen, stage by stage. Throws ScenarioError
// beyond the limits.
std::vector<LaneTask> expand(const DataflowSpec& program);

// The pieces of all points together, at this split of the stage's range.
std::int64_t piece_count(const DataflowSpec& program, const Stage& stage, std::int64_t split);

}  // namespace streamsim
