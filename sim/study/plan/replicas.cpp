#include "study/plan/replicas.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "frontends/model/transformer.h"
#include "serving/pool.h"
#include "serving/requests.h"

namespace streamsim {
namespace {

ReplicaSpeed speed_of(const Evaluator& evaluator, const Combination& settings, const Scenario& scenario,
                      const ReplicaConfig& config) {
  constexpr std::int64_t full_step = 8192;
  const std::size_t index = pool_index(config.role);
  StepTimeCache& known = evaluator.steps_of(settings, scenario, index);
  OutputLog unused;
  const ReplicaPool pool(scenario, index, unused, known, false);
  const auto time_of = [&](const StepShape& shape) {
    const std::vector<double>& stages = known.time_of(pool.simulator(), shape).stages;
    return evaluator.slowdown() * std::reduce(stages.begin(), stages.end());
  };
  const Traffic& traffic = config.traffic;
  ReplicaSpeed speed;
  const double keys = traffic.input * (2 - traffic.unshared);  // twice those that a new token of a prompt attends to
  if (config.role != PoolRole::decode)
    speed.prompt_token_s =
        time_of({.prompt_tokens = full_step, .prompt_square = full_step * keys}) / full_step / config.groups();
  if (config.role == PoolRole::prefill) return speed;

  const double yield = tokens_yielded(model_step(scenario).workload);
  const std::int64_t context = checked_round(traffic.input + traffic.output / 2);
  speed.lone_token_s = time_of({.decodes = 1, .decode_keys = traffic.shortest}) / yield;
  for (std::size_t i = 0; i < BatchCurve::batches.size(); ++i) {
    const double batch = BatchCurve::batches.at(i);
    StepShape shape{.decodes = checked_round(batch), .decode_keys = checked_round(batch) * context};
    double& loaded_s = speed.loaded_token_s.times_s.at(i);
    loaded_s = speed.token_s.times_s.at(i) = time_of(shape) / yield;
    if (config.role == PoolRole::decode || traffic.output < 2) continue;
    // The prompts may have full steps of their own, or be spread evenly over the decodes' steps.
    const double tokens = batch * traffic.input * traffic.unshared / (traffic.output - 1);
    loaded_s += tokens * speed.prompt_token_s * config.groups();
    if (!config.mixes_phases || tokens * yield > full_step) continue;
    shape.prompt_tokens = checked_round(std::max(1.0, tokens * yield));
    shape.prompt_square = static_cast<double>(shape.prompt_tokens) * keys;
    loaded_s = std::min(loaded_s, time_of(shape) / yield);
  }
  const double own = traffic.input * (config.role == PoolRole::both ? traffic.unshared : 1);  // of the cache
  const auto held_in = [&](Bytes room, double length) {
    return std::max(1.0, std::floor(share(room, pool.cache().curve(checked_round(length)))));
  };
  const MemoryUse& memory = pool.cache().memory;
  speed.most_sequences = held_in(memory.kv_cache, own + traffic.output);
  speed.sequences_at_best = held_in(memory.kv_cache + memory.activations, own + traffic.output / 2);
  return speed;
}

Scenario one_replica(Scenario scenario, const PoolSpec& pool) {
  scenario.cluster = pool.cluster;
  ModelStep step = model_step(scenario);
  step.parallel = pool.parallel;
  return with_step(std::move(scenario), std::move(step));
}

// A layout whose speed is still to be found.
struct LoadedReplica {
  ReplicaConfig config;
  Combination settings;  // of the whole scenario
  Scenario scenario;
};

void add_pins(ReplicaConfig& config, const Document& document) {
  const auto pins = [&](const std::string& key) {
    return document.find(section_of(config.role) + "." + key) != nullptr || document.find("workload." + key) != nullptr;
  };
  config.pins_replicas = pins("replicas") || document.find("cluster.devices") != nullptr;
  config.pins_max_batch = pins("max_batch");
  config.pins_max_batch_tokens = pins("max_batch_tokens");
}

class ReplicaLoader {
 public:
  ReplicaLoader(Evaluator& evaluator, const Words& layouts) : evaluator_(evaluator), layouts_(layouts) {}

