#include "frontends/model/summary/model_flops.h"

#include <algorithm>

#include "cost/work.h"
#include "frontends/model/assembler.h"
#include "frontends/model/model_facts.h"
#include "frontends/model/transformer.h"

namespace streamsim {
namespace {

Workload one_sequence_on_one_device(ModelStep step, const Cluster& cluster) {
  step.parallel = {};
  step.workload.batch = 1;
  step.workload.routing = {Routing::balanced};
  if (step.workload.phase != Phase::train) return transformer_workload(step, cluster, {});
  Assembler assembler(step, cluster.device, {});
  MicroBatch micro_batch{.batch = {{1, step.workload.tokens, step.workload.tokens}}};
  assembler.call(micro_batch, {embedding_block});
  for (const LayerBlock& layer_block : blocks_of_layers(step, 0, static_cast<int>(step.model.layers.size())))
    assembler.call(micro_batch, layer_block);
  assembler.call(micro_batch, {loss_block});
  return std::move(assembler.workload());
}

}  // namespace

ModelFlops model_flops(const ModelStep& step, const Cluster& cluster) {
  ModelStep shortened = step;
  const std::vector<std::int64_t> counts = keep_distinct_layers(shortened.model);
  const Workload workload = one_sequence_on_one_device(std::move(shortened), cluster);
  std::vector<double> runs(workload.blocks.size());
  for (const Call& call : workload.calls)
    runs[call.block] += static_cast<double>(step.workload.batch * stands_for(call.repeat, counts));
  Work work;
  for (std::size_t block = 0; block < runs.size(); ++block) {
    for (const Operator& op : workload.blocks[block].operators) {
      const double passes = step.workload.phase == Phase::train && !op.tags.has(Tag::indexer) ? 3 : 1;
      work += Work{.mma_ops = work_of(op, 1).value_or(Work{}).mma_ops}.scaled(passes * op.passes * runs[block]);
    }
  }
  const Precision& precision = step.precision;
  const OpRate usual = cluster.device.matrix_peak(precision.experts_only ? precision.base() : precision.activations);
  ModelFlops flops{work.total_mma_ops()};
  for (const DType dtype : all_dtypes)
    if (work.mma_ops[dtype] > 0)
      flops.seconds += work.mma_ops[dtype] / std::max(usual, cluster.device.matrix_peak(dtype)).per_second;
  return flops;
}

}  // namespace streamsim
