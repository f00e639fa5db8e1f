#include "frontends/model/spec/read_model_step.h"

#include <fmt/core.h>

#include <algorithm>

#include <set>
#include <tuple>
#include "config/key_forms.h"
#include "frontends/common/read_sizes.h"
#include "frontends/model/spec/read_model.h"

namespace streamsim {
namespace {

double as_chance(const Node& node) {
  const double chance = as_number(node);
  if (chance < 0 || chance > 1) refuse_value(node, "a number from 0 to 1");
  return chance;
}

double as_token_budget(const Node& node) {
  const std::optional<double> tokens = parse_number(node.text);
  if (!tokens || *tokens < 1 || *tokens > 1e18) refuse_value(node, "a count of tokens from 1 to 1e18, such as 15e12");
  return *tokens;
}

constexpr auto recompute_words =
    std::apply([](auto... parts) { return keys::adding(recompute_names, parts...); }, layer_part_names);

// One of the modes, or some parts.
void read_recompute(const Node& node, WorkloadSpec& workload) {
  std::set<LayerPart> parts;
  for (const Node& item : as_items(node)) {
    const std::size_t word = as_choice(item, recompute_words);
    if (word >= recompute_names.size())
      parts.insert(static_cast<LayerPart>(word - recompute_names.size()));
    else if (as_items(node).size() > 1)
      refuse(item, fmt::format("{} stands alone in 'recompute'; a list is of {}", quote(item.text),
                               join({layer_part_names.begin(), layer_part_names.end()})));
    else
      workload.recompute = static_cast<Recompute>(word);
  }
  workload.recomputed_parts.assign(parts.begin(), parts.end());
  if (!parts.empty()) workload.recompute = Recompute::parts;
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
  WorkloadSpec workload;
  fields.fill(workload, "phase");
  const bool serves = workload.phase == Phase::serve;
  if (const Node* stray = fields.find_any(serves ? keys::step : keys::serving))
    refuse(*stray, fmt::format("{} {} 'phase: serve'", quote(stray->key), serves ? "cannot go with" : "needs"));
  if (workload.phase != Phase::decode && !serves) fields.need("tokens");
  fields.fill(workload, "batch tokens context scope");
  if (const Node* recompute = fields.find("recompute")) read_recompute(*recompute, workload);
  fields.read("layer", workload.layer, Count{0, std::ssize(model.layers) - 1});
  fields.fill(workload);
  check_phase(fields, workload);
  if (workload.layer && workload.scope != Scope::layer) refuse(fields.need("layer"), "'layer' needs 'scope: layer'");
  if (workload.draft.depth > 0 && !serves &&
      (workload.phase != Phase::decode || workload.scope != Scope::model || workload.tokens != 1))
    refuse(fields.need("draft"), "'draft' needs 'phase: serve', or 'phase: decode' of a whole model with 'tokens: 1'");
  return workload;
}

void read_regroupings(const Fields& fields, ParallelSpec& parallel) {
  parallel.mlp_tp = parallel.lm_head_tp = parallel.tp;
  fields.fill(parallel, "mlp_tp lm_head_tp ep");
  parallel.moe_tp = std::max(1, parallel.tp / parallel.ep);
  fields.fill(parallel, "moe_tp");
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

RankOrder read_rank_order(const Node& node) {
  constexpr std::string_view rule = "it lists tp, cp, dp and pp once each, innermost first";
  if (!node.is_list()) refuse_value(node, "a list such as [tp, cp, dp, pp]");
  std::vector<Dimension> named;
  for (const Node& item : node.children) {
    if (item.is_scalar() && has_word("ep moe_tp mlp_tp lm_head_tp", canonical(item.text)))
      refuse(item, fmt::format("'order' cannot place {}, whose groups are made of a stage's tp, cp and dp ranks; {}",
                               quote(item.text), rule));
    const auto dimension = static_cast<Dimension>(as_choice(item, dimension_names));
    if (std::ranges::count(named, dimension) > 0)
      refuse(item, fmt::format("'order' names {} twice; {}", quote(item.text), rule));
    named.push_back(dimension);
  }
  for (const Dimension dimension : usual_order)
    if (std::ranges::count(named, dimension) == 0)
      refuse(node, fmt::format("'order' leaves out '{}'; {}", spelled(dimension, dimension_names), rule));
  return {named[0], named[1], named[2], named[3]};
}

void check_training_layout(const Fields& fields, Phase phase, const ParallelSpec& parallel) {
  const bool shards_in_part = parallel.shard_group.value_or(parallel.dp) != parallel.dp;
  if (phase != Phase::train) {
    refuse_outside_training(fields, "vpp", parallel.vpp > 1);
    refuse_outside_training(fields, "pipeline", parallel.pipeline != Pipeline::one_f_one_b);
    refuse_outside_training(fields, "sharding", parallel.sharding != Sharding::none);
    refuse_outside_training(fields, "shard_group", shards_in_part);
  }
  refuse_in_training(fields, "redundant_experts", phase == Phase::train && parallel.redundant_experts > 0,
                     "redundant_experts");
  if (shards_in_part && parallel.sharding == Sharding::none)
    refuse(fields.need("shard_group"), "'shard_group' needs a 'sharding': zero1, zero2 or fsdp");
}

bool asks_for_training(const Fields& scenario) {
  const Node* workload = scenario.find("workload");
  const Node* phase = workload != nullptr ? workload->find("phase") : nullptr;
  return phase != nullptr && canonical(phase->text) == spelled(Phase::train, phase_names);
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key model_scenario_keys[] = {
  {"model", either(preset, model), custom,
   "A [transformer](scenarios.md#model). The path may be of a Hugging Face `config.json`",
   "Required without `graph`, `dataflow`, `replay` or `chakra`"},
  {"workload", map(workload), custom,
   "The [step](scenarios.md#workload) that the model takes, or the requests that it serves", "Required with `model`"},
  {"parallel", map(parallel), custom,
   "The model's [layout](scenarios.md#parallel) on the devices", "Copies on all devices"},
  {"precision", either(format, precision), custom,
   "[Formats](scenarios.md#precision) of the model's weights, activations and cache",
   "The checkpoint's; `bf16` in training"},
  {"software", either(preset, software), custom,
   "The [stack](scenarios.md#software) that runs the model or the graph", "`trtllm`; `megatron` in training; none for a graph"}};
constexpr Section model_scenario{"model_scenario", model_scenario_keys};

constexpr Key workload_keys[] = {
  {"phase", choice(phase_names), into<&WorkloadSpec::phase>,
   "`train` is a whole optimiser step. `serve` has [keys of its own](serving.md#keys)", required},
  {"routing", routing, into<&WorkloadSpec::routing, read_routing>,
   "How tokens [spread over experts](estimators/experts.md#routing)"},
  {"draft", map(draft), into<&WorkloadSpec::draft>,
   "Speculative decoding or MTP. Needs `serve`, or a decode of a whole model with `tokens: 1`", "No drafts"}};
constexpr Section workload{"workload", workload_keys, {&step, &serving}};

constexpr Key step_keys[] = {
  {"batch", count, into<&WorkloadSpec::batch>, "Sequences in the whole cluster"},
  {"tokens", count, into<&WorkloadSpec::tokens>, "New tokens in each sequence", "1 in decode; else required"},
  {"context", count, into<&WorkloadSpec::context, as_size_or_zero>, "Tokens of each sequence that are cached already"},
  {"scope", choice(scope_names), into<&WorkloadSpec::scope>, "The whole model, or one layer alone"},
  {"layer", count, custom, "Its index from 0, with `scope: layer`", "The first of the commonest kind"},
  {"micro_batch", count, into<&WorkloadSpec::micro_batch>,
   "Sequences that go through a pipeline together. In inference it needs `pp` above 1",
   "A replica's batch over `pp` in prefill; all of it in decode; 1 in training"},
  {"recompute", list(choice(recompute_words)), custom,
   "What the backward pass [runs again](training.md#recomputation) in place of keeping it. The first three stand alone", "`none`"},
  {"token_budget", number, into<&WorkloadSpec::token_budget, as_token_budget>,
   "Tokens of a whole training run, such as `15e12`. The report gives its days and price"}};
constexpr Section step{"step", step_keys};

constexpr Key draft_keys[] = {
  {"depth", count, into<&DraftSpec::depth, Count{.most = 15}>, "Tokens drafted in each step, from 1 to 15", required},
  {"acceptance", number, into<&DraftSpec::acceptance, as_chance>,
   "Chance that a drafted token is accepted, given those before it", required},
  {"layers", count, into<&DraftSpec::layers, Count{0, limits::layers}>,
   "Layers of the draft head, each like the model's last; 0 makes drafting free"}};
constexpr Section draft{"draft", draft_keys};

constexpr Key parallel_keys[] = {
  {"tp", count, into<&ParallelSpec::tp, as_device_count>, "Tensor-parallel ranks"},
  {"cp", count, into<&ParallelSpec::cp, as_device_count>, "Context-parallel ranks, which share each sequence"},
  {"dp", count, custom,
   "Data-parallel copies", "What fills `cluster.devices`; else enough for `ep`, `moe_tp`, `mlp_tp` and `lm_head_tp`"},
  {"pp", count, into<&ParallelSpec::pp, as_device_count>, "Pipeline stages"},
  {"ep", count, into<&ParallelSpec::ep, as_device_count>,
   "Ranks over which the experts are spread", "`tp` / `moe_tp`, at least 1"},
  {"moe_tp", count, into<&ParallelSpec::moe_tp, as_device_count>,
   "Ranks that share each expert", "`tp` / `ep`, at least 1; `tp` where neither is given"},
  {"redundant_experts", count, into<&ParallelSpec::redundant_experts, Count{0, limits::experts}>,
   "In inference, further copies of each layer's busiest experts (EPLB). `ep` then divides the experts with these"},
  {"mlp_tp", count, into<&ParallelSpec::mlp_tp, as_device_count>, "Ranks that share a dense MLP", "`tp`"},
  {"lm_head_tp", count, into<&ParallelSpec::lm_head_tp, as_device_count>, "Ranks that share the head", "`tp`"},
  {"sequence_parallel", flag, into<&ParallelSpec::sequence_parallel>,
   "Between blocks, the `tp` ranks share the tokens"},
  {"cp_exchange", choice(exchange_names), into<&ParallelSpec::cp_exchange>,
   "How the `cp` ranks [trade keys](models.md#layouts)"},
  {"stage_layers", list(count), custom,
   "Layers in each stage, or in each chunk with `vpp`. In training one may be 0", "An even split"},
  {"vpp", count, into<&ParallelSpec::vpp, Count{.most = limits::layers}>,
   "Chunks in each stage, which are interleaved"},
  {"pipeline", choice(pipeline_names), into<&ParallelSpec::pipeline>, "The [order of passes](training.md#pipelines)"},
  {"sharding", choice(sharding_names), into<&ParallelSpec::sharding>,
   "What the replicas [share out](training.md#replicas): nothing, the optimiser's state, the gradients too, the "
   "weights too"},
  {"shard_group", count, into<&ParallelSpec::shard_group, as_device_count>,
   "Replicas that share one copy; needs a `sharding`", "`dp`"},
  {"order", list(choice(dimension_names)), custom,
   "How the ranks are [numbered](models.md#the-order-of-ranks): all four, innermost first", "`[tp, cp, dp, pp]`"}};
constexpr Section parallel{"parallel", parallel_keys};

}  // namespace keys
// clang-format on

ParallelSpec read_parallel(const Node& node, Phase phase, std::optional<int> devices) {
  const Fields fields(node, keys::parallel);
  ParallelSpec parallel;
  fields.fill(parallel, "tp cp pp sequence_parallel cp_exchange");
  const int fewest_layers = phase == Phase::train ? 0 : 1;  // the embedding or the loss may have a chunk to itself
  fields.read("stage_layers", parallel.stage_layers, list_of<int>(Count{fewest_layers, limits::layers}));
  fields.read("order", parallel.order, read_rank_order);
  read_regroupings(fields, parallel);
  parallel.dp = read_replicas(fields, parallel, devices);
  fields.fill(parallel);
  check_training_layout(fields, phase, parallel);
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
    step.model = with_formats(std::move(step.model), step.precision);
    static const Software usual = load_software("trtllm");
    step.software = usual;
  }
  if (const Node* software = scenario.find("software")) step.software = read_software(*software, step.software);
  scenario.read("fusion", step.software.fusion, one_of<Fusion>(fusion_names));
  if (step.workload.phase == Phase::serve) step.serving = read_serving(scenario, workload, step, devices);
  return step;
}

}  // namespace streamsim