  // Where one pool is tried too, its rejections stand for those of the same layouts in two.
  void add(PoolRole role, std::size_t start, const Combination& settings, bool explains) {
    const Document document = evaluator_.with(settings);
    Combination base = settings;  // with each pool there while one is looked at
    for (const PoolRole each : {PoolRole::prefill, PoolRole::decode})
      if (role != PoolRole::both && !document.find(section_of(each)))
        base.push_back(setting_of(section_of(each) + ".replicas", 1));
    const Scenario outline = outline_of(evaluator_.with(base));
    const ModelStep& step = model_step(outline);
    const ModelFacts facts = facts_of(step.model);
    const std::size_t index = pool_index(role);
    const bool has_front_end = role != PoolRole::decode && outline.timing.estimator != CostModel::ideal;
    const ReplicaConfig common{.start = start,
                               .role = role,
                               .traffic = traffic_of(step),
                               .front_end_s = has_front_end ? seconds(step.software.frontend_time) : 0,
                               .request_s = has_front_end ? seconds(step.software.request_time) : 0,
                               .mixes_phases = !step.software.prompts_first};

    // A pool that has no layout of its own takes the scenario's.
    const std::string section = role == PoolRole::both ? "parallel" : section_of(role) + ".parallel";
    const bool inherits = role != PoolRole::both && document.find("parallel") && !document.find(section);
    for (const Combination& layout :
         inherits ? std::vector<Combination>(1)
                  : replica_layouts(document, one_replica(outline, step.serving->pools[index]), section)) {
      const Combination whole = joined(base, layout);
      std::optional<Scenario> scenario = evaluator_.load(whole, {});
      if (!scenario) continue;
      ReplicaConfig config = common;
      config.settings = layout;
      config.layout = evaluator_.layout_of(whole, *scenario, index);
      if (!layouts_.empty() && std::ranges::count(layouts_, config.layout) == 0) continue;
      config.pool = model_step(*scenario).serving->pools[index];
      config.cost = evaluator_.cost_of(config.pool.cluster.device, config.pool.parallel.devices());
      config.front_end_s /= config.pool.parallel.dp;
      add_pins(config, document.with_values(layout));
      const std::optional<LoadFailure> failure = failure_of(one_replica(*scenario, config.pool), facts);
      if (!failure)
        loaded.push_back({std::move(config), whole, std::move(*scenario)});
      else if (explains)
        reject(config, settings, *failure);
    }
  }

  void reject(const ReplicaConfig& config, const Combination& start, const LoadFailure& failure) {
    evaluator_.reject(joined(start, config.settings), Hardware().add(config.pool.cluster.device, config.pool.devices()),
                      failure.rejection, failure.reason);
  }

  std::vector<LoadedReplica> loaded;

 private:
  std::optional<LoadFailure> failure_of(const Scenario& replica, const ModelFacts& facts) const {
    const int devices = model_step(replica).parallel.devices();
    const int most = evaluator_.spec().max_devices;
    if (devices <= most) return why_it_cannot_load(replica, facts);
    return LoadFailure{RejectReason::devices, fmt::format("needs {}, over {}", counted(devices, "device"), most)};
  }

