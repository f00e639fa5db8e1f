#include "frontends/model/summary/pipeline_sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "core/format.h"
#include "frontends/model/summary/model_summary.h"

namespace streamsim {
namespace {

constexpr std::size_t picture_width = 96;
constexpr std::size_t samples_per_column = 64;
constexpr std::size_t samples = picture_width * samples_per_column;

struct Sample {
  std::optional<Page::Activity> activity;  // none where the stage is idle
  int micro_batch = -1;

  bool operator==(const Sample&) const = default;
};
using Samples = std::vector<Sample>;

// The collectives inside a layer count as part of its pass.
Sample sample_of(const Operator& op, const Call& call) {
  const Role role = op.about().role;
  if (role == Role::pack || role == Role::unpack ||
      (role == Role::comm &&
       (op.channel == Channel::send || op.channel == Channel::receive || op.channel == Channel::data)))
    return {Page::Activity::transfer};
  switch (call.pass) {
    case Pass::forward: return {Page::Activity::forward, call.part};
    case Pass::recompute: return {Page::Activity::recompute, call.part};
    case Pass::backward: return {Page::Activity::backward, call.part};
    case Pass::update: break;
  }
  return {Page::Activity::update};
}

// What a simulated rank runs at evenly spaced instants.
Samples sample(const Outcome& outcome, int rank) {
  const TaskGraph& graph = *outcome.job.graph;
  const Period& period = outcome.timeline.period;
  // An instant of the whole step that was not simulated looks as one in the period does.
  std::vector<std::pair<Time, std::size_t>> instants;
  for (std::size_t at = 0; at < samples; ++at) {
    const Time time = outcome.timeline.makespan.scaled((static_cast<double>(at) + 0.5) / samples);
    const std::int64_t repeats = period.more == 0 ? 0 : (time - period.start).count / period.length.count;
    instants.emplace_back(time - period.length.times(std::clamp<std::int64_t>(repeats, 0, period.more)), at);
  }
  std::ranges::sort(instants);
  Samples row(samples);
  for (const Run& run : runs_on(outcome.job, outcome.timeline, rank)) {
    auto instant = std::ranges::lower_bound(instants, std::pair(run.span->start, std::size_t{0}));
    for (; instant != instants.end() && instant->first < run.span->end; ++instant)
      if (Sample& seen = row[instant->second]; !seen.activity || seen.activity == Page::Activity::transfer)
        seen = sample_of(graph.op(run.task), graph.call(run.task));
  }
  return row;
}

std::vector<Page::Stretch> stretches_of(const Samples& row) {
  std::vector<Page::Stretch> stretches;
  for (int at = 0; at < std::ssize(row); ++at) {
    const auto& [activity, micro_batch] = row[at];
    if (!activity) continue;
    if (at == 0 || row[at] != row[at - 1]) stretches.push_back({at, at, *activity, micro_batch});
    ++stretches.back().end;
  }
  return stretches;
}

// Of the marks within a column, it takes the one that is furthest behind its share so far. A majority would hide every
// short pass, and one sample would alias with the pipeline's period.
std::string condensed(std::span<const Page::Stretch> stretches) {
  constexpr std::string_view marks = "FRbU#";
  std::string sampled(samples, '.');
  for (const Page::Stretch& stretch : stretches)
    std::fill(sampled.begin() + stretch.start, sampled.begin() + stretch.end,
              marks.at(static_cast<std::size_t>(stretch.activity)));
  std::map<char, std::int64_t> owed;
  std::string row;
  for (std::size_t at = 0; at < samples; at += samples_per_column) {
    const std::string_view column = std::string_view(sampled).substr(at, samples_per_column);
    for (const char mark : column) ++owed[mark];
    row += std::ranges::max(column, {}, [&](char mark) { return owed[mark]; });
    owed[row.back()] -= std::ssize(column);
  }
  return row;
}

// Each stage is shown by its first rank.
Page::Gantt gantt_of(const Result& result, Time length) {
  const ModelSummary& summary = model_summary(result);
  const ParallelSpec& parallel = summary.step.parallel;
  Page::Gantt gantt{result.makespan(), samples, length};
  for (int stage = 0; stage < parallel.pp; ++stage) {
    const Rank first = parallel.rank_at(stage * parallel.stage_ranks());
    const int rank = simulated_as(*result.outcome.job.folding, first);
    gantt.rows.push_back(
        {summary.name_of_rank(first), summary.training.value().idle[rank], stretches_of(sample(result.outcome, rank))});
  }
  return gantt;
}

std::string in_characters(const Page::Gantt& gantt) {
  const std::vector<std::size_t> shown = rows_at_the_ends(gantt.rows.size());
  std::string picture;
  for (const std::size_t stage : shown)
    picture += fmt::format("{:>{}}  |{}|\n", stage, std::to_string(shown.back()).size(),
                           condensed(gantt.rows[stage].stretches));
  if (const std::int64_t left_out = std::ssize(gantt.rows) - std::ssize(shown); left_out > 0)
    picture += fmt::format("and {} between these\n", counted(left_out, "stage"));
  return picture + "F forward  R recompute  b backward  U update  # transfer between stages or replicas  . idle";
}

}  // namespace

std::vector<Page::Section> pipeline_pictures(const Sides& sides) {
  Time longest;
  for (const Side& side : sides) longest = std::max(longest, side.result->makespan());
  std::vector<Page::Section> pictures;
  for (const Side& side : sides)
    if (side.result->makespan() > Time{})
      pictures.push_back({.heading = side.titled("Pipeline"), .gantt = gantt_of(*side.result, longest)});
  if (sides.size() == 1 && !pictures.empty()) {
    pictures[0].listing_note =
        fmt::format("a row for each stage, and a column every {}", to_text(longest.scaled(1.0 / picture_width)));
    pictures[0].listing = in_characters(pictures[0].gantt);
  }
  return pictures;
}

Page::Section stage_memory(const Side& side, const std::vector<MemoryUse>& stages) {
  Page::Section section{
      .heading = side.titled("Memory of each stage"),
      .bars = memory_bars(stages.front().capacity),
      .table = {{"Stage", "Rank", "Weights", "Gradients", "Optimiser", "Activations", "Workspace", "Peak", ""}}};
  for (const MemoryUse& use : stages)
    section.bars.bars.push_back(memory_bar(side.result->summary->name_of_rank(use.rank), use));
  const std::vector<std::size_t> shown = rows_at_the_ends(stages.size());
  for (const std::size_t stage : shown) {
    const MemoryUse& use = stages[stage];
    section.table.rows.push_back({{std::to_string(stage), stage},
                                  {std::to_string(use.rank), use.rank},
                                  cell_of(use.weights),
                                  cell_of(use.gradients),
                                  cell_of(use.optimizer),
                                  cell_of(use.activations),
                                  cell_of(use.workspace),
                                  cell_of(use.peak()),
                                  {use.fits() ? "" : "does not fit"}});
  }
  if (const std::int64_t left_out = std::ssize(stages) - std::ssize(shown); left_out > 0)
    section.paragraph =
        fmt::format("The table leaves out {} in the middle; --json has every one.", counted(left_out, "stage"));
  return section;
}

}  // namespace streamsim
