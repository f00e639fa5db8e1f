#include "frontends/model/summary/pipeline_sections.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/format.h"

namespace streamsim {
namespace {

constexpr std::size_t picture_width = 96;
constexpr std::size_t samples_per_column = 64;
constexpr std::size_t samples = picture_width * samples_per_column;
constexpr char idle = '.';
constexpr char transfer = '#';

// The collectives inside a layer count as part of its pass.
char mark_of(const Operator& op, const Call& call) {
  if (op.about().role == Role::comm &&
      (op.channel == Channel::send || op.channel == Channel::receive || op.channel == Channel::data))
    return transfer;
  if (op.about().role == Role::pack || op.about().role == Role::unpack) return transfer;
  constexpr std::string_view by_pass = "FRbU";
  return by_pass.at(static_cast<std::size_t>(call.pass));
}

// For each simulated rank, what runs at evenly spaced instants.
Words sample(const Outcome& outcome) {
  const Job& job = outcome.job;
  const double scale = samples / outcome.timeline.makespan.real();
  const auto samples_before = [&](Time time) {
    return std::min(samples, static_cast<std::size_t>(std::lround(time.real() * scale)));
  };
  Words rows(job.folding->ranks().size(), std::string(samples, idle));
  for (TaskId task = 0; task < job.graph->size(); ++task) {
    const std::vector<Participant>& participants = job.participants(task);
    for (int participant = 0; participant < std::ssize(participants); ++participant) {
      const Span& span = outcome.timeline.spans[job.folding->instance(task, participant)];
      for (std::size_t at = samples_before(span.start); at < samples_before(span.end); ++at) {
        char& cell = rows[participants[participant].rank][at];
        if (cell == idle || cell == transfer) cell = mark_of(job.graph->op(task), job.graph->call(task));
      }
    }
  }
  return rows;
}

// Of the marks within a column, it takes the one that is furthest behind its share so far. A majority would hide every
// short pass, and one sample would alias with the pipeline's period.
std::string condensed(std::string_view sampled) {
  std::map<char, std::int64_t> owed;
  std::string row;
  for (std::size_t at = 0; at < samples; at += samples_per_column) {
    const std::string_view column = sampled.substr(at, samples_per_column);
    for (const char mark : column) ++owed[mark];
    row += std::ranges::max(column, {}, [&](char mark) { return owed[mark]; });
    owed[row.back()] -= std::ssize(column);
  }
  return row;
}

}  // namespace

Page::Section pipeline_picture(const ParallelSpec& parallel, const Outcome& outcome) {
  const Words rows = sample(outcome);
  const std::vector<std::size_t> shown = rows_at_the_ends(parallel.pp);
  std::string picture;
  for (const std::size_t stage : shown) {
    const int rank =
        simulated_as(*outcome.job.folding, parallel.rank_at(static_cast<int>(stage) * parallel.stage_ranks()));
    picture += fmt::format("{:>{}}  |{}|\n", stage, std::to_string(shown.back()).size(), condensed(rows[rank]));
  }
  if (const std::int64_t left_out = parallel.pp - std::ssize(shown); left_out > 0)
    picture += fmt::format("and {} between these\n", counted(left_out, "stage"));
  return {.heading = fmt::format("Pipeline: a row for each stage, and a column every {}",
                                 to_text(outcome.timeline.makespan.scaled(1.0 / picture_width))),
          .listing =
              picture + "F forward  R recompute  b backward  U update  # transfer between stages or replicas  . idle"};
}

Page::Section stage_memory(const Side& side, const std::vector<MemoryUse>& stages) {
  Page::Section section{
      .heading = side.titled("Memory of each stage"),
      .table = {{"Stage", "Rank", "Weights", "Gradients", "Optimiser", "Activations", "Workspace", "Peak", ""}}};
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
