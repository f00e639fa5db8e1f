#include "frontends/model/training/replica_sync.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace streamsim {

void ReplicaSync::add_chunk(const Submesh& submesh, const std::vector<Parameters>& units) {
  for (const Parameters& unit : units) stages_[submesh].all += unit;
}

std::vector<Need> ReplicaSync::gather(const Submesh& submesh, const Parameters& parameters, LaunchOrder launch_order,
                                      std::string prefix) {
  return assembler_.call_alone(
      submesh, "gather", {parameters.dense, parameters.routed, static_cast<int>(launch_order)}, std::move(prefix),
      [&](BlockBuilder& block) { return gather_weights_block(block, parameters, launch_order); });
}

void ReplicaSync::reduce(const Submesh& submesh, const Parameters& parameters, const Reduction& how) {
  std::vector<Need>& reductions = stages_[submesh].reductions;
  const Shape sizes{parameters.dense, parameters.routed, how.is_async ? 1 : 0, how.is_packed ? 1 : 0,
                    how.across_shards ? 1 : 0};
  std::ranges::copy(
      assembler_.call_alone(submesh, "reduce", sizes, fmt::format("bucket{}.", reductions.size()),
                            [&](BlockBuilder& block) { return reduce_gradients_block(block, parameters, how); }),
      std::back_inserter(reductions));
}

// FSDP gathers before every use, and prefetches one unit ahead. The other shardings gather once in a step: with
// prefetch, here, as fast as the link allows.
void ReplicaSync::with_weights(const MicroBatch& micro_batch, const std::vector<Parameters>& units, const Use& use,
                               const std::function<void(std::size_t)>& run) {
  const bool is_fsdp = step_.parallel.sharding == Sharding::fsdp;
  const bool gathers = is_fsdp || (use.is_first && rewrites_.prefetch);
  const std::size_t ahead = !is_fsdp ? units.size() : rewrites_.prefetch ? 1 : 0;
  std::vector<Call>& calls = assembler_.workload().calls;
  std::vector<std::vector<Need>> gathered;
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    while (gathers && gathered.size() < std::min(units.size(), unit + 1 + ahead))
      gathered.push_back(gather(micro_batch.submesh, units[gathered.size()],
                                is_fsdp ? LaunchOrder::waits : LaunchOrder::free,
                                fmt::format("{}{}{}.", micro_batch.label, use.prefix, gathered.size())));
    const std::size_t first = calls.size();
    run(unit);
    for (std::size_t call = first; gathers && call < calls.size(); ++call)
      if (calls[call].pass != Pass::update) std::ranges::copy(gathered[unit], std::back_inserter(calls[call].needs));
  }
}

void ReplicaSync::add_gradients(const Submesh& submesh, const Parameters& unit, bool ends_accumulation,
                                bool ends_chunk) {
  const bool has_buckets = rewrites_.gradient_buckets > Bytes{};
  const bool keeps_only_its_shard = step_.parallel.sharding >= Sharding::zero2;
  if (!keeps_only_its_shard && !(has_buckets && ends_accumulation)) return;
  Parameters& bucket = stages_[submesh].bucket;
  bucket += unit;
  if (!ends_chunk && bytes_of(bucket.total(), gradient_dtype(step_)) < rewrites_.gradient_buckets) return;
  // FSDP's prefetch is there to keep the link busy in the backward pass, so it never waits for a scatter.
  const bool is_async = has_buckets || (step_.parallel.sharding == Sharding::fsdp && rewrites_.prefetch);
  reduce(submesh, std::exchange(bucket, {}),
         {.is_async = is_async,
          .is_packed = has_buckets && step_.software.packs_gradients,
          .across_shards = ends_accumulation});
}

// DualPipe's mirrored stages have the same weights, and the two ends of any pipeline share a tied embedding.
void ReplicaSync::sum_across_stages() {
  const ParallelSpec& parallel = step_.parallel;
  const bool is_mirrored = parallel.pipeline == Pipeline::dualpipe;
  const int pairs = is_mirrored ? parallel.pp / 2 : step_.model.tied_embeddings && parallel.pp > 1 ? 1 : 0;
  auto near = stages_.begin();
  auto far = stages_.rbegin();
  for (int pair = 0; pair < pairs; ++pair, ++near, ++far) {
    const Parameters shared =
        is_mirrored ? near->second.all : Parameters{ceil_div(step_.model.vocab, parallel.tp) * step_.model.hidden};
    assembler_.call_alone(near->first, "twins", {}, fmt::format("twins{}.", pair),
                          [&](BlockBuilder& block) { return sum_with_twin_block(block, shared, far->first); });
    for (const Stage* stage : {&near->second, &far->second})
      std::ranges::copy(stage->reductions, std::back_inserter(assembler_.workload().calls.back().needs));
  }
}

void ReplicaSync::finish() {
  const Sharding sharding = step_.parallel.sharding;
  if (sharding < Sharding::zero2 && rewrites_.gradient_buckets == Bytes{})
    for (const auto& [submesh, stage] : stages_) reduce(submesh, stage.all, {});
  sum_across_stages();
  for (auto& [submesh, stage] : stages_) {
    const Parameters& all = stage.all;
    assembler_.call_alone(submesh, "optimizer", {}, "",
                          [&](BlockBuilder& block) { return optimizer_block(block, all); });
    assembler_.workload().calls.back().needs = stage.reductions;
    if (sharding != Sharding::fsdp && !rewrites_.prefetch) gather(submesh, all, LaunchOrder::holds, "");
    assembler_.call_host(submesh, {});
  }
}

}  // namespace streamsim
