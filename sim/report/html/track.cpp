#include "report/html/track.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "engine/launches.h"

namespace streamsim {
namespace {

constexpr std::uint32_t host_row = 0;

// The host's time is no kernel, but kernels wait for it.
bool is_drawn(const Operator& op) { return op.about().family != Family::view || op.about().role == Role::host; }

std::vector<Slice> launches_on(const Outcome& outcome, int rank) {
  std::vector<Slice> slices;
  if (!outcome.job.rules.has_host) return slices;
  Time now;
  for (const Step& step : outcome.program.parts[outcome.job.folding->ranks()[rank].part].steps) {
    const Time start = std::exchange(now, now + host_cost(outcome.job, step));
    if (now > start) slices.push_back({.start = start, .end = now, .row = host_row, .step = &step});
  }
  return slices;
}

std::vector<Slice> slices_on(const Outcome& outcome, int rank) {
  const TaskGraph& graph = *outcome.job.graph;
  std::vector<Slice> slices = launches_on(outcome, rank);
  const bool host_has_a_stream = !graph.workload().recorded_streams.empty();
  Time host_is_free = slices.empty() ? Time{} : slices.back().end;
  for (const Run& run : runs_on(outcome.job, outcome.timeline, rank)) {
    const Operator& op = graph.op(run.task);
    if (!is_drawn(op)) continue;
    // The time between steps is scheduled on a stream of the device, but it is the host's. A row holds one at a time.
    const bool moves = op.about().role == Role::host && !host_has_a_stream && run.span->start >= host_is_free;
    if (moves) host_is_free = run.span->end;
    slices.push_back({run.span->start, run.span->end, moves ? host_row : run.span->stream + 1, run});
  }
  return slices;
}

void link_causes(const Outcome& outcome, std::vector<Slice>& slices) {
  std::unordered_map<const Span*, std::size_t> runs;
  std::map<Time, std::size_t> launches;  // by their ends
  for (std::size_t index = 0; index < slices.size(); ++index) {
    if (slices[index].step)
      launches.emplace(slices[index].end, index);
    else
      runs.emplace(slices[index].run.span, index);
  }
  const auto found_in = [](const auto& indices, auto key) {
    const auto entry = indices.find(key);
    return entry == indices.end() ? std::nullopt : std::optional(entry->second);
  };
  const auto cause_of = [&](const Span* span) {
    // Views take no time and are not drawn, so a wait for one is shown as a wait for its own cause.
    for (; span->cause != no_instance; span = &outcome.timeline.spans[span->cause])
      if (is_drawn(outcome.job.graph->op(outcome.job.folding->task_of(span->cause))))
        return found_in(runs, &outcome.timeline.spans[span->cause]);
    return found_in(launches, span->ready);
  };
  for (Slice& slice : slices) slice.cause = slice.step ? found_in(launches, slice.start) : cause_of(slice.run.span);
}

// The host never waits, so a path that begins with a launch holds every launch before it.
void mark_critical_path(const Result& result, int rank, std::vector<Slice>& slices) {
  std::vector<bool> on_path(result.outcome.job.graph->size());
  for (const PathStep& step : result.critical_path)
    if (step.rank == result.outcome.job.folding->ranks()[rank].rank) on_path[step.task] = true;
  for (auto slice = slices.rbegin(); slice != slices.rend(); ++slice) {
    if (!slice->step) slice->is_critical = on_path[slice->run.task];
    const bool waited_for_ranks = !slice->step && slice->run.span->start > slice->run.span->ready;
    const std::optional<std::size_t> cause = slice->cause;
    if (slice->is_critical && !waited_for_ranks && cause && slices[*cause].step) slices[*cause].is_critical = true;
  }
}

std::vector<Stretch> host_waits_on(const Outcome& outcome, int rank, const std::vector<Slice>& slices) {
  std::vector<Stretch> waits;
  if (slices.empty()) return waits;
  for (const LaunchWait& wait : outcome.timeline.host_waits)
    if (wait.rank == rank && wait.end <= slices.back().start) waits.push_back({wait.start, wait.end});
  for (const Slice& slice : slices)
    if (!slice.step && outcome.job.graph->op(slice.run.task).about().role == Role::host)
      waits.push_back({slice.start, slice.end});
  std::ranges::sort(waits, {}, &Stretch::start);
  return waits;
}

// A layer starts with its first compute, if it has any, as a transfer may be launched long before its layer.
std::vector<LayerPass> layers_in(const TaskGraph& graph, const std::vector<Slice>& slices) {
  std::vector<LayerPass> layers;
  std::vector<bool> has_computed;
  std::map<std::tuple<int, int, bool>, std::size_t> indices;
  for (const Slice& slice : slices) {
    if (slice.step) continue;
    const Call& call = graph.call(slice.run.task);
    if (call.repeat == no_repeat) continue;
    const bool is_backward = call.pass != Pass::forward;
    const auto [entry, is_new] = indices.try_emplace({call.repeat, call.part, is_backward}, layers.size());
    if (is_new) {
      layers.push_back({call.repeat, call.part, is_backward, {slice.start, slice.end}});
      has_computed.push_back(false);
    }
    Stretch& time = layers[entry->second].time;
    time.end = std::max(time.end, slice.end);
    if (has_computed[entry->second] || graph.op(slice.run.task).about().role != Role::compute) continue;
    time.start = slice.start;
    has_computed[entry->second] = true;
  }
  std::ranges::stable_sort(layers, {}, [](const LayerPass& layer) { return layer.time.start; });
  return layers;
}

}  // namespace

Words row_names(const Outcome& outcome) {
  Words names = outcome.program.streams;
  names.insert(names.begin(), "host");
  return names;
}

std::size_t count_slices(const Outcome& outcome, int rank) { return slices_on(outcome, rank).size(); }

Track track_of(const Result& result, int rank, std::size_t most_slices) {
  const Outcome& outcome = result.outcome;
  std::vector<Slice> slices = slices_on(outcome, rank);
  std::ranges::stable_sort(slices, {}, [](const Slice& slice) { return std::pair(slice.start, slice.end); });
  slices.resize(std::min(slices.size(), most_slices));
  link_causes(outcome, slices);
  mark_critical_path(result, rank, slices);
  Track track{.host_waits = host_waits_on(outcome, rank, slices), .layers = layers_in(*outcome.job.graph, slices)};
  track.slices = std::move(slices);
  return track;
}

}  // namespace streamsim
