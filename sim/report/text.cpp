#include "report/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "report/critical_path.h"
#include "report/explanation.h"
#include "report/layout.h"
#include "report/operators.h"
#include "report/timelines.h"

namespace streamsim {
namespace {

// A row for each figure and a column for each side. Every section has the same columns, so that they line up.
class Figures {
 public:
  explicit Figures(const Sides& sides) : sides_(sides), table_("l" + std::string(sides.size(), 'r')) {}

  void add_labels() {
    if (sides_.size() == 1) return;
    Words cells{""};
    for (const Side& side : sides_) cells.emplace_back(side.label);
    table_.add(cells);
  }

  void add(std::string name, const std::function<std::string(const Result&)>& figure) {
    Words cells{padded(std::move(name), name_width)};
    for (const Side& side : sides_) cells.push_back(fmt::format("{:>{}}", figure(*side.result), figure_width));
    table_.add(cells);
  }

  std::string text() const { return table_.text(); }

 private:
  static constexpr std::size_t name_width = 28;
  static constexpr std::size_t figure_width = 20;

  const Sides& sides_;
  Table table_;
};

std::string or_none(const Words& words) { return words.empty() ? "none" : join(words); }

std::string with_share(const std::string& amount, double fraction) {
  return fmt::format("{} {:>8}", amount, fmt::format("({})", percent(fraction)));
}

// "rank 0", or "rank 0 and rank 4" where the sides differ.
std::string ranks_of(const Sides& sides, Rank (*pick)(const Result&)) {
  Words names;
  for (const Side& side : sides) names.push_back(fmt::format("rank {}", pick(*side.result)));
  names.erase(std::ranges::unique(names).begin(), names.end());
  return join(names, " and ");
}

std::string last_ranks(const Sides& sides) {
  return ranks_of(sides, [](const Result& result) { return last_rank_of(result.outcome); });
}

std::string describe(const WorkloadSpec& workload) {
  std::string text = fmt::format("{} of {}, {} each", workload.phase == Phase::prefill ? "prefill" : "decode",
                                 counted(workload.batch, "sequence"), counted(workload.tokens, "new token"));
  if (workload.context > 0) text += fmt::format(" after {} cached", with_commas(workload.context));
  if (workload.scope == Scope::layer) text += ", one layer only";
  if (workload.micro_batch) text += ", in micro-batches of " + with_commas(*workload.micro_batch);
  if (workload.routing.kind == Routing::uniform) text += ", uniform routing";
  if (workload.routing.kind == Routing::power_law)
    text += fmt::format(", power-law routing ({})", workload.routing.exponent);
  if (workload.draft.depth > 0)
    text += fmt::format(", {} with {} acceptance", counted(workload.draft.depth, "draft token"),
                        percent(workload.draft.acceptance));
  return text;
}

std::string describe(const ModelSpec& model, const ModelFacts& facts) {
  const std::string active = facts.active_parameters == facts.parameters
                                 ? ""
                                 : fmt::format(" ({:.4g} B active)", facts.active_parameters / 1e9);
  return fmt::format("{}: {:.4g} B parameters{}, {}", model.name, facts.parameters / 1e9, active,
                     counted(std::ssize(model.layers), "layer"));
}

std::string describe(const ParallelSpec& parallel, const ModelSpec& model) {
  std::string text = fmt::format("tp {}, dp {}", parallel.tp, parallel.dp);
  if (parallel.cp > 1)
    text += fmt::format(", cp {} ({})", parallel.cp, parallel.cp_exchange == CpExchange::ring ? "ring" : "all_to_all");
  if (parallel.pp > 1) text += fmt::format(", pp {}", parallel.pp);
  if (model.experts.count > 0) text += fmt::format(", ep {}, moe_tp {}", parallel.ep, parallel.moe_tp);
  if (parallel.mlp_tp != parallel.tp) text += fmt::format(", mlp_tp {}", parallel.mlp_tp);
  if (parallel.lm_head_tp != parallel.tp) text += fmt::format(", lm_head_tp {}", parallel.lm_head_tp);
  return parallel.sequence_parallel ? text + ", sequence parallel" : text;
}

std::string stragglers_of(const Cluster& cluster) {
  constexpr std::int64_t most = 8;
  Words named;
  for (const auto& [rank, slowdown] : cluster.stragglers)
    if (std::ssize(named) < most) named.push_back(fmt::format("rank {} takes {:g}x as long", rank, slowdown));
  if (std::ssize(cluster.stragglers) > most)
    named.push_back(fmt::format("and {} more", std::ssize(cluster.stragglers) - most));
  return join(named);
}

std::string heading(const Scenario& scenario, const Sides& sides) {
  const Result& first = *sides.front().result;
  std::string cluster = fmt::format("{} x {}", with_commas(scenario.cluster.devices), scenario.cluster.device.name);
  Table table("lw");
  if (const auto* step = std::get_if<ModelStep>(&scenario.source)) {
    table.add({"Model", describe(step->model, *first.model)});
    table.add({"Precision", describe(step->precision)});
    table.add({"Workload", describe(step->workload)});
    cluster += ", " + describe(step->parallel, step->model);
  } else if (const auto* graph = std::get_if<GraphSpec>(&scenario.source)) {
    table.add({"Graph", counted(std::ssize(graph->ops), "operator") +
                            (graph->repeats > 1 ? ", repeated " + counted(graph->repeats, "time") : "")});
  }
  if (first.price_per_hour) cluster += fmt::format(", {} an hour", dollars(*first.price_per_hour));
  table.add({"Cluster", cluster});
  if (!scenario.cluster.stragglers.empty()) table.add({"Stragglers", stragglers_of(scenario.cluster)});
  table.add(
      {"Timing",
       fmt::format("{} estimates, {}", scenario.timing.estimator == CostModel::ideal ? "ideal" : "calibrated",
                   scenario.timing.contention == Contention::shared ? "streams share the device" : "no contention")});
  std::string text;
  for (const std::string& shortfall : shortfalls_of(sides)) text += paragraph(shortfall, "");
  const std::string title = section(scenario.name.empty() ? "Scenario" : scenario.name, table.text());
  return text.empty() ? title.substr(1) : text + title;
}

std::string summary(const Sides& sides) {
  constexpr double seconds_per_hour = 3600;
  const Result& first = *sides.front().result;
  Figures figures(sides);
  figures.add_labels();
  figures.add("Step time", [](const Result& result) { return to_text(result.makespan()); });
  if (!first.throughput) return figures.text();
  figures.add("Tokens/s", [](const Result& result) {
    const double rate = result.throughput->tokens_per_s;
    return rate < 100 ? fmt::format("{:.3g}", rate) : with_commas(std::llround(rate));
  });
  figures.add("MFU", [](const Result& result) { return percent(result.throughput->mfu); });
  if (first.price_per_hour)
    figures.add("Price of a million tokens", [](const Result& result) {
      return dollars(*result.price_per_hour / seconds_per_hour / result.throughput->tokens_per_s * 1e6);
    });
  return figures.text();
}

std::string breakdown(const Sides& sides) {
  Figures figures(sides);
  figures.add_labels();
  const auto add = [&](std::string name, Time Breakdown::* part) {
    figures.add(std::move(name), [&](const Result& result) {
      return with_share(to_text(result.breakdown.*part), share(result.breakdown.*part, result.makespan()));
    });
  };
  add("Compute", &Breakdown::compute);
  add("Exposed communication", &Breakdown::exposed_comm);
  add("Idle", &Breakdown::idle);
  add("Communication behind compute", &Breakdown::overlapped);
  return section("Where the time goes, on " + last_ranks(sides), figures.text());
}

std::string memory(const Sides& sides) {
  Figures figures(sides);
  figures.add_labels();
  figures.add("Weights", [](const Result& result) { return to_text(result.memory.weights); });
  if (sides.front().result->model)
    figures.add("KV cache", [](const Result& result) { return to_text(result.memory.kv_cache); });
  figures.add("Activations", [](const Result& result) { return to_text(result.memory.activations); });
  if (std::ranges::any_of(sides, [](const Side& side) { return side.result->memory.workspace > Bytes{}; }))
    figures.add("Workspace", [](const Result& result) { return to_text(result.memory.workspace); });
  figures.add("Peak", [](const Result& result) { return to_text(result.memory.peak()); });
  figures.add("Of the device's " + to_text(sides.front().result->memory.capacity),
              [](const Result& result) { return percent(share(result.memory.peak(), result.memory.capacity)); });
  figures.add("Headroom",
              [](const Result& result) { return result.memory.fits() ? to_text(result.memory.headroom()) : "none"; });
  if (std::ranges::all_of(sides, [](const Side& side) { return side.result->largest_batch.has_value(); }))
    figures.add("Largest batch that fits", [](const Result& result) { return with_commas(*result.largest_batch); });
  return section("Memory, on " + ranks_of(sides, [](const Result& result) { return result.memory.rank; }),
                 figures.text());
}

std::string schedule(const Sides& sides) {
  Figures figures(sides);
  figures.add_labels();
  figures.add("Policy", [](const Result& result) { return std::string(name_of(result.outcome.policy)); });

  figures.add("Streams", [](const Result& result) { return with_commas(result.syncs.streams); });
  figures.add("Kernels", [](const Result& result) { return with_commas(result.totals.kernels); });
  figures.add("Records / waits / barriers", [](const Result& result) {
    return join(
        {with_commas(result.syncs.records), with_commas(result.syncs.waits), with_commas(result.syncs.barriers)},
        " / ");
  });
  if (sides.size() == 1)
    figures.add("Step time on one stream", [](const Result& result) { return to_text(result.serial_makespan); });
  figures.add("Lower bound", [](const Result& result) { return to_text(result.lower_bound); });
  figures.add("Gap to the bound", [](const Result& result) { return percent(result.gap()); });
  const Result& last = *sides.back().result;
  const std::string applied = describe(last.outcome.rewrites);
  return section("Schedule", figures.text() + paragraph(fmt::format("Rewrites allowed: {}. Applied: {}.",
                                                                    or_none(allowed_rewrites(last)),
                                                                    applied.empty() ? "none" : applied)));
}

std::string verdict(const Comparison& comparison) {
  const Time single = comparison.single.makespan();
  const Time multi = comparison.multi.makespan();
  if (multi == single) return "Speedup 1.000x: more streams gain nothing";
  return fmt::format("Speedup {:.3f}x: more streams {} {} a step", comparison.speedup(),
                     multi < single ? "save" : "lose", to_text(std::max(single, multi) - std::min(single, multi)));
}

std::string candidates(const Comparison& comparison) {
  std::vector<Candidate> ranked = comparison.multi.candidates;
  std::ranges::stable_sort(ranked, {}, &Candidate::makespan);
  Table table("lrrl");
  table.add({"Schedule", "Step time", "Speedup"});
  for (const auto& [name, makespan, fits, chosen] : ranked) {
    const double speedup = makespan.count == 0 ? 1 : share(comparison.single.makespan(), makespan);
    table.add({name, to_text(makespan), fmt::format("{:.3f}x", speedup),
               chosen ? "chosen"
               : fits ? ""
                      : "needs too much memory"});
  }
  return section("Candidates", table.text());
}

std::string bullets(const Words& sentences) {
  Table table("lw");
  for (const std::string& sentence : sentences) table.add({"-", sentence});
  return table.text();
}

std::string closing(const Sides& sides, Detail detail) {
  std::string text = critical_path_section(sides.back(), detail) + memory(sides) + schedule(sides) +
                     section("Warnings", bullets(warnings_of(sides)));
  if (detail == Detail::every_operator)
    for (const Side& side : sides) text += operator_listing(side);
  return text;
}

}  // namespace

std::string text_report(const Scenario& scenario, const Result& result, Detail detail) {
  const Sides sides = sides_of(result);
  return heading(scenario, sides) + section("Result", summary(sides)) + breakdown(sides) +
         section("Operators, on " + last_ranks(sides), operator_table(result)) + closing(sides, detail);
}

std::string text_report(const Scenario& scenario, const Comparison& comparison, Detail detail) {
  const Sides sides = sides_of(comparison);
  return heading(scenario, sides) +
         section(verdict(comparison), summary(sides) + "\n" + paragraph(explain(scenario, comparison))) +
         text_timelines(sides, comparison.single.model ? "layer" : "repeat") + breakdown(sides) +
         candidates(comparison) + section("Operators, on " + last_ranks({sides.front()}), operator_table(comparison)) +
         closing(sides, detail);
}

std::string text_report(const Verdict& verdict) {
  const std::string answer = verdict.safe() ? "The program is safe: it keeps every dependency, and cannot deadlock.\n"
                                            : "The program is unsafe.\n";
  return answer + section("Hazards", bullets(verdict.hazards)) +
         section("Redundant, each on its own", bullets(verdict.redundant));
}

}  // namespace streamsim
