#include "study/plan/layouts.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "core/text.h"
#include "frontends/model/parallel/shards.h"
#include "frontends/model/spec/model_step.h"
#include "frontends/model/training/data_parallel.h"

namespace streamsim {
namespace {

using Degrees = std::vector<int>;

Degrees powers_of_two(std::int64_t most) {
  Degrees powers{1};
  while (powers.back() * std::int64_t{2} <= most) powers.push_back(powers.back() * 2);
  return powers;
}

Degrees divisors(std::int64_t count, int most) {
  Degrees found;
  for (int divisor = 1; divisor <= most; ++divisor)
    if (count % divisor == 0) found.push_back(divisor);
  return found;
}

// A layout that grows by one key at a time.
struct Draft {
  Combination settings;
  int tp = 1;
  int cp = 1;
  int pp = 1;
  int dp = 1;
  int ep = 1;

  std::int64_t replica() const { return std::int64_t{tp} * cp * pp; }
};

class Drafts {
 public:
  Drafts(const Document& document, std::string section) : document_(document), section_(std::move(section)) {}

  void branch(const std::string& name, int Draft::* degree, const std::function<Degrees(const Draft&)>& choices) {
    const Node* pinned = document_.find(section_ + "." + name);
    std::vector<Draft> grown;
    for (const Draft& draft : all) {
      for (const int value : pinned ? Degrees{static_cast<int>(as_device_count(*pinned))} : choices(draft)) {
        Draft& next = grown.emplace_back(draft);
        next.*degree = value;
        // Left out, ep would follow tp.
        if (!pinned && (value > 1 || name == "tp" || (name == "ep" && next.tp > 1)))
          next.settings.push_back(setting_of(section_ + "." + name, value));
      }
    }
    all = std::move(grown);
  }

  std::vector<Combination> settings() const {
    std::vector<Combination> found(all.size());
    std::ranges::transform(all, found.begin(), &Draft::settings);
    return found;
  }

  std::vector<Draft> all{1};

