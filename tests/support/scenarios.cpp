#include "support/scenarios.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/text.h"
#include "scenario/document.h"

namespace streamsim::testing {

const std::string plain_device =
    "{name: plain, matrix: {bf16: 1000 TFLOP/s}, vector: {fp32: 50 TFLOP/s}, sms: 100,"
    " memory: {capacity: 80 GB, bandwidth: 2 TB/s},"
    " interconnect: [{devices: 8, bandwidth: 100 GB/s, latency: 0 us}, {bandwidth: 50 GB/s, latency: 0 us}]}";

Scenario graph_scenario(const std::string& graph, const Settings& settings) {
  const std::string text = fmt::format(
      "cluster: {{device: {}}}\ntiming: {{estimator: ideal, contention: none}}\nschedule: {{sync_overhead: 0 us}}\n"
      "graph: {}\n",
      plain_device, graph);
  return Document::from_text(text, settings).scenario();
}

std::string timed_graph(const std::string& text) {
  Words ops;
  for (const std::string& entry : split(text, ';')) {
    const Words words = split(trim(entry), ' ');
    const Words head = split(words[0], '=');
    const Words name = split(head[0], ':');
    ops.push_back(fmt::format("{{name: {}, op: {}, time: {} us, inputs: [{}]}}", name[0],
                              head.size() > 1 ? head[1] : "compute", name.size() > 1 ? name[1] : "10",
                              join({words.begin() + 1, words.end()})));
  }
  return fmt::format("{{ops: [{}]}}", join(ops));
}

Result run_graph(const std::string& graph, const Settings& settings) {
  return simulate(graph_scenario(graph, settings));
}

Result run_timed(const std::string& text, const Settings& settings) { return run_graph(timed_graph(text), settings); }

Scenario qwen_scenario(const Settings& settings) {
  return Document::from_text(
             "cluster: {device: h100-sxm}\nmodel: qwen3-32b\nparallel: {tp: 8}\n"
             "workload: {phase: prefill, batch: 4, tokens: 4096}\n",
             settings)
      .scenario();
}

double in_us(Time time) { return time.real() / 1e6; }

std::map<std::string, Placed> placed_on(const Result& result, Rank rank) {
  const Outcome& outcome = result.outcome;
  const std::vector<SimulatedRank>& ranks = outcome.job.folding->ranks();
  std::map<std::string, Placed> placed;
  for (int index = 0; index < std::ssize(ranks); ++index) {
    if (ranks[index].rank != rank) continue;
    for (const Run& run : runs_on(outcome.job, outcome.timeline, index))
      placed[outcome.job.graph->name(run.task)] = {in_us(run.span->start), in_us(run.span->end),
                                                   outcome.program.streams[run.span->stream], *run.cost};
  }
  return placed;
}

std::string refusal(const Scenario& scenario) {
  try {
    simulate(scenario);
  } catch (const ScenarioError& error) {
    return fmt::format("{}: {}", error.key(), error.what());
  }
  return "it ran";
}

}  // namespace streamsim::testing
