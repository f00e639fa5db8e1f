#include "report/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <span>

#include "report/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_rows = 24;

struct Tally {
  std::int64_t calls = 0;
  Time time;
  double mma_ops = 0;
  double hbm_bytes = 0;
  double sent_bytes = 0;
  const Cost* longest = nullptr;  // speaks for the group, whose members may differ in shape

  void add(const Operator& op, const Run& run) {
    ++calls;
    time += duration_of(run);
    mma_ops += run.cost->work.total_mma_ops();
    hbm_bytes += run.cost->work.traffic().real();
    if (const auto* transfer = std::get_if<Transfer>(&op.sizes)) sent_bytes += transfer->bytes.real();
    if (!longest || run.cost->duration > longest->duration) longest = run.cost;
  }

  // Of the resource that bounds it.
  std::string rate() const {
    if (time.count == 0 || longest->bound == Bound::given) return "";
    if (longest->bound == Bound::matrix) return to_text(OpRate{mma_ops / seconds(time)});
    const double bytes = sent_bytes > 0 ? sent_bytes : hbm_bytes;
    return bytes > 0 ? to_text(Bandwidth{bytes / seconds(time)}) : "";
  }
};

struct Group {
  const Operator* op;
  std::vector<Tally> sides;
};

std::vector<Group> groups_of(const Sides& sides) {
  std::vector<Group> groups;
  std::map<std::pair<std::string_view, OpKind>, std::size_t> index;
  const Rank rank = last_rank_of(sides.front().result->outcome);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const Outcome& outcome = sides[side].result->outcome;
    for (const Run& run : kernels_on(outcome, simulated_as(*outcome.job.fleet, rank))) {
      const Operator& op = outcome.job.graph->op(run.task);
      const auto [entry, is_new] = index.try_emplace({op.label(), op.kind}, groups.size());
      if (is_new) groups.push_back({&op, std::vector<Tally>(sides.size())});
      groups[entry->second].sides[side].add(op, run);
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [](const Group& group) { return group.sides.front().time; });
  return groups;
}

std::span<const Group> shown(const std::vector<Group>& groups) {
  return std::span(groups).first(std::min(groups.size(), most_rows));
}

std::string note_on_the_rest(const std::vector<Group>& groups) {
  if (groups.size() <= most_rows) return "";
  Time time;
  for (const Group& group : std::span(groups).subspan(most_rows)) time += group.sides.front().time;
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
  const std::vector<Group> groups = groups_of(sides_of(result));
  Table table("llrrrrlrl");
  table.add({"Operator", "Kind", "Calls", "Each", "Total", "Share", "Bound", "Rate", "Estimator"});
  for (const Group& group : shown(groups)) {
    const Tally& tally = group.sides.front();
    table.add({group.op->label(), std::string(group.op->kind_name()), with_commas(tally.calls),
               to_text(Time{tally.time.count / tally.calls}), to_text(tally.time),
               percent(share(tally.time, result.makespan())), std::string(name_of(tally.longest->bound)), tally.rate(),
               tally.longest->estimator});
  }
  return table.text() + note_on_the_rest(groups);
}

std::string operator_table(const Comparison& comparison) {
  const std::vector<Group> groups = groups_of(sides_of(comparison));
  Table table("llllrrrrr");
  table.add({"Operator", "Kind", "Bound", "Estimator", "Calls", "Single", "Calls", "Multi", "Change"});
  for (const Group& group : shown(groups)) {
    const Tally& single = group.sides.front();
    const Tally& multi = group.sides.back();
    const Cost& cost = single.longest ? *single.longest : *multi.longest;
    const bool changed = single.time.count > 0 && single.time != multi.time;
    table.add({group.op->label(), std::string(group.op->kind_name()), std::string(name_of(cost.bound)), cost.estimator,
               with_commas(single.calls), to_text(single.time), with_commas(multi.calls), to_text(multi.time),
               changed ? fmt::format("{:+.1f}%", 100 * (share(multi.time, single.time) - 1)) : ""});
  }
  return table.text() + note_on_the_rest(groups);
}

std::string operator_listing(const Side& side) {
  const Outcome& outcome = side.result->outcome;
  const std::string suffix = side.label.empty() ? "" : fmt::format(": {}", side.label);
  const std::vector<SimulatedRank>& ranks = outcome.job.fleet->ranks();
  std::string text;
  for (int rank = 0; rank < std::ssize(ranks); ++rank)
    text += section(fmt::format("Every operator on {}{}", describe(ranks[rank]), suffix), runs_table(outcome, rank));
  for (const RankProgram& part : outcome.program.parts)
    text +=
        section(fmt::format("Stream program of {}{}", describe_ranks(part.ranks), suffix), steps_table(outcome, part));
  return text;
}

}  // namespace streamsim
