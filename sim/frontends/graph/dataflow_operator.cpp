#include "frontends/graph/dataflow_operator.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "cost/registry.h"
#include "frontends/dataflow/dataflow_fingerprint.h"
#include "frontends/dataflow/dataflow_search.h"
#include "frontends/graph/graph_names.h"

namespace streamsim {
namespace {

constexpr std::string_view dataflow_kind = "dataflow";

// A persistent kernel, seen from outside.
struct Kernel {
  Work work;
  Estimate estimate;
};

Kernel kernel_of(const DataflowChoice& found, const Device& device) {
  const Outcome& outcome = found.choice.best;
  Kernel kernel{.estimate = {seconds(outcome.timeline.makespan)}};
  std::map<Bound, Time> bound_by;
  double memory_seconds = 0;
  for (const Run& run : runs_on(outcome.job, outcome.timeline, 0)) {
    kernel.work += run.cost->work;
    memory_seconds += run.cost->demand.memory * seconds(run.cost->duration);
    bound_by[run.cost->bound] += run.span->end - run.span->start;
  }
  kernel.estimate.bound = std::ranges::max_element(bound_by, {}, [](const auto& entry) { return entry.second; })->first;
  // Its blocks keep their SMs while they wait.
  if (kernel.estimate.seconds > 0)
    kernel.estimate.demand = {.sms = static_cast<double>(found.use.lanes) / device.sms,
                              .memory = std::min(1.0, memory_seconds / kernel.estimate.seconds)};
  return kernel;
}

DataflowChoice simulate_alone(const Setup& outer, const DataflowSpec& program, int jobs) {
  return choose_dataflow({.cluster = {outer.cluster.device},
                          .timing = {outer.timing.estimator, outer.timing.contention},
                          .schedule = {.effort = outer.schedule.effort}},
                         program, jobs);
}

std::shared_ptr<const Registry> with_kernels(const Setup& setup, std::map<std::string, Kernel> by_name, double scale) {
  const auto kernels = std::make_shared<const std::map<std::string, Kernel>>(std::move(by_name));
  auto registry = std::make_shared<Registry>(setup.timing.registry ? *setup.timing.registry : Registry{});
  registry->add(std::string(dataflow_kind),
                {"lanes", [kernels](const Query& query, const Graph&) { return kernels->at(query.op.label()).work; },
                 [kernels](const Query& query, const Graph&) { return kernels->at(query.op.label()).estimate; }, scale},
                {setup.cluster.device.name, /*replace=*/true});
  return registry;
}

}  // namespace

PricedPrograms price_programs(const Setup& setup, const GraphSpec& graph, int jobs) {
  PricedPrograms priced{setup};
  if (std::ranges::count(graph.ops, OpKind::dataflow, &OperatorSpec::kind) == 0) return priced;
  const Device& device = setup.cluster.device;
  const Estimator* registered =
      setup.timing.registry ? setup.timing.registry->find(dataflow_kind, device.name) : nullptr;
  if (registered && (registered->work || registered->estimate)) return priced;

  std::map<std::string, Kernel> by_fingerprint;
  std::map<std::string, Kernel> by_name;
  for (std::size_t index = 0; index < graph.ops.size(); ++index) {
    const OperatorSpec& op = graph.ops[index];
    if (op.kind != OpKind::dataflow) continue;
    if (!op.program) throw ScenarioError(operator_key(graph, index), fmt::format("'{}' needs a 'program'", op.name));
    try {
      const auto [entry, is_new] = by_fingerprint.try_emplace(fingerprint(*op.program, device));
      if (is_new) {
        const DataflowChoice found = simulate_alone(setup, *op.program, jobs);
        entry->second = kernel_of(found, device);
        for (const Words* warnings : {&found.warnings, &found.choice.best.job.graph->workload().warnings})
          for (const std::string& warning : *warnings)
            priced.warnings.push_back(fmt::format("In '{}': {}", op.name, warning));
      }
      by_name[op.name] = entry->second;
    } catch (const ScenarioError& error) {
      const std::string within = error.key().starts_with(dataflow_kind) ? error.key().substr(dataflow_kind.size()) : "";
      throw ScenarioError(operator_key(graph, index, "program") + within, error.what());
    }
  }
  priced.simulated = static_cast<int>(by_fingerprint.size());
  priced.setup.timing.registry = with_kernels(setup, std::move(by_name), registered ? registered->scale : 1);
  return priced;
}

}  // namespace streamsim
