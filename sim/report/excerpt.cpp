#include "report/excerpt.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace streamsim {
namespace {

// The part of a step that is drawn: a repeat, and in training only its backward pass in one micro-batch.
struct Focus {
  int repeat = no_repeat;
  std::optional<int> micro_batch;

  int following() const { return micro_batch ? repeat - 1 : repeat + 1; }

  // Transfers are left out of a backward pass, as they may be moved far from their layer.
  bool covers(const TaskGraph& graph, TaskId task) const {
    if (!micro_batch) return true;
    const Call& call = graph.call(task);
    return call.part == *micro_batch && (call.pass == Pass::backward || call.pass == Pass::recompute) &&
           graph.op(task).about().role == Role::compute;
  }

  std::string title(std::string_view repeat_noun) const {
    if (repeat == no_repeat) return "Timeline";
    return fmt::format("Timeline of {} {}{}, until the next one starts", repeat_noun, repeat,
                       micro_batch ? fmt::format(" going backward in micro-batch {}", *micro_batch) : "");
  }
};

bool has_backward_pass(const Outcome& outcome) {
  return std::ranges::count(outcome.job.graph->workload().calls, Pass::backward, &Call::pass) > 0;
}

int left_out_of(const Result& result) { return result.outcome.job.graph->workload().micro_batches.left_out; }

Focus focus_of(const Result& result) {
  const bool trains = has_backward_pass(result.outcome);
  const Outcome& outcome = result.outcome;
  std::map<int, int> last_parts;  // by repeat
  for (const Run& run : kernels_on(outcome, outcome.timeline.last_rank)) {
    const Call& call = outcome.job.graph->call(run.task);
    if (call.repeat == no_repeat || (trains && call.pass != Pass::backward)) continue;
    last_parts[call.repeat] = std::max(last_parts[call.repeat], call.part);
  }
  if (last_parts.size() < (trains ? 1U : 2U)) return {};
  auto middle = std::next(last_parts.begin(), (std::ssize(last_parts) - 1) / 2);
  if (!trains) return {.repeat = middle->first};
  // The first layer of a chunk is followed by another stage's.
  if (!last_parts.contains(middle->first - 1) && last_parts.contains(middle->first + 1)) ++middle;
  return {middle->first, middle->second};
}

// Overlap crosses the borders of a layer, so what it costs is the time from its start to the start of the next.
// Repeats that do not follow one another are drawn to their own end.
std::optional<Window> span_of_repeat(const TaskGraph& graph, const std::vector<Run>& kernels, const Focus& focus) {
  std::optional<Window> own;
  std::optional<Time> next;
  for (const Run& run : kernels) {
    const Span& span = *run.span;
    const int index = graph.call(run.task).repeat;
    if (index == no_repeat || !focus.covers(graph, run.task)) continue;
    if (index == focus.following()) next = std::min(next.value_or(span.start), span.start);
    if (index != focus.repeat) continue;
    own = own ? Window{std::min(own->start, span.start), std::max(own->end, span.end)} : Window{span.start, span.end};
  }
  if (own && next && *next > own->start) own->end = *next;
  return own;
}

Window window_of(const Outcome& outcome, Rank rank, const Focus& focus) {
  const TaskGraph& graph = *outcome.job.graph;
  std::vector<Run> kernels = kernels_on(outcome, simulated_as(*outcome.job.folding, rank));
  const Period& period = outcome.timeline.period;
  const Window whole{{}, outcome.timeline.makespan - period.length.times(period.more)};
  Window window = span_of_repeat(graph, kernels, focus).value_or(whole);
  window.rank = rank;
  std::erase_if(kernels,
                [&](const Run& run) { return run.span->end <= window.start || run.span->start >= window.end; });
  std::ranges::stable_sort(kernels, {}, [](const Run& run) { return run.span->start; });
  for (const Run& run : kernels) {
    window.rows[run.span->stream].push_back(run);
    window.is_split = window.is_split || (!focus.micro_batch && graph.call(run.task).part > 0);
  }
  return window;
}

}  // namespace

Excerpt excerpt_of(const Sides& sides) {
  const Result& first = *sides.front().result;
  Focus focus = focus_of(first);
  // Gradients are reduced beside the last backward pass, but that has no forward pass to pair with.
  const bool is_last = focus.micro_batch && !sides.back().result->outcome.rewrites.paired_passes;
  if (is_last) *focus.micro_batch += left_out_of(first);
  if (focus.micro_batch && !is_last) {
    for (const Side& side : sides)
      if (left_out_of(*side.result) > 0)
        focus.micro_batch =
            std::min(*focus.micro_batch, side.result->outcome.job.graph->workload().micro_batches.built - 1);
    *focus.micro_batch /= 4;
  }
  Excerpt excerpt{focus.title(first.summary->outline().repeat)};
  for (const Side& side : sides) {
    // In a pipeline, another rank may not have the layer.
    const Rank rank = (has_backward_pass(first.outcome) ? first : *side.result).last_rank();
    Focus own = focus;
    if (is_last) *own.micro_batch -= left_out_of(*side.result);
    excerpt.windows.push_back(window_of(side.result->outcome, rank, own));
    excerpt.longest = std::max(excerpt.longest, excerpt.windows.back().length());
  }
  return excerpt;
}

}  // namespace streamsim
