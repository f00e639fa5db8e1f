#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

constexpr auto phase_choices = std::to_array<std::string_view>({"prefill", "decode"});
constexpr auto scope_choices = std::to_array<std::string_view>({"model", "layer"});
constexpr auto exchange_choices = std::to_array<std::string_view>({"ring", "all_to_all"});

DraftSpec read_draft(const Node& node) {
  constexpr int deepest = 15;
  const Fields fields(node, "depth acceptance layers");
  DraftSpec draft{.depth = static_cast<int>(Count{.most = deepest}(fields.need("depth"))),
                  .acceptance = as_number(fields.need("acceptance"))};
  if (draft.acceptance < 0 || draft.acceptance > 1) refuse_value(fields.need("acceptance"), "a number from 0 to 1");
  fields.read("layers", draft.layers, Count{0, limits::layers});
  return draft;
}

WorkloadSpec read_workload(const Node& node, const ModelSpec& model) {
  const Fields fields(node, "phase batch tokens context scope layer routing micro_batch draft",
                      "recompute requests replicas max_batch max_batch_tokens memory_fraction prefix_cache pools");
  WorkloadSpec workload{.phase = one_of<Phase>(phase_choices, "train serve")(fields.need("phase"))};
  if (workload.phase == Phase::prefill) fields.need("tokens");
  fields.read("batch", workload.batch, as_size);
  fields.read("tokens", workload.tokens, as_size);
  fields.read("context", workload.context, as_size_or_zero);
  fields.read("scope", workload.scope, one_of<Scope>(scope_choices));
  fields.read("layer", workload.layer, Count{0, std::ssize(model.layers) - 1});
  fields.read("routing", workload.routing, read_routing);
  fields.read("micro_batch", workload.micro_batch, as_size);
  fields.read("draft", workload.draft, read_draft);
  if (workload.layer && workload.scope != Scope::layer) refuse(fields.need("layer"), "'layer' needs 'scope: layer'");
  if (workload.draft.depth > 0 &&
      (workload.phase != Phase::decode || workload.scope != Scope::model || workload.tokens != 1))
    refuse(fields.need("draft"), "'draft' needs 'phase: decode' of a whole model, with 'tokens: 1'");
  return workload;
}

void read_regroupings(const Fields& fields, ParallelSpec& parallel) {
  parallel.mlp_tp = parallel.lm_head_tp = parallel.tp;
  fields.read("mlp_tp", parallel.mlp_tp, as_device_count);
  fields.read("lm_head_tp", parallel.lm_head_tp, as_device_count);
  fields.read("ep", parallel.ep, as_device_count);
  parallel.moe_tp = std::max(1, parallel.tp / parallel.ep);
  fields.read("moe_tp", parallel.moe_tp, as_device_count);
  if (!fields.find("ep")) parallel.ep = std::max(1, parallel.tp / parallel.moe_tp);
}

// Enough for the widest regrouping. Whether each divides the stage is checked with the rest of the layout.
std::int64_t replicas_needed(const ParallelSpec& parallel) {
  const auto widest =
      std::max<std::int64_t>({std::int64_t{parallel.ep} * parallel.moe_tp, parallel.mlp_tp, parallel.lm_head_tp});
  return ceil_div(widest, std::int64_t{parallel.tp} * parallel.cp);
}

std::string describe_replica(const ParallelSpec& parallel) {
  std::string text = fmt::format("tp {}", parallel.tp);
  if (parallel.cp > 1) text += fmt::format(" times cp {}", parallel.cp);
  if (parallel.pp > 1) text += fmt::format(" times pp {}", parallel.pp);
  return text;
}

int read_replicas(const Fields& fields, const ParallelSpec& parallel, std::optional<int> devices) {
  const std::int64_t replica = std::int64_t{parallel.tp} * parallel.cp * parallel.pp;
  if (devices && *devices % replica != 0)
    refuse(*fields.find_any("tp cp pp"),
           fmt::format("cluster.devices is {}, which is not a multiple of {}; {} devices would do", *devices,
                       describe_replica(parallel), ceil_div(*devices, replica) * replica));
  std::int64_t dp = devices ? *devices / replica : replicas_needed(parallel);
  fields.read("dp", dp, as_device_count);
  if (dp > limits::devices / replica)
    refuse(fields.node(), fmt::format("{} times dp {} passes the limit of {} devices", describe_replica(parallel), dp,
                                      with_commas(limits::devices)));
  if (devices && replica * dp != *devices)
    refuse(fields.need("dp"), fmt::format("{} times dp {} is {} devices, but cluster.devices is {}; leave out one of "
                                          "dp and cluster.devices",
                                          describe_replica(parallel), dp, replica * dp, *devices));
  return static_cast<int>(dp);
}

ParallelSpec read_parallel(const Node& node, std::optional<int> devices) {
  const Fields fields(node, "tp cp dp pp ep moe_tp mlp_tp lm_head_tp sequence_parallel cp_exchange stage_layers",
                      "vpp pipeline sharding shard_group");
  ParallelSpec parallel;
  fields.read("tp", parallel.tp, as_device_count);
  fields.read("cp", parallel.cp, as_device_count);
  fields.read("pp", parallel.pp, as_device_count);
  fields.read("sequence_parallel", parallel.sequence_parallel, as_flag);
  fields.read("cp_exchange", parallel.cp_exchange, one_of<CpExchange>(exchange_choices));
  fields.read("stage_layers", parallel.stage_layers, list_of<int>(Count{.most = limits::layers}));
  read_regroupings(fields, parallel);
  parallel.dp = read_replicas(fields, parallel, devices);
  return parallel;
}

}  // namespace

ModelStep read_model_step(const Fields& scenario, std::optional<int> devices) {
  const Node* precision = scenario.find("precision");
  ModelStep step{.model = read_model(scenario.need("model"), precision)};
  const Node* workload = scenario.find("workload");
  if (!workload)
    refuse(scenario.node(), "a model needs a 'workload', such as {phase: prefill, batch: 1, tokens: 4096}");
  step.workload = read_workload(*workload, step.model);
  const Node* parallel = scenario.find("parallel");
  step.parallel = parallel ? read_parallel(*parallel, devices) : read_parallel({}, devices);
  if (step.workload.micro_batch && step.parallel.pp == 1)
    refuse(*workload->find("micro_batch"), "'micro_batch' needs a pipeline; give parallel.pp above 1");
  step.precision = precision ? read_precision(*precision, step.model) : step.model.precision;
  return step;
}

}  // namespace streamsim
