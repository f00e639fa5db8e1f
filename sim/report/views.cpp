#include "report/views.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace streamsim {

Sides sides_of(const Result& result) { return {{"", &result}}; }

Sides sides_of(const Comparison& comparison) {
  if (comparison.multi.lanes)
    return {{"Kernel per stage", &comparison.single}, {"Persistent kernel", &comparison.multi}};
  return {{"Single-stream", &comparison.single}, {"Multi-stream", &comparison.multi}};
}

std::vector<Run> kernels_on(const Outcome& outcome, int rank) {
  std::vector<Run> runs = runs_on(outcome.job, outcome.timeline, rank);
  std::erase_if(runs, [&](const Run& run) { return outcome.job.graph->op(run.task).about().family == Family::view; });
  return runs;
}

int simulated_as(const RankFolding& folding, Rank rank) {
  int found = 0;
  for (int index = 0; index < std::ssize(folding.ranks()); ++index) {
    const SimulatedRank& simulated = folding.ranks()[index];
    if (simulated.rank == rank) return index;
    if (simulated.rank < rank && std::ranges::count(folding.classes()[simulated.part], rank) > 0) found = index;
  }
  return found;
}

Rank last_rank_of(const Outcome& outcome) { return outcome.job.folding->ranks()[outcome.timeline.last_rank].rank; }

std::string describe(const SimulatedRank& rank) {
  const std::string name = fmt::format("rank {}", rank.rank);
  return rank.stands_for == 1 ? name : fmt::format("{} (stands for {})", name, counted(rank.stands_for, "rank"));
}

std::string describe(const Precision& precision) {
  std::string text(name_of(precision.weights));
  if (precision.weights != precision.activations)
    text += fmt::format(" weights and {} activations", name_of(precision.activations));
  if (precision.experts_only) text += fmt::format(" in routed experts, {} elsewhere", name_of(precision.base()));
  if (precision.kv_cache != precision.weights) text += fmt::format(", {} cache", name_of(precision.kv_cache));
  return text;
}

std::string target_of(const Step& step, const Outcome& outcome) {
  if (step.kind == Step::barrier) return "";
  return step.kind == Step::run ? outcome.job.graph->name(step.target) : outcome.program.event_name(step.target);
}

Time exposed_in(const Breakdown& breakdown, std::string_view group) {
  constexpr auto group_of_channel =
      std::to_array<std::string_view>({"tensor", "expert", "context", "pipeline", "pipeline", "data"});
  Time exposed;
  for (const auto& [channel, time] : breakdown.exposed_by_channel)
    if (group_of_channel.at(static_cast<std::size_t>(channel)) == group) exposed += time;
  return std::min(exposed, breakdown.exposed_comm);  // a send and a receive may run together
}

Words allowed_rewrites(const Result& result) {
  Words names;
  for (const Rewrite rewrite : result.allowed_rewrites) names.emplace_back(name_of(rewrite));
  return names;
}

Words applied_rewrites(const Result& result) {
  Words names;
  for (const Rewrite rewrite : all_rewrites)
    if (result.outcome.rewrites.applies(rewrite)) names.emplace_back(name_of(rewrite));
  return names;
}

Words warnings_of(const Sides& sides) {
  Words warnings;
  std::set<std::string_view> seen;
  for (const Side& side : sides)
    for (const std::string& warning : side.result->warnings)
      if (seen.insert(warning).second) warnings.push_back(warning);
  return warnings;
}

Words shortfalls_of(const Sides& sides) {
  Words sentences;
  for (const auto& [label, result] : sides) {
    const MemoryUse& memory = result->memory;
    if (memory.fits()) continue;
    sentences.push_back(fmt::format(
        "Does not fit{}: rank {} needs {} and has {}, {} too little.", label.empty() ? "" : fmt::format(" ({})", label),
        memory.rank, to_text(memory.peak()), to_text(memory.capacity), to_text(memory.peak() - memory.capacity)));
    if (const std::optional<std::int64_t> batch = result->largest_batch)
      sentences.back() += *batch == 0 ? " No batch fits in this layout."
                                      : fmt::format(" The largest batch that fits is {}.", with_commas(*batch));
  }
  return sentences;
}

}  // namespace streamsim
