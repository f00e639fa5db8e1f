#include "schedule/search/variants.h"

#include <algorithm>
#include <tuple>

#include "cost/collectives/backends.h"
#include "cost/timing_model.h"

namespace streamsim {

std::vector<Variant> inference_variants(const ScheduleSpec& schedule, const std::vector<Rewrite>& allowed,
                                        std::int64_t /*trials*/) {
  const Effort effort = schedule.effort;
  std::vector<Rewrites> variants{
      {.split_batch = 2}, {.chunks = 4}, {.fused_collectives = true}, {.split_batch = 2, .fused_norms = true}};
  if (effort >= Effort::normal)
    variants.insert(variants.end(), {{.split_batch = 4}, {.chunks = 2}, {.chunks = 8}, {.fused_norms = true}});
  if (effort >= Effort::thorough)
    variants.insert(
        variants.end(),
        {{.split_batch = 3}, {.split_batch = 8}, {.chunks = 3}, {.chunks = 16}, {.split_batch = 2, .chunks = 2}});
  std::erase_if(variants, [&](const Rewrites& variant) {
    return std::ranges::any_of(all_rewrites, [&](Rewrite rewrite) {
      return variant.applies(rewrite) && std::ranges::count(allowed, rewrite) == 0;
    });
  });
  std::ranges::sort(variants, {}, [](const Rewrites& each) {
    return std::tuple(each.fused_norms, each.fused_collectives, each.chunks, each.split_batch);
  });
  std::vector<Variant> tried{{schedule.rewrites.value_or(Rewrites{})}};
  for (const Rewrites& rewrites : variants) tried.push_back({rewrites});
  return tried;
}

std::vector<Backend> backends_to_try(const Job& job, const Rewrites& rewrites) {
  std::vector<Backend> backends;
  if (rewrites.split_batch > 1 || rewrites.chunks > 1 || rewrites.fused_collectives)
    backends.push_back(Backend::multimem);
  if (rewrites.chunks > 1 || rewrites.fused_collectives) backends.push_back(Backend::copy_engine);
  std::erase_if(backends, [&](Backend backend) {
    return !job.timing->tells_backends_apart() || std::ranges::none_of(job.graph->operators(), [&](const Operator* op) {
      const Footprint& group = job.graph->workload().placements[op->placement].footprints().front();
      return moved_to(backend, *op, group, job.timing->device()) && exchange_of(*op)->transfer.backend != backend;
    });
  });
  return backends;
}

std::vector<int> comm_sms_to_try(const TimingModel& timing, Effort effort) {
  const std::optional<double> usual = timing.contended_comm_sms();
  if (!usual) return {};
  const std::array<std::vector<double>, 3> shares_by_effort{{{}, {0.5, 0.25}, {0.75, 0.5, 0.375, 0.25, 0.125}}};
  std::vector<int> counts;
  for (const double part : shares_by_effort.at(static_cast<std::size_t>(effort))) {
    const int count = static_cast<int>(part * *usual);
    if (count > 0 && std::ranges::count(counts, count) == 0) counts.push_back(count);
  }
  return counts;
}

}  // namespace streamsim