  Evaluator& evaluator_;
  const Words& layouts_;
};

bool is_written(const Evaluator& evaluator, std::string_view key) {
  return evaluator.with(evaluator.starts().front()).find(key) != nullptr;
}

}  // namespace

Traffic traffic_of(const ModelStep& step) {
  const RequestsSpec& spec = step.serving->requests;
  std::vector<ServedRequest> requests = make_requests(spec, limits::size);
  std::erase_if(requests, [&](const ServedRequest& request) {
    return step.model.max_positions && request.input_tokens + request.output_tokens > *step.model.max_positions;
  });
  if (requests.empty()) return {};
  double input = 0;
  double output = 0;
  double shared = 0;
  std::unordered_set<std::int64_t> blocks;
  for (const ServedRequest& request : requests) {
    input += static_cast<double>(request.input_tokens);
    output += static_cast<double>(request.output_tokens);
    std::int64_t seen = 0;
    for (const std::int64_t block : request.prefix_blocks)
      if (step.serving->prefix_cache && !blocks.insert(block).second) seen += spec.block_tokens;
    // A prefix may end within its last block.
    shared += static_cast<double>(std::min({seen, request.input_tokens, spec.trace ? seen : spec.shared_prefix}));
  }
  const auto count = static_cast<double>(requests.size());
  const double span_s = seconds(requests.back().arrival);
  return {span_s > 0 && !spec.concurrency ? count / span_s : 0,
          input / count,
          output / count,
          1 - shared / input,
          std::ranges::min(requests, {}, &ServedRequest::input_tokens).input_tokens,
          std::ssize(requests),
          std::min<std::int64_t>(std::ssize(requests), spec.concurrency.value_or(spec.count)),
          spec.trace != nullptr};
}

// Straight between the simulated batches, and beyond the last.
double BatchCurve::operator()(double batch) const {
  std::size_t above = 1;
  while (above + 1 < batches.size() && batches.at(above) < batch) ++above;
  const double slope = (times_s.at(above) - times_s.at(above - 1)) / (batches.at(above) - batches.at(above - 1));
  return std::max(1e-12, times_s.at(above - 1) + std::max(0.0, slope) * (batch - batches.at(above - 1)));
}

double BatchCurve::batch_within(std::optional<double> time_s) const {
  constexpr double growth = 1.03;
  double batch = 1 << 14;
  while (time_s && batch > growth && (*this)(batch / growth) > *time_s) batch /= growth;
  return batch;
}

bool may_pool(const Evaluator& evaluator) { return !is_written(evaluator, "workload.pools"); }

bool may_split(const Evaluator& evaluator) {
  return !may_pool(evaluator) || std::ranges::none_of(std::array{"parallel", "workload.replicas", "cluster.devices"},
                                                      [&](const char* key) { return is_written(evaluator, key); });
}

std::vector<ReplicaConfig> replica_configs(Evaluator& evaluator, const Words& layouts) {
  const std::vector<Combination> starts = evaluator.starts();
  const bool pools = may_pool(evaluator);
  std::vector<PoolRole> roles;
  if (pools) roles.push_back(PoolRole::both);
  if (may_split(evaluator)) roles.insert(roles.end(), {PoolRole::prefill, PoolRole::decode});
  ReplicaLoader loader(evaluator, layouts);
  for (const PoolRole role : roles)
    for (std::size_t start = 0; start < starts.size(); ++start)
      loader.add(role, start, starts[start], role == PoolRole::both || !pools);

  std::vector<LoadedReplica>& loaded = loader.loaded;
  evaluator.expect(3 * loaded.size());  // a search takes about two trials for each
  const auto speeds = evaluator.map<ReplicaSpeed>(loaded.size(), [&](std::size_t i) {
    return speed_of(evaluator, loaded[i].settings, loaded[i].scenario, loaded[i].config);
  });
  std::vector<ReplicaConfig> configs;
  for (std::size_t i = 0; i < loaded.size(); ++i) {
    ReplicaConfig& config = loaded[i].config;
    config.speed = speeds[i].value;
    if (!speeds[i].error)
      configs.push_back(std::move(config));
    else if (config.role == PoolRole::both || !pools)
      loader.reject(config, starts[config.start], {RejectReason::impossible, speeds[i].error->cause});
  }
  return configs;
}

}  // namespace streamsim
