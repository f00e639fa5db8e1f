#include <fmt/core.h>

#include <algorithm>

#include "config/presets.h"
#include "config/values.h"
#include "frontends/common/sections.h"
#include "frontends/model/spec/read_serving.h"

namespace streamsim {
namespace {

DraftSpec read_draft(const Node& node) {
  constexpr int deepest = 15;
  const Fields fields(node, keys::draft);
  DraftSpec draft{.depth = static_cast<int>(Count{.most = deepest}(fields.need("depth"))),
                  .acceptance = as_number(fields.need("acceptance"))};
  if (draft.acceptance < 0 || draft.acceptance > 1) refuse_value(fields.need("acceptance"), "a number from 0 to 1");
  fields.read("layers", draft.layers, Count{0, limits::layers});
  return draft;
}

double as_token_budget(const Node& node) {
  const std::optional<double> tokens = parse_number(node.text);
  if (!tokens || *tokens < 1 || *tokens > 1e18) refuse_value(node, "a count of tokens from 1 to 1e18, such as 15e12");
  return *tokens;
}

// A key that is written with its default value asks for nothing.
void refuse_outside_training(const Fields& fields, std::string_view key, bool is_asked) {
  if (is_asked) refuse(fields.need(key), fmt::format("'{}' needs 'phase: train'", key));
}

void refuse_in_training(const Fields& fields, std::string_view key, bool is_asked, std::string_view what) {
  if (is_asked) refuse(fields.need(key), fmt::format("'{}' cannot go with 'phase: train'", what));
}

void check_phase(const Fields& fields, const WorkloadSpec& workload) {
  if (workload.phase == Phase::train) {
    refuse_in_training(fields, "context", workload.context > 0, "context");
    refuse_in_training(fields, "draft", workload.draft.depth > 0, "draft");
    refuse_in_training(fields, "scope", workload.scope == Scope::layer, "scope: layer");
    return;
  }
  refuse_outside_training(fields, "recompute", workload.recompute != Recompute::none);
  refuse_outside_training(fields, "token_budget", workload.token_budget.has_value());
}

Fields workload_fields(const Fields& scenario) {
  const Node* node = scenario.find("workload");
  if (!node) refuse(scenario.node(), "a model needs a 'workload', such as {phase: prefill, batch: 1, tokens: 4096}");
  return {*node, keys::workload};
}

WorkloadSpec read_workload(const Fields& fields, const ModelSpec& model) {
  WorkloadSpec workload{.phase = one_of<Phase>(phase_names)(fields.need("phase"))};
  const bool serves = workload.phase == Phase::serve;
  if (const Node* stray = fields.find_any(serves ? keys::step : keys::serving))
    refuse(*stray, fmt::format("{} {} 'phase: serve'", quote(stray->key), serves ? "cannot go with" : "needs"));
  if (workload.phase != Phase::decode && !serves) fields.need("tokens");
  fields.read("batch", workload.batch, as_size);
  fields.read("tokens", workload.tokens, as_size);
  fields.read("context", workload.context, as_size_or_zero);
  fields.read("scope", workload.scope, one_of<Scope>(scope_names));
  fields.read("layer", workload.layer, Count{0, std::ssize(model.layers) - 1});
  fields.read("routing", workload.routing, read_routing);
  fields.read("micro_batch", workload.micro_batch, as_size);
  fields.read("draft", workload.draft, read_draft);
  fields.read("recompute", workload.recompute, one_of<Recompute>(recompute_names));
  fields.read("token_budget", workload.token_budget, as_token_budget);
  check_phase(fields, workload);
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

void read_training_layout(const Fields& fields, Phase phase, ParallelSpec& parallel) {
  fields.read("vpp", parallel.vpp, Count{.most = limits::layers});
  fields.read("pipeline", parallel.pipeline, one_of<Pipeline>(pipeline_names));
  fields.read("sharding", parallel.sharding, one_of<Sharding>(sharding_names));
  fields.read("shard_group", parallel.shard_group, as_device_count);
  const bool shards_in_part = parallel.shard_group.value_or(parallel.dp) != parallel.dp;
  if (phase != Phase::train) {
    refuse_outside_training(fields, "vpp", parallel.vpp > 1);
    refuse_outside_training(fields, "pipeline", parallel.pipeline != Pipeline::one_f_one_b);
    refuse_outside_training(fields, "sharding", parallel.sharding != Sharding::none);
    refuse_outside_training(fields, "shard_group", shards_in_part);
  }
  if (shards_in_part && parallel.sharding == Sharding::none)
    refuse(fields.need("shard_group"), "'shard_group' needs a 'sharding': zero1, zero2 or fsdp");
}

bool asks_for_training(const Fields& scenario) {
  const Node* workload = scenario.find("workload");
  const Node* phase = workload != nullptr ? workload->find("phase") : nullptr;
  return phase != nullptr && canonical(phase->text) == spelled(Phase::train, phase_names);
}

}  // namespace

ParallelSpec read_parallel(const Node& node, Phase phase, std::optional<int> devices) {
  const Fields fields(node, keys::parallel);
  ParallelSpec parallel;
  fields.read("tp", parallel.tp, as_device_count);
  fields.read("cp", parallel.cp, as_device_count);
  fields.read("pp", parallel.pp, as_device_count);
  fields.read("sequence_parallel", parallel.sequence_parallel, as_flag);
  fields.read("cp_exchange", parallel.cp_exchange, one_of<CpExchange>(exchange_names));
  const int fewest_layers = phase == Phase::train ? 0 : 1;  // the embedding or the loss may have a chunk to itself
  fields.read("stage_layers", parallel.stage_layers, list_of<int>(Count{fewest_layers, limits::layers}));
  read_regroupings(fields, parallel);
  parallel.dp = read_replicas(fields, parallel, devices);
  read_training_layout(fields, phase, parallel);
  return parallel;
}

ModelStep read_model_step(const Fields& scenario, std::optional<int> devices) {
  // Training takes no format from the checkpoint.
  const bool trains = asks_for_training(scenario);
  const Node training_precision = scenario.node().derived(Node::Kind::scalar, "bf16");
  const Node* precision = scenario.find("precision");
  if (trains && !precision) precision = &training_precision;

  ModelStep step{.model = read_model(scenario.need("model"), precision)};
  const Fields workload = workload_fields(scenario);
  step.workload = read_workload(workload, step.model);
  const Node* parallel = scenario.find("parallel");
  step.parallel =
      read_parallel(parallel ? *parallel : Node{}, step.workload.phase, devices_of_a_replica(workload, devices));
  if (trains) {
    step.precision = read_training_precision(*precision);
    static const Software usual = load_software("megatron");  // parsed once, and not at every point of a sweep
    step.software = usual;
  } else {
    if (step.workload.micro_batch && step.parallel.pp == 1)
      refuse(workload.need("micro_batch"), "'micro_batch' needs a pipeline; give parallel.pp above 1");
    step.precision = precision ? read_precision(*precision, step.model) : step.model.precision;
    static const Software usual = load_software("trtllm");
    step.software = usual;
  }
  if (const Node* software = scenario.find("software")) step.software = read_software(*software, step.software);
  scenario.read("fusion", step.software.fusion, one_of<Fusion>(fusion_names));
  if (step.workload.phase == Phase::serve) step.serving = read_serving(scenario, workload, step, devices);
  return step;
}

}  // namespace streamsim
