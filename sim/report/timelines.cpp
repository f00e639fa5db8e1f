#include "report/timelines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "report/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_streams = 12;
constexpr std::size_t longest_stream_name = 14;

// What is drawn of one side.
struct Window {
  Time start;
  Time end;
  std::map<StreamId, std::vector<Run>> rows;
  Rank rank = 0;
  bool is_split = false;

  Time length() const { return end - start; }
};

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

Focus focus_of(const Result& result) {
  const Outcome& outcome = result.outcome;
  std::map<int, int> last_parts;  // by repeat
  for (const Run& run : kernels_on(outcome, outcome.timeline.last_rank)) {
    const Call& call = outcome.job.graph->call(run.task);
    if (call.repeat == no_repeat || (result.training && call.pass != Pass::backward)) continue;
    last_parts[call.repeat] = std::max(last_parts[call.repeat], call.part);
  }
  if (last_parts.size() < (result.training ? 1U : 2U)) return {};
  auto middle = std::next(last_parts.begin(), (std::ssize(last_parts) - 1) / 2);
  if (!result.training) return {.repeat = middle->first};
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
  std::vector<Run> kernels = kernels_on(outcome, simulated_as(*outcome.job.fleet, rank));
  const Window whole{{}, outcome.timeline.makespan};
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

// Letters for the operators whose bars are too narrow for their names.
class Legend {
 public:
  char letter_for(const std::string& name) {
    const auto index = static_cast<std::size_t>(std::ranges::find(names_, name) - names_.begin());
    if (index == letters.size()) return '*';
    if (index == names_.size()) names_.push_back(name);
    return letters[index];
  }

  std::string text() const {
    constexpr std::size_t columns = 6;
    std::vector<Words> rows(ceil_div(std::ssize(names_), columns));
    for (std::size_t index = 0; index < names_.size(); ++index)
      rows[index / columns].push_back(fmt::format("{} {}", letters[index], names_[index]));
    if (names_.size() == letters.size()) rows.back().emplace_back("* others");
    Table table(std::string(columns, 'l'));
    for (const Words& row : rows) table.add(row);
    return table.text();
  }

 private:
  static constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
  Words names_;
};

class Canvas {
 public:
  Canvas(Time length, std::size_t name_width)
      : length_(length), name_width_(name_width), columns_(page_width - margin.size() - name_width - 3) {}

  std::string rows(const Outcome& outcome, const Window& window) {
    std::string text;
    std::size_t drawn = 0;
    for (const auto& [stream, runs] : window.rows) {
      if (++drawn > most_streams)
        return text +
               paragraph(fmt::format("and {} more; --trace has every stream", window.rows.size() - most_streams));
      text += line(outcome.program.streams[stream], "|" + bars(*outcome.job.graph, window, runs) + "|");
    }
    return text;
  }

  std::string axis() const {
    constexpr int intervals = 4;
    std::string ruler;
    std::string times;
    for (int tick = 0; tick <= intervals; ++tick) {
      const std::size_t at = (columns_ + 1) * tick / intervals;
      const std::string time = to_text(length_.scaled(static_cast<double>(tick) / intervals));
      ruler = padded(ruler, at, '-').append("+");
      times = padded(times, tick == intervals ? at + 1 - time.size() : at).append(time);
    }
    return line("", ruler) + line("", times);
  }

  const Legend& legend() const { return legend_; }

 private:
  std::string line(std::string_view name, const std::string& drawing) const {
    return fmt::format("{}{} {}\n", margin, padded(clipped(name, name_width_), name_width_), drawing);
  }

  std::size_t column(const Window& window, Time time) const {
    return std::lround(share(std::clamp(time, window.start, window.end) - window.start, length_) * columns_);
  }

  std::string bars(const TaskGraph& graph, const Window& window, const std::vector<Run>& runs) {
    std::string text;
    for (const Run& run : runs) {
      const std::size_t first = column(window, run.span->start);
      const std::size_t last = column(window, run.span->end);
      if (last == first) continue;
      const std::string part = window.is_split ? fmt::format("/{}", graph.call(run.task).part) : "";
      text = padded(text, first, '.') + bar(graph.op(run.task), part, last - first);
    }
    return padded(text, column(window, window.end), '.');
  }

  std::string bar(const Operator& op, const std::string& part, std::size_t width) {
    if (width <= 2) return std::string(width, legend_.letter_for(op.label()));
    const std::size_t room = width - 2;
    std::string label = printable(op.label());
    if (text_width(label + part) > room) label = legend_.letter_for(op.label());
    if (text_width(label + part) <= room) label += part;
    return "[" + padded(label, room, op.about().communicates() ? '#' : '=') + "]";
  }

  Time length_;
  std::size_t name_width_;
  std::size_t columns_;
  Legend legend_;
};

}  // namespace

std::string text_timelines(const Sides& sides, std::string_view repeat_noun) {
  const Result& first = *sides.front().result;
  const Focus focus = focus_of(first);
  std::vector<Window> windows;
  Time longest;
  std::size_t name_width = 0;
  bool is_split = false;
  for (const Side& side : sides) {
    // In a pipeline, another rank may not have the layer.
    const Rank rank = last_rank_of((first.training ? first : *side.result).outcome);
    const Window& window = windows.emplace_back(window_of(side.result->outcome, rank, focus));
    longest = std::max(longest, window.length());
    is_split = is_split || window.is_split;
    for (const auto& [stream, runs] : window.rows)
      name_width = std::max(name_width, text_width(side.result->outcome.program.streams[stream]));
  }
  if (longest.count == 0) return "";

  Canvas canvas(longest, std::min(name_width, longest_stream_name));
  std::string text;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const Outcome& outcome = sides[side].result->outcome;
    text += paragraph(
        fmt::format("{}: {} on rank {}", sides[side].label, to_text(windows[side].length()), windows[side].rank));
    text += canvas.rows(outcome, windows[side]);
  }
  text += canvas.axis();
  text +=
      paragraph(fmt::format("[==] compute  [##] communication  ... idle{}", is_split ? "  /N part of the batch" : ""));
  text += canvas.legend().text();
  return section(focus.title(repeat_noun), text);
}

}  // namespace streamsim