 private:
  const Document& document_;
  std::string section_;
};

const ModelSpec& model_of(const Scenario& scenario) { return model_step(scenario).model; }

// Tensor parallelism stays inside a node, or inside 8 devices where nodes are smaller.
Degrees tensor_degrees(const Scenario& outline) {
  int node = 8;
  for (const Tier& tier : outline.cluster.device.tiers) node = std::max(node, tier.devices);
  std::int64_t heads = 0;
  for (const Layer& layer : model_of(outline).kinds) heads = std::gcd(heads, layer.heads);
  return heads > 0 ? divisors(heads, std::min(node, 16)) : powers_of_two(8);
}

// Pipeline stages add latency to every token, so a server gets them only where the weights crowd its `tp` devices: from
// the fewest that hold the weights, until there is room for a cache.
Degrees stage_counts(const Scenario& outline, const ModelFacts& facts, int tp) {
  constexpr double crowded = 0.6;
  constexpr int most_tried = 3;
  ModelStep step = model_step(outline);
  step.parallel = {.tp = tp, .moe_tp = tp, .mlp_tp = tp};
  const double filled = share(least_state(step, facts), outline.cluster.device.capacity);
  Degrees counts{1};
  for (int stages = 2; stages <= std::ssize(step.model.layers) && filled / (stages - 1) > crowded; ++stages)
    if (filled < stages && std::ssize(counts) <= most_tried) counts.push_back(stages);
  return counts;
}

}  // namespace

Scenario outline_of(const Document& document) {
  try {
    return document.scenario();
  } catch (const InputError&) {
    // A pinned degree may make sense only beside those that the plan adds.
    if (document.find("workload.micro_batch") && !document.find("cluster.devices"))
      return document.without("parallel").with({"parallel.pp=2"}).scenario();
    return document.without("parallel").scenario();
  }
}

std::vector<Combination> step_layouts(const Document& document, const Scenario& outline, int devices, bool only_even) {
  constexpr int shortest_piece = 2048;  // of a sequence under cp
  const auto& step = model_step(outline);
  const bool trains = is_training(outline);
  const auto layers = static_cast<int>(step.model.layers.size());
  const std::int64_t length = step.workload.tokens + step.workload.context;
  Drafts drafts(document, "parallel");
  drafts.branch("tp", &Draft::tp, [&](const Draft&) { return tensor_degrees(outline); });
  drafts.branch("cp", &Draft::cp, [&](const Draft&) {
    return powers_of_two(std::min(length / (trains ? shortest_piece : 8 * shortest_piece), std::int64_t{64}));
  });
  drafts.branch("pp", &Draft::pp, [&](const Draft&) { return divisors(devices, std::min(layers, trains ? 64 : 8)); });
  std::erase_if(drafts.all, [&](const Draft& draft) { return devices % draft.replica() != 0; });
  drafts.branch("dp", &Draft::dp,
                [&](const Draft& draft) { return Degrees{static_cast<int>(devices / draft.replica())}; });
  std::erase_if(drafts.all, [&](const Draft& draft) { return draft.replica() * draft.dp != devices; });
  if (trains && only_even)
    std::erase_if(drafts.all, [&](const Draft& draft) { return step.workload.batch % draft.dp != 0; });
  if (!trains && !step.model.has(FeedForward::experts) && !document.find("parallel.dp") &&
      !document.find("cluster.devices"))
    std::erase_if(drafts.all, [&](const Draft& draft) { return draft.dp > step.workload.batch; });
  if (step.model.has(FeedForward::experts))
    drafts.branch("ep", &Draft::ep, [&](const Draft& draft) {
      const auto widest = static_cast<int>(std::gcd<std::int64_t>(devices / draft.pp, step.model.expert_count()));
      std::set<int> degrees{std::gcd(draft.tp, widest), widest};
      degrees.insert(trains ? std::gcd(8, widest) : 1);
      if (trains) degrees.insert(std::gcd(32, widest));
      return Degrees(degrees.begin(), degrees.end());
    });
  if (trains && !document.find("parallel.sequence_parallel"))
    for (Draft& draft : drafts.all)
      if (draft.tp > 1) draft.settings.push_back(setting_of("parallel.sequence_parallel", "true"));
  return drafts.settings();
}

DeviceCounts device_counts(const Document& document, const PlanSpec& spec) {
  if (const Node* devices = document.find("cluster.devices"))
    return {.round = {static_cast<int>(as_device_count(*devices))}};
  std::int64_t unit = 1;
  for (const std::string key : {"tp", "cp", "pp", "dp"})
    if (const Node* degree = document.find("parallel." + key))
      unit = std::min<std::int64_t>(unit * as_device_count(*degree), limits::devices);
  std::set<int> counts{static_cast<int>(unit)};
  for (const int odd : {1, 3, 5, 7})
    for (std::int64_t count = unit * odd; count <= spec.max_devices; count *= 2) counts.insert(static_cast<int>(count));
  if (spec.minimize == Objective::step_time) counts.insert(spec.max_devices);
  DeviceCounts found{.round = {counts.begin(), counts.end()}};
  for (std::int64_t count = unit; count <= spec.max_devices; count += unit)
    if (!counts.contains(static_cast<int>(count))) found.between.push_back(static_cast<int>(count));
  return found;
}

std::vector<Combination> replica_layouts(const Document& document, const Scenario& outline,
                                         const std::string& section) {
  const auto& step = model_step(outline);
  const Degrees widths = tensor_degrees(outline);
  const ModelFacts facts = facts_of(step.model);
  Drafts drafts(document, section);
  drafts.branch("tp", &Draft::tp, [&](const Draft&) { return Degrees(widths); });
  drafts.branch("pp", &Draft::pp, [&](const Draft& draft) {
    // Experts have a better way than stages to spread over more devices, until they outgrow a node.
    const bool is_widest = draft.tp == widths.back() || document.find(section + ".tp") != nullptr;
    return is_widest || !step.model.has(FeedForward::experts) ? stage_counts(outline, facts, draft.tp) : Degrees{1};
  });
  if (step.model.has(FeedForward::experts))
    drafts.branch("ep", &Draft::ep, [&](const Draft& draft) {
      if (draft.tp > 1) return Degrees{1, draft.tp};
      Degrees groups{1};  // each rank attends to its own requests, and they share out the experts
      for (const int ranks : {2, 4, 8, 16, 32, 64})
        if (step.model.expert_count() % ranks == 0) groups.push_back(ranks);
      return groups;
    });
  // Pinned devices are shared out among as many replicas as they hold.
  if (const Node* pinned = document.find("cluster.devices");
      pinned != nullptr && section == "parallel" && !document.find("workload.replicas")) {
    drafts.branch("dp", &Draft::dp, [](const Draft&) { return Degrees{1}; });
    const auto size = [](const Draft& draft) { return std::max<std::int64_t>(draft.replica() * draft.dp, draft.ep); };
    const std::int64_t devices = as_device_count(*pinned);
    std::erase_if(drafts.all, [&](const Draft& draft) { return devices % size(draft) != 0; });
    for (Draft& draft : drafts.all) draft.settings.push_back(setting_of("workload.replicas", devices / size(draft)));
  }
  return drafts.settings();
}

ModelStep TrainingVariant::applied_to(ModelStep step) const {
  step.workload.micro_batch = micro_batch;
  if (recompute == Recompute::parts && step.workload.recomputed_parts.empty())
    step.workload.recomputed_parts = {LayerPart::norms, LayerPart::activations};
  step.workload.recompute = recompute;
  step.parallel.sharding = sharding;
  step.parallel.pipeline = pipeline;
  step.parallel.vpp = vpp;
  return step;
}

Combination TrainingVariant::settings(const ModelStep& written) const {
  Combination changed;
  if (vpp != written.parallel.vpp) changed.push_back(setting_of("parallel.vpp", vpp));
  if (pipeline != written.parallel.pipeline)
    changed.push_back(setting_of("parallel.pipeline", spelled(pipeline, pipeline_names)));
  if (sharding != written.parallel.sharding)
    changed.push_back(setting_of("parallel.sharding", spelled(sharding, sharding_names)));
  if (micro_batch != written.workload.micro_batch.value_or(1))
    changed.push_back(setting_of("workload.micro_batch", micro_batch));
  if (recompute != written.workload.recompute)
    changed.push_back(recompute == Recompute::parts
                          ? Setting{"workload.recompute", parse_yaml(make_source("<plan>", "[norms, activations]"))}
                          : setting_of("workload.recompute", spelled(recompute, recompute_names)));
  return changed;
}

std::vector<TrainingVariant> training_variants_of(const Document& document, const ModelStep& step) {
  constexpr int most_tokens = 16'384;  // of a micro-batch on one rank, beyond which kernels gain nothing
  constexpr int most_chunks = 10;
  const ParallelSpec& parallel = step.parallel;
  std::vector<TrainingVariant> all{{step.workload.micro_batch.value_or(1), step.workload.recompute, parallel.sharding,
                                    parallel.pipeline, parallel.vpp}};
  const auto branch = [&]<class Value>(std::string_view key, Value TrainingVariant::* member, const auto& values) {
    if (document.find(key)) return;
    std::vector<TrainingVariant> grown;
    for (const TrainingVariant& variant : all)
      for (const auto value : values) grown.emplace_back(variant).*member = value;
    all = std::move(grown);
  };
  branch("workload.micro_batch", &TrainingVariant::micro_batch,
         powers_of_two(std::min(step.workload.batch / parallel.dp, most_tokens * parallel.cp / step.workload.tokens)));
  // Fused attention never stores what selective recomputation would drop.
  std::vector recomputes{Recompute::none, Recompute::full};
  if (!step.software.fused_attention) recomputes.push_back(Recompute::selective);
  // These cost little to run again, and are much of what a layer of experts keeps.
  if (step.model.has(FeedForward::experts)) recomputes.push_back(Recompute::parts);
  branch("workload.recompute", &TrainingVariant::recompute, recomputes);
  if (parallel.dp * parallel.cp > 1)
    branch("parallel.sharding", &TrainingVariant::sharding,
           std::array{Sharding::zero1, Sharding::none, Sharding::zero2, Sharding::fsdp});
  if (parallel.pp == 1) return all;
  branch("parallel.pipeline", &TrainingVariant::pipeline,
         std::array{Pipeline::one_f_one_b, Pipeline::zero_bubble, Pipeline::dualpipe});
  // The embedding and the loss may each take a layer's place.
  Degrees chunks{1};
  const auto layers = std::ssize(step.model.layers);
  for (int vpp = 2; vpp <= most_chunks; ++vpp)
    if (vpp <= 4 || layers % (parallel.pp * vpp) == 0 || (layers + 2) % (parallel.pp * vpp) == 0) chunks.push_back(vpp);
  branch("parallel.vpp", &TrainingVariant::vpp, chunks);
  return all;
}

Bytes least_state(const ModelStep& step, const ModelFacts& facts) {
  const ParallelSpec& parallel = step.parallel;
  const auto routed = static_cast<double>(facts.routed_parameters);
  const auto all = static_cast<double>(facts.parameters);
  const int widest = std::max({parallel.tp, parallel.mlp_tp, parallel.lm_head_tp});
  const double held = ((all - routed) / widest + routed / (parallel.ep * parallel.moe_tp)) / parallel.pp;
  int bits = bits_of(step.precision.weights);
  for (const FormatRule& rule : step.precision.except) bits = std::min(bits, bits_of(rule.format.weights));
  if (step.workload.phase != Phase::train) return {checked_round(held * bits / 8)};
  const auto kept = [&](Sharding from) { return parallel.sharding >= from ? all / parallel.devices() : held; };
  const double weight = bits_of(step.precision.base()) / 8.0;
  const double optimizer = 4 * optimizer_numbers(step);
  return {checked_round(weight * kept(Sharding::fsdp) + bits_of(gradient_dtype(step)) / 8.0 * kept(Sharding::zero2) +
                        optimizer * kept(Sharding::zero1))};
}

std::optional<LoadFailure> why_it_cannot_load(const Scenario& scenario, const ModelFacts& facts) {
  const Bytes weights = least_state(model_step(scenario), facts);
  if (weights > scenario.memory_cap())
    return LoadFailure{RejectReason::memory, "its weights need at least " + to_text(weights) + " of a device's " +
                                                 to_text(scenario.memory_cap())};
  if (std::optional<std::string> shard = unloadable_shard(model_step(scenario)))
    return LoadFailure{RejectReason::impossible, std::move(*shard)};
  return {};
}

}  // namespace streamsim
