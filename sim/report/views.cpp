#include "report/views.h"

#include <fmt/core.h>

#include <set>

namespace streamsim {

std::vector<Run> kernels_on(const Outcome& outcome, int rank) {
  std::vector<Run> runs = runs_on(outcome.job, outcome.timeline, rank);
  std::erase_if(runs, [&](const Run& run) { return outcome.job.graph->op(run.task).about().family == Family::view; });
  return runs;
}

std::string describe(const SimulatedRank& rank, const std::string& name) {
  return rank.stands_for == 1 ? name : fmt::format("{} (stands for {})", name, counted(rank.stands_for, "rank"));
}

std::string target_of(const Step& step, const Outcome& outcome) {
  if (step.kind == Step::barrier) return "";
  return step.kind == Step::run ? outcome.job.graph->name(step.target) : outcome.program.event_name(step.target);
}

Words warnings_of(const Sides& sides) {
  Words warnings;
  std::set<std::string_view> seen;
  for (const Side& side : sides)
    for (const std::string& warning : side.result->warnings)
      if (seen.insert(warning).second) warnings.push_back(warning);
  return warnings;
}

Words shortfall_of(const MemoryUse& memory, std::string_view label) {
  if (memory.fits()) return {};
  return {fmt::format("Does not fit{}: rank {} needs {} and has {}, {} too little.",
                      label.empty() ? "" : fmt::format(" ({})", label), memory.rank, to_text(memory.peak()),
                      to_text(memory.capacity), to_text(memory.peak() - memory.capacity))};
}

Words shortfalls_of(const Sides& sides) {
  Words sentences;
  for (const auto& [label, result] : sides) {
    const std::string remedy = result->summary->remedy_for_memory();
    for (const std::string& shortfall : shortfall_of(result->memory, label))
      sentences.push_back(remedy.empty() ? shortfall : fmt::format("{} {}", shortfall, remedy));
  }
  return sentences;
}

}  // namespace streamsim
