#include <fmt/core.h>

#include <array>

#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

constexpr auto phase_choices = std::to_array<std::string_view>({"prefill", "decode"});
constexpr auto scope_choices = std::to_array<std::string_view>({"model", "layer"});

WorkloadSpec read_workload(const Node& node, const ModelSpec& model) {
  const Fields fields(node, "phase batch tokens context scope layer",
                      "routing micro_batch recompute requests replicas max_batch max_batch_tokens memory_fraction "
                      "prefix_cache pools");
  WorkloadSpec workload{.phase = one_of<Phase>(phase_choices, "train serve")(fields.need("phase"))};
  if (workload.phase == Phase::prefill) fields.need("tokens");
  fields.read("batch", workload.batch, as_size);
  fields.read("tokens", workload.tokens, as_size);
  fields.read("context", workload.context, as_size_or_zero);
  fields.read("scope", workload.scope, one_of<Scope>(scope_choices));
  fields.read("layer", workload.layer, Count{0, std::ssize(model.layers) - 1});
  if (workload.layer && workload.scope != Scope::layer) refuse(fields.need("layer"), "'layer' needs 'scope: layer'");
  return workload;
}

ParallelSpec read_parallel(const Node& node, std::optional<int> devices) {
  const Fields fields(node, "tp dp",
                      "cp pp ep moe_tp mlp_tp lm_head_tp vpp stage_layers pipeline cp_exchange sequence_parallel "
                      "sharding shard_group");
  ParallelSpec parallel;
  fields.read("tp", parallel.tp, as_device_count);
  if (devices && *devices % parallel.tp != 0)
    refuse(fields.need("tp"),
           fmt::format("cluster.devices is {}, which is not a multiple of tp {}", *devices, parallel.tp));
  if (devices) parallel.dp = *devices / parallel.tp;
  fields.read("dp", parallel.dp, as_device_count);
  const std::int64_t product = checked_product(parallel.tp, parallel.dp);
  if (devices && product != *devices)
    refuse(fields.need("dp"),
           fmt::format("tp {} times dp {} is {} devices, but cluster.devices is {}; leave out one of "
                       "dp and cluster.devices",
                       parallel.tp, parallel.dp, product, *devices));
  if (product > limits::devices)
    refuse(node, fmt::format("tp times dp is {} devices, which passes the limit of {}", with_commas(product),
                             with_commas(limits::devices)));
  return parallel;
}

DType read_precision(const Node& node) {
  constexpr auto names = std::span(dtype_names).first<3>();
  if (node.is_map()) refuse_unsupported(node.where(), "precision: {weights, activations, kv_cache}");
  return one_of<DType>(names, "fp8 int8 fp4 int4")(node);
}

}  // namespace

ModelStep read_model_step(const Fields& scenario, std::optional<int> devices) {
  ModelStep step{.model = read_model(scenario.need("model"))};
  const Node* workload = scenario.find("workload");
  if (!workload)
    refuse(scenario.node(), "a model needs a 'workload', such as {phase: prefill, batch: 1, tokens: 4096}");
  step.workload = read_workload(*workload, step.model);
  const Node* parallel = scenario.find("parallel");
  step.parallel = parallel ? read_parallel(*parallel, devices) : read_parallel({}, devices);
  scenario.read("precision", step.precision, read_precision);
  return step;
}

}  // namespace streamsim
