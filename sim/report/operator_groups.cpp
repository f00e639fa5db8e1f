#include "report/operator_groups.h"

#include <algorithm>
#include <functional>
#include <map>

namespace streamsim {
namespace {

void add(const Operator& op, const Run& run, OperatorSum& sum) {
  const Work& work = run.cost->work;
  const auto calls = static_cast<double>(run.times);
  sum.calls += run.times;
  sum.time += duration_of(run).times(run.times);
  sum.alone += run.cost->duration.times(run.times);
  sum.mma_ops += calls * work.total_mma_ops();
  sum.flops += calls * (work.total_mma_ops() + work.total_vector_ops());
  sum.hbm_bytes += calls * work.traffic().real();
  if (const auto* transfer = std::get_if<Transfer>(&op.sizes)) sum.sent_bytes += calls * transfer->bytes.real();
}

}  // namespace

std::vector<OperatorGroup> operator_groups(const Sides& sides, Rank rank) {
  std::vector<OperatorGroup> groups;
  std::map<std::pair<std::string_view, OpKind>, std::size_t> index;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const Outcome& outcome = sides[side].result->outcome;
    for (const Run& run : kernels_on(outcome, simulated_as(*outcome.job.folding, rank))) {
      const Operator& op = outcome.job.graph->op(run.task);
      const auto [entry, is_new] = index.try_emplace({op.label(), op.kind}, groups.size());
      if (is_new) groups.push_back({outcome.job.graph.get(), run, std::vector<OperatorSum>(sides.size())});
      OperatorGroup& group = groups[entry->second];
      if (run.cost->duration > group.longest.cost->duration) {
        group.graph = outcome.job.graph.get();
        group.longest = run;
      }
      add(op, run, group.sides[side]);
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const OperatorGroup& group) {
    return std::ranges::max(group.sides, {}, &OperatorSum::time).time;
  });
  return groups;
}

}  // namespace streamsim
