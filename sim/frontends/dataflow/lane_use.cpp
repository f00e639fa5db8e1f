#include "frontends/dataflow/lane_use.h"

#include <algorithm>
#include <map>

namespace streamsim {
namespace {

Time tail_of(const std::map<Time, int>& changes, int lanes) {
  Time tail;
  Time since;
  int working = 0;
  for (const auto& [time, change] : changes) {
    if (working > 0 && 2 * working < lanes) tail += time - since;
    working += change;
    since = time;
  }
  return tail;
}

}  // namespace

LaneUse lane_use(const DataflowSpec& program, KernelForm form, const std::vector<LaneRole>& roles,
                 const Outcome& outcome) {
  LaneUse use{.form = form, .lanes = *program.lanes};
  for (const Stage& stage : program.stages) use.stages.push_back({stage});
  std::map<Time, int> changes;  // in the number of lanes at work
  double busy = 0;
  for (const Run& run : runs_on(outcome.job, outcome.timeline, outcome.timeline.last_rank)) {
    const LaneRole role = roles[run.task];
    const Span& span = *run.span;
    const Time time = span.end - span.start;
    if (role.kind == LaneRole::launch) {
      use.launches += time;
      continue;
    }
    ++changes[span.start];
    --changes[span.end];
    busy += time.real();
    StageUse& stage = use.stages[role.stage];
    (role.kind == LaneRole::handoff ? stage.handoffs : stage.busy) += time;
    if (role.kind == LaneRole::handoff) continue;
    stage.start = stage.tasks++ == 0 ? span.start : std::min(stage.start, span.start);
    stage.end = std::max(stage.end, span.end);
    ++use.tasks;
  }
  std::erase_if(use.stages, [](const StageUse& each) { return each.stage.kind == StageKind::reshard; });
  if (form == KernelForm::kernel_per_stage)
    use.kernels =
        static_cast<int>(std::ranges::count_if(use.stages, [](const StageUse& each) { return each.tasks > 0; }));
  if (busy > 0) use.utilisation = busy / (use.lanes * outcome.timeline.makespan.real());
  use.tail = tail_of(changes, use.lanes);
  return use;
}

}  // namespace streamsim
