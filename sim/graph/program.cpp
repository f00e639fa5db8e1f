#include "graph/program.h"

#include <bitset>

namespace streamsim {

SyncCounts count_syncs(const RankProgram& program) {
  SyncCounts counts;
  std::bitset<limits::streams> used;
  for (const Step& step : program.steps) {
    switch (step.kind) {
      case Step::run: used.set(step.stream); break;
      case Step::record: ++counts.records; break;
      case Step::wait: ++counts.waits; break;
      case Step::barrier: ++counts.barriers; break;
    }
  }
  counts.streams = static_cast<int>(used.count());
  return counts;
}

}  // namespace streamsim
