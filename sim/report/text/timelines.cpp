#include "report/text/timelines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/excerpt.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr std::size_t most_streams = 12;
constexpr std::size_t longest_stream_name = 14;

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

std::string text_timelines(const Sides& sides) {
  const auto [title, windows, longest] = excerpt_of(sides);
  std::size_t name_width = 0;
  for (std::size_t side = 0; side < sides.size(); ++side)
    for (const auto& [stream, runs] : windows[side].rows)
      name_width = std::max(name_width, text_width(sides[side].result->outcome.program.streams[stream]));
  const bool is_split = std::ranges::any_of(windows, &Window::is_split);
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
  return section(title, text);
}

}  // namespace streamsim
