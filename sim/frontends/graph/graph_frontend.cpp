#include "frontends/graph/graph_frontend.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "config/values.h"
#include "frontends/common/explanation.h"
#include "frontends/common/read_setup.h"
#include "frontends/common/read_timing.h"
#include "frontends/graph/dataflow_operator.h"
#include "frontends/graph/hand_written.h"
#include "frontends/graph/read_graph.h"
#include "frontends/model/software_timing.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/summary.h"
#include "schedule/search/jobs.h"

namespace streamsim {
namespace {

std::string size_text(const GraphSpec& graph) {
  if (graph.calls.empty())
    return counted(std::ssize(graph.ops), "operator") +
           (graph.repeats > 1 ? ", repeated " + counted(graph.repeats, "time") : "");
  std::int64_t operators = 0;
  for (const CallSpec& call : graph.calls) operators += std::ssize(graph.blocks[call.block].ops);
  return fmt::format("{}, in {} of {}", counted(operators, "operator"), counted(std::ssize(graph.calls), "call"),
                     counted(std::ssize(graph.blocks), "block"));
}

void reduce_by(Backend backend, BlockSpec& block) {
  for (OperatorSpec& op : block.ops) {
    if (op.kind != OpKind::all_reduce || op.attributes.backend) continue;
    op.attributes.backend = backend;
    if (auto* transfer = std::get_if<Transfer>(&op.attributes.sizes)) transfer->backend = backend;
  }
}

class GraphSummary : public Summary {
 public:
  GraphSummary(const GraphSpec& graph, std::string software)
      : size_(size_text(graph)), software_(std::move(software)) {}

  Facts describe(const Setup& setup, const Result& result) const override {
    Facts facts = describe_setup(setup, result);
    if (!software_.empty()) facts.emplace(facts.begin(), "Software", software_);
    facts.emplace(facts.begin(), "Graph", size_);
    return facts;
  }

  std::string explanation(const Setup& setup, const Comparison& comparison) const override {
    Words hints;
    if (setup.schedule.streams.value_or(StreamCaps{}).compute == 1)
      hints.emplace_back("Compute operators run one at a time unless schedule.streams allows more.");
    return explain(setup.schedule, comparison, hints);
  }

 private:
  std::string size_;
  std::string software_;
};

SearchSpace graph_space(const Setup& setup, const GraphSpec& graph, const Software& software) {
  return {
      .timing = std::make_shared<const TimingModel>(setup.cluster.device, setup.timing, software_timing(software, {})),
      .fusion = graph.fusion,
      .allowed = allowed_by(setup.schedule, software.overlap),
      .build = [&](const Rewrites& rewrites) -> std::optional<Workload> {
        if (rewrites.split_batch > 1 || rewrites.across_layers || rewrites.need_training()) return {};
        return hand_written_workload(graph, setup.cluster);
      }};
}

}  // namespace

std::shared_ptr<const Frontend> GraphFrontend::read(const Fields& scenario, Setup& setup) {
  SetupReader reader(scenario, setup);
  GraphSpec graph = read_graph(scenario.need("graph"), reader.devices(), new_kinds(setup.timing));
  const Node* stack = scenario.find("software");
  Software software = stack ? read_software(*stack) : Software{};
  reduce_by(software.all_reduce, graph);
  for (BlockSpec& block : graph.blocks) reduce_by(software.all_reduce, block);
  if (graph.every_kernel) software.pointwise_passes = 1;
  graph.fusion = software.fusion;
  scenario.read("fusion", graph.fusion, one_of<Fusion>(fusion_names));
  reader.finish(reader.devices().value_or(std::max(devices_needed(graph), reader.devices_for_stragglers())));
  return std::make_shared<GraphFrontend>(std::move(graph), std::move(software));
}

Result GraphFrontend::simulate(const Setup& setup, const RunOptions& options) const {
  const PricedPrograms priced = price_programs(setup, spec_, options.jobs);
  Result result = search_result(priced.setup, graph_space(priced.setup, spec_, software_), options);
  std::ranges::copy(priced.warnings, std::back_inserter(result.warnings));
  result.summary = std::make_shared<GraphSummary>(spec_, software_.name);
  return result;
}

std::optional<Job> GraphFrontend::job(const Setup& setup, const RunOptions& options) const {
  const PricedPrograms priced = price_programs(setup, spec_, options.jobs);
  return written_job(priced.setup, graph_space(priced.setup, spec_, software_));
}

}  // namespace streamsim
