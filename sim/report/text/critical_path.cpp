#include "report/text/critical_path.h"

#include <fmt/core.h>

#include <algorithm>

#include <map>
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_steps = 12;

std::string summary(const Result& result) {
  const Period& period = result.outcome.timeline.period;
  std::int64_t operators = 0;
  std::map<Holdup, std::int64_t> waits;
  Time compute;
  Time comm;
  Time host;
  Time covered;  // a recv runs alongside its send
  for (const PathStep& step : result.critical_path) {
    const Role role = result.outcome.job.graph->op(step.task).about().role;
    if (step.holdup == Holdup::host) host += period.in_whole(step.span.ready);
    operators += period.times(step.span.start);
    waits[step.holdup] += period.times(step.span.start);
    (role == Role::comm   ? comm
     : role == Role::host ? host
                          : compute) +=
        period.in_whole(step.span.end) - period.in_whole(std::max(covered, step.span.start));
    covered = step.span.end;
  }
  const auto steps = [&](Holdup holdup) { return with_commas(waits[holdup]); };
  return paragraph(
      fmt::format("{}: {} of compute, {} of communication{} and {} of sync overhead. Waits: {} for data, {} for a "
                  "stream, {} for a late rank.",
                  counted(operators, "operator"), to_text(compute), to_text(comm),
                  host > Time{} ? fmt::format(", {} of the host", to_text(host)) : "",
                  to_text(result.makespan() - compute - comm - host), steps(Holdup::data), steps(Holdup::stream),
                  steps(Holdup::late_rank)));
}

std::string wait_of(const Result& result, std::size_t index) {
  const PathStep& step = result.critical_path[index];
  switch (step.holdup) {
    case Holdup::data: return "data";
    case Holdup::stream: return "stream";
    case Holdup::host: return "its launch";
    case Holdup::late_rank:
      return fmt::format("late rank {}, by {}", result.critical_path[index - 1].rank,
                         to_text(step.span.start - step.span.ready));
    default: return "";
  }
}

}  // namespace

std::string critical_path_section(const Side& side, Detail detail) {
  const Result& result = *side.result;
  const std::vector<PathStep>& path = result.critical_path;
  const std::size_t shown = detail == Detail::summary ? std::min(path.size(), most_steps) : path.size();
  const std::size_t first = (path.size() - shown) / 2;
  Table table("lrlrrl");
  table.add({"Operator", "Rank", "Stream", "Start (us)", "Time", "Waited for"});
  for (std::size_t index = first; index < first + shown; ++index) {
    const PathStep& step = path[index];
    table.add({result.outcome.job.graph->name(step.task), std::to_string(step.rank),
               result.outcome.program.streams[step.span.stream], fmt::format("{:.3f}", 1e6 * seconds(step.span.start)),
               to_text(step.span.end - step.span.start), wait_of(result, index)});
  }
  const MicroBatches& micro_batches = result.outcome.job.graph->workload().micro_batches;
  const std::string place = micro_batches.left_out == 0
                                ? "its middle"
                                : fmt::format("a step of {} micro-batches, whose steady state the other {} repeat",
                                              with_commas(micro_batches.built), with_commas(micro_batches.left_out));
  const bool is_all = shown == path.size() && micro_batches.left_out == 0;
  const std::string note = is_all ? "" : paragraph(fmt::format("These are from {}; --ops lists every one.", place));
  return section(side.label.empty() ? "Critical path" : fmt::format("Critical path: {}", side.label),
                 summary(result) + table.text() + note);
}

}  // namespace streamsim
