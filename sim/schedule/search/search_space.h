#pragma once

// What a frontend offers the search: its graph under any rewrites, the rewritings worth a try, and how much freedom
// there is in the order of its operators.

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "graph/passes/fusion_mode.h"
#include "graph/workload.h"
#include "schedule/search/variants.h"

namespace streamsim {

struct SearchSpace {
  enum class Order : std::uint8_t {
    free,     // any graph: every policy is tried, and the order is annealed for time, memory and events
    layered,  // a chain of layers leaves few orders, so a small budget finds the best
    fixed,    // a pipeline schedule sets the order, and only rewrites and streams are chosen
  };

  std::shared_ptr<const TimingModel> timing;
  Order order = Order::free;
  Fusion fusion = Fusion::none;
  std::vector<Rewrite> allowed;

  // Applies the rewrites that change how the graph is built. Empty where one of them has nothing to apply to.
  std::function<std::optional<Workload>(const Rewrites&)> build;

  // The rewritings to try, where the budget pays for about `trials` simulations. The first is the graph as written.
  std::function<std::vector<Variant>(const ScheduleSpec&, const std::vector<Rewrite>& allowed, std::int64_t trials)>
      variants = inference_variants;
  // Where `build` leaves micro-batches out: the same space with more of them. `period` is NoSteadyState's.
  std::function<SearchSpace(int period)> longer;
};

// What the schedule lets the search choose from, or `usual` where it does not say.
inline std::vector<Rewrite> allowed_by(const ScheduleSpec& schedule, const std::vector<Rewrite>& usual = {}) {
  if (schedule.policy != Policy::search || schedule.rewrites) return {};
  return schedule.overlap.value_or(usual);
}

}  // namespace streamsim
