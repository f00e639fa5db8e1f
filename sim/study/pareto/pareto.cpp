#include "study/pareto/pareto.h"

#include <fmt/core.h>

#include <algorithm>

#include "study/pareto/curve_search.h"

namespace streamsim {
namespace {

constexpr std::size_t most_warnings = 6;

// The scenario without a load, and with the count of devices left open: a frontier has deployments of every size.
Document without_load(Document document) {
  constexpr std::int64_t sample = 1000;  // of drawn requests, for their mean lengths
  const auto leave_out = [&](const std::string& section, const Words& keys) {
    const Node* written = document.find(section);
    if (!written || !written->is_map()) return;
    Node kept = *written;
    for (const std::string& key : keys)
      if (kept.find(key)) kept.take(key);
    document = document.with_values({{section, kept}});
  };
  leave_out("cluster", {"devices"});
  leave_out("workload.requests", {"rate", "rate_scale", "concurrency"});
  const Node* requests = document.find("workload.requests");
  if (!requests || !requests->is_map() || requests->find("file")) return document;
  return document.with_values({setting_of("workload.requests.count", sample)});
}

PlanSpec frontier_spec(const Document& document, Words& warnings) {
  PlanSpec spec = read_plan(document);
  if (spec.phase != Phase::serve)
    refuse(*document.find("workload.phase"),
           "a frontier is of a server, so it needs 'phase: serve'; 'plan' takes a step");
  for (const Axis& axis : spec.vary)
    for (const char* key : {"count", "rate", "rate_scale", "concurrency"})
      if (axis.key == fmt::format("workload.requests.{}", key))
        refuse(axis.values.front(),
               fmt::format("pareto chooses the load itself, so it cannot vary {}", quote(axis.key)));
  warnings = warnings_on(spec, document);
  if (spec.spare_replicas > 0) warnings.emplace_back("a frontier counts working devices, and no spare_replicas");
  if (document.find("sweep")) warnings.emplace_back("'sweep' is ignored; plan.vary puts its values on one frontier");
  spec.spare_replicas = 0;
  spec.minimize = Objective::devices;
  spec.devices.reset();
  return spec;
}

Frontier frontier_of(const Document& document, const PlanOptions& options) {
  Words warnings;
  const PlanSpec spec = frontier_spec(document, warnings);
  Frontier frontier{spec, without_load(document.without("plan").without("sweep"))};
  Evaluator evaluator(frontier.document, spec, {.jobs = options.jobs, .monitor = options.monitor});
  const std::vector<ReplicaConfig> configs = replica_configs(evaluator);
  std::vector<std::vector<const ReplicaConfig*>> by_kind(evaluator.kinds());
  for (const ReplicaConfig& config : configs) {
    if (config.traffic.output < 2)
      throw ScenarioError("workload.requests",
                          "a user's speed needs requests that the model can hold, with 2 output tokens or more");
    by_kind[evaluator.kind_of(config.start)].push_back(&config);
  }
  std::vector<Option> all;
  for (const std::vector<const ReplicaConfig*>& own : by_kind) {
    for (const bool is_split : {false, true}) {
      std::vector<Option> points =
          search_curve(evaluator, is_split ? split_points(own, spec) : pooled_points(own, spec));
      if (points.empty()) continue;
      for (Option& point : points) evaluator.complete(point);
      std::ranges::copy(points, std::back_inserter(all));
      Words devices;
      for (const DeviceCount& kind : points.front().hardware.kinds) devices.push_back(kind.name);
      frontier.curves.push_back({join(devices, " and "), is_split, std::move(points)});
    }
  }
  frontier.points = unbeaten_among(std::move(all));
  frontier.warnings = warnings;
  for (const Option& point : frontier.points)
    for (const std::string& warning : point.warnings)
      if (frontier.warnings.size() < most_warnings && std::ranges::count(frontier.warnings, warning) == 0)
        frontier.warnings.push_back(warning);
  const std::vector<Option>& tried = evaluator.tried();
  if (frontier.points.empty() && !tried.empty() && !tried.back().is_feasible()) frontier.closest = tried.back();
  evaluator.finish();
  return frontier;
}

}  // namespace

Frontier make_frontier(const Document& document, const PlanOptions& options) {
  try {
    return frontier_of(document, options);
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

}  // namespace streamsim
