#include "frontends/model/training/shortened_step.h"

#include <algorithm>
#include <numeric>

#include "frontends/model/parallel/layout.h"

namespace streamsim {
namespace {

// At least `least`, with a multiple of `period` left out. Most periods divide the number of stages.
MicroBatches at_least(const ModelStep& step, std::int64_t least, int period) {
  const ParallelSpec& parallel = step.parallel;
  const int all = micro_batch_count(step);
  const std::int64_t unit = std::max<std::int64_t>(1, std::lcm<std::int64_t>(parallel.pp, period));
  const std::int64_t left_out = (all - least) / unit * unit;
  if (2 * left_out < all) return {};
  const int directions = parallel.pipeline == Pipeline::dualpipe ? 2 : 1;
  return {.built = all - static_cast<int>(left_out),
          .left_out = static_cast<int>(left_out),
          .round = parallel.vpp > 1 ? parallel.pp : directions,
          .directions = directions};
}

}  // namespace

// GPipe has no stretch with both passes in it. Other policies, and a choice of streams, go by the whole graph.
MicroBatches first_to_build(const ModelStep& step, const ScheduleSpec& schedule) {
  const bool keeps_order =
      schedule.policy == Policy::search || schedule.policy == Policy::roles || schedule.policy == Policy::serial;
  const bool chooses_streams = schedule.streams && (schedule.streams->compute > 1 || schedule.streams->comm > 1);
  if (step.workload.phase != Phase::train || step.parallel.pipeline == Pipeline::gpipe || !keeps_order ||
      chooses_streams)
    return {};
  const bool is_plain = step.parallel.vpp == 1 && step.parallel.pipeline != Pipeline::dualpipe;
  const std::int64_t stages = step.parallel.pp;
  return at_least(step, std::max<std::int64_t>(6, (is_plain ? 3 : 5) * stages), 1);
}

// A timeline that has shown no period may never do so, so only a much longer step is worth another try.
MicroBatches next_to_build(const ModelStep& step, const MicroBatches& tried, int period) {
  const std::int64_t built = tried.built;
  if (tried.left_out % period != 0) return at_least(step, built + ceil_div(built, 4), period);
  return 6 * built > micro_batch_count(step) ? MicroBatches{} : at_least(step, 2 * built, 1);
}

}  // namespace streamsim
