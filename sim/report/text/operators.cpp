#include "report/text/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "report/operator_groups.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_rows = 24;

std::vector<OperatorGroup> groups_of(const Sides& sides) {
  return operator_groups(sides, sides.front().result->last_rank());
}

// Of the resource that bounds it.
std::string rate_of(const OperatorSum& sum, Bound bound) {
  if (sum.time.count == 0 || bound == Bound::given) return "";
  if (bound == Bound::matrix) return to_text(OpRate{sum.mma_ops / seconds(sum.time)});
  const double bytes = sum.sent_bytes > 0 ? sum.sent_bytes : sum.hbm_bytes;
  return bytes > 0 ? to_text(Bandwidth{bytes / seconds(sum.time)}) : "";
}

std::span<const OperatorGroup> shown(const std::vector<OperatorGroup>& groups) {
  return std::span(groups).first(std::min(groups.size(), most_rows));
}

std::string note_on_the_rest(const std::vector<OperatorGroup>& groups) {
  if (groups.size() <= most_rows) return "";
  Time time;
  for (const OperatorGroup& group : std::span(groups).subspan(most_rows)) time += group.sides.front().time;
  return paragraph(fmt::format("and {}, {} in all; --ops lists every one",
                               counted(std::ssize(groups) - std::ssize(shown(groups)), "shorter operator"),
                               to_text(time)));
}

std::string runs_table(const Outcome& outcome, int rank) {
  std::vector<Run> runs = runs_on(outcome.job, outcome.timeline, rank);
  if (runs.empty()) return "";
  std::ranges::stable_sort(runs, {}, [](const Run& run) { return run.span->start; });
  Table table("lllrrll");
  table.add({"Operator", "Kind", "Stream", "Start (us)", "Time", "Bound", "Estimator"});
  for (const Run& run : runs)
    table.add({outcome.job.graph->name(run.task), std::string(outcome.job.graph->op(run.task).kind_name()),
               outcome.program.streams[run.span->stream], fmt::format("{:.3f}", 1e6 * seconds(run.span->start)),
               to_text(duration_of(run)), std::string(name_of(run.cost->bound)), run.cost->estimator});
  return table.text();
}

std::string steps_table(const Outcome& outcome, const RankProgram& part) {
  Table table("lll");
  for (const Step& step : part.steps)
    table.add({step.kind == Step::barrier ? "" : outcome.program.streams[step.stream], std::string(verb_of(step.kind)),
               target_of(step, outcome)});
  return table.text();
}

}  // namespace

std::string operator_table(const Result& result) {
  const std::vector<OperatorGroup> groups = groups_of(sides_of(result));
  Table table("llrrrrlrl");
  table.add({"Operator", "Kind", "Calls", "Each", "Total", "Share", "Bound", "Rate", "Estimator"});
  for (const OperatorGroup& group : shown(groups)) {
    const OperatorSum& tally = group.sides.front();
    const Cost& cost = *group.longest.cost;
    table.add({group.op().label(), std::string(group.op().kind_name()), with_commas(tally.calls),
               to_text(Time{tally.time.count / tally.calls}), to_text(tally.time),
               percent(share(tally.time, result.makespan())), std::string(name_of(cost.bound)),
               rate_of(tally, cost.bound), cost.estimator});
  }
  return table.text() + note_on_the_rest(groups);
}

std::string operator_table(const Comparison& comparison) {
  const std::vector<OperatorGroup> groups = groups_of(sides_of(comparison));
  Table table("llllrrrrr");
  table.add({"Operator", "Kind", "Bound", "Estimator", "Calls", "Single", "Calls", "Multi", "Change"});
  for (const OperatorGroup& group : shown(groups)) {
    const OperatorSum& single = group.sides.front();
    const OperatorSum& multi = group.sides.back();
    const Cost& cost = *group.longest.cost;
    const bool changed = single.time.count > 0 && single.time != multi.time;
    table.add({group.op().label(), std::string(group.op().kind_name()), std::string(name_of(cost.bound)),
               cost.estimator, with_commas(single.calls), to_text(single.time), with_commas(multi.calls),
               to_text(multi.time),
               changed ? fmt::format("{:+.1f}%", 100 * (share(multi.time, single.time) - 1)) : ""});
  }
  return table.text() + note_on_the_rest(groups);
}

std::string operator_listing(const Side& side) {
  const Outcome& outcome = side.result->outcome;
  const std::string suffix = side.label.empty() ? "" : fmt::format(": {}", side.label);
  const std::vector<SimulatedRank>& ranks = outcome.job.folding->ranks();
  std::string text;
  for (int rank = 0; rank < std::ssize(ranks); ++rank)
    text += section(
        fmt::format("Every operator on {}{}", describe(ranks[rank], fmt::format("rank {}", ranks[rank].rank)), suffix),
        runs_table(outcome, rank));
  for (const RankProgram& part : outcome.program.parts)
    text +=
        section(fmt::format("Stream program of {}{}", describe_ranks(part.ranks), suffix), steps_table(outcome, part));
  return text;
}

}  // namespace streamsim
