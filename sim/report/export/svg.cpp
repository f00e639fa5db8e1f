#include "report/export/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "report/excerpt.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

constexpr double svg_width = 960;
constexpr double inset = 20;
constexpr double plot_left = 130;
constexpr double plot_width = svg_width - plot_left - 90;
constexpr double character_width = 6.4;  // of a label, since a picture cannot measure its text

// The hues of the report page, which readers with any common colour blindness tell apart.
constexpr std::string_view style = R"(
text{font:12px system-ui,'Segoe UI',Helvetica,Arial,sans-serif;fill:#1f2328}
.title{font-size:18px;font-weight:600}.heading{font-weight:600}.quiet{fill:#59636e}.end{text-anchor:end}
.middle{text-anchor:middle}.on-compute{fill:#fff;font-size:11px}.on-comm{fill:#000;font-size:11px}
.paper{fill:#fff}.idle{fill:#e6eaef}.compute{fill:#0072b2}.both{fill:#f0ac1c}.exposed{fill:#d55e00}
.host{fill:#929ba7}
@media (prefers-color-scheme:dark){text{fill:#e6edf3}.quiet{fill:#9aa4af}.paper{fill:#0d1117}.idle{fill:#262c36}}
)";

std::string xml_escaped(std::string_view text) {
  std::string result;
  for (const char each : printable(text))
    result += each == '<' ? "&lt;" : each == '>' ? "&gt;" : each == '&' ? "&amp;" : std::string(1, each);
  for (const std::string_view forbidden : {"\uFFFE", "\uFFFF"})  // in XML
    for (std::size_t at = 0; (at = result.find(forbidden, at)) != std::string::npos;)
      result.replace(at, forbidden.size(), "\uFFFD");
  return result;
}

// A round step that gives four to ten ticks.
Time axis_step_for(Time length) {
  const double decade = std::pow(10, std::floor(std::log10(length.real() / 4)));
  const double steps = length.real() / decade;
  return {std::max<std::int64_t>(1, std::llround(decade * (steps > 20 ? 5 : steps > 10 ? 2 : 1)))};
}

// When no compute runs in a window, and so communication is exposed.
class ComputeGaps {
 public:
  ComputeGaps(const TaskGraph& graph, const Window& window) {
    std::multimap<Time, Time> busy{{window.end, window.end}};
    for (const auto& [stream, runs] : window.rows)
      for (const Run& run : runs)
        if (graph.op(run.task).about().role != Role::comm) busy.emplace(run.span->start, run.span->end);
    Time covered = window.start;
    for (const auto& [start, end] : busy) {
      if (start > covered) starts_by_end_.emplace(start, covered);
      covered = std::max(covered, end);
    }
  }

  std::vector<std::pair<Time, Time>> within(const Span& span) const {
    std::vector<std::pair<Time, Time>> gaps;
    for (auto gap = starts_by_end_.upper_bound(span.start); gap != starts_by_end_.end() && gap->second < span.end;
         ++gap)
      gaps.emplace_back(std::max(gap->second, span.start), std::min(gap->first, span.end));
    return gaps;
  }

 private:
  std::map<Time, Time> starts_by_end_;
};

// Draws from the top down.
class Picture {
 public:
  void title(const std::string& name, const std::string& answer) {
    text(inset, y_ += 32, "title", clipped(name, 85));
    text(inset, y_ += 22, "", answer);
  }

  void steps(const Sides& sides) {
    text(inset, y_ += 32, "heading", "The whole step");
    Time longest{1};
    for (const Side& side : sides) longest = std::max(longest, side.result->makespan());
    y_ += 8;
    for (const Side& side : sides) {
      const Breakdown& parts = side.result->breakdown;
      const std::array times{parts.compute - parts.overlapped, parts.overlapped, parts.exposed_comm, parts.host_bound,
                             parts.idle - parts.host_bound};
      double x = plot_left;
      for (std::size_t part = 0; part < times.size(); ++part) {
        const double length = plot_width * share(times.at(part), longest);
        box(std::exchange(x, x + length), length, 18, part_styles.at(part));
      }
      text(plot_left - 8, y_ + 13, "end", side.label);
      text(x + 8, y_ + 13, "", to_text(side.result->makespan()));
      y_ += 22;
    }
    legend(std::ranges::any_of(sides, [](const Side& side) { return side.result->breakdown.host_bound > Time{}; }));
  }

  void timelines(const Sides& sides) {
    const Excerpt excerpt = excerpt_of(sides);
    if (excerpt.longest == Time{}) return;
    text(inset, y_ += 34, "heading", excerpt.title);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const Window& window = excerpt.windows[side];
      const std::string label = sides[side].label.empty() ? "" : fmt::format("{}: ", sides[side].label);
      text(plot_left, y_ += 22, "quiet", fmt::format("{}{} on rank {}", label, to_text(window.length()), window.rank));
      y_ += 6;
      streams(sides[side].result->outcome, window, excerpt.longest);
    }
    y_ += 4;
    for (Time tick; tick <= excerpt.longest; tick += axis_step_for(excerpt.longest)) {
      const double x = plot_left + plot_width * share(tick, excerpt.longest);
      box(x, 1, 5, "quiet");
      text(x, y_ + 19, "quiet middle", tick == Time{} ? "0" : to_text(tick));
    }
    y_ += 19;
  }

  std::string finish(const std::string& description) && {
    return fmt::format(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1:.0f}\" viewBox=\"0 0 {0} {1:.0f}\" "
        "role=\"img\">\n<title>{2}</title>\n<style>{3}</style>\n<rect class=\"paper\" width=\"100%\" "
        "height=\"100%\"/>\n"
        "{4}</svg>\n",
        svg_width, y_ + inset, xml_escaped(description), style, body_);
  }

 private:
  static constexpr std::array<std::string_view, 5> part_styles{"compute", "both", "exposed", "host", "idle"};

  void text(double x, double y, std::string_view styles, std::string_view words) {
    body_ += fmt::format("<text class=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\">{}</text>\n", styles, x, y, xml_escaped(words));
  }

  void box(double x, double length, double height, std::string_view styles) {
    if (length <= 0) return;
    body_ += fmt::format("<rect class=\"{}\" x=\"{:.1f}\" y=\"{:.1f}\" width=\"{:.1f}\" height=\"{:.1f}\"/>\n", styles,
                         x, y_, length, height);
  }

  void legend(bool waits_for_host) {
    constexpr std::array<std::string_view, 5> names{"compute", "both at once", "exposed communication",
                                                    "waiting for the host", "idle"};
    double x = plot_left;
    y_ += 4;
    for (std::size_t part = 0; part < names.size(); ++part) {
      if (part_styles.at(part) == "host" && !waits_for_host) continue;
      box(x, 10, 10, part_styles.at(part));
      text(x + 15, y_ + 9, "quiet", names.at(part));
      x += 40 + character_width * static_cast<double>(names.at(part).size());
    }
    y_ += 10;
  }

  // Many streams, such as a device's lanes, get thin rows with no labels.
  void streams(const Outcome& outcome, const Window& window, Time axis) {
    const bool roomy = window.rows.size() <= 12;
    const double pitch = roomy ? 27 : std::max(2.0, std::floor(300 / static_cast<double>(window.rows.size())));
    if (!roomy) text(plot_left - 8, y_ + 12, "quiet end", counted(std::ssize(window.rows), "stream"));
    const auto place = [&](Time time) {
      return plot_left + plot_width * share(std::clamp(time, window.start, window.end) - window.start, axis);
    };
    const TaskGraph& graph = *outcome.job.graph;
    const ComputeGaps gaps(graph, window);
    for (const auto& [stream, runs] : window.rows) {
      const double height = pitch - (roomy ? 3 : 0.5);
      if (roomy) text(plot_left - 8, y_ + 16, "quiet end", clipped(outcome.program.streams[stream], 16));
      box(plot_left, place(window.end) - plot_left, height, "idle");
      double drawn_to = 0;
      for (const Run& run : runs) {
        const double left = std::max(drawn_to, place(run.span->start));
        const double length = place(run.span->end) - left;
        if (length <= 0) continue;  // under the one before it, which bounds the size of the file
        drawn_to = left + std::max(length, 0.5);
        const Frame frame{left, drawn_to - left, height};
        std::vector<Frame> exposed;
        for (const auto& [start, end] : gaps.within(*run.span))
          exposed.push_back({place(start), place(end) - place(start), height});
        bar(graph.op(run.task), frame, exposed, place(run.span->end) - place(run.span->start));
        if (roomy) name(graph, run.task, window, frame);
      }
      y_ += pitch;
    }
  }

  struct Frame {
    double left;
    double length;
    double height;
  };

  // `length` is the operator's own, which a frame may exceed in order to be seen.
  void bar(const Operator& op, Frame frame, const std::vector<Frame>& exposed, double length) {
    constexpr double thinnest = 0.5;
    if (frame.length > 3) frame.length -= 1;
    if (!op.about().communicates()) return box(frame.left, frame.length, frame.height, "compute");
    double hidden = length;
    for (const Frame& part : exposed) hidden -= part.length;
    if (hidden < std::min(thinnest, length / 2)) return box(frame.left, frame.length, frame.height, "exposed");
    box(frame.left, frame.length, frame.height, "both");
    for (const Frame& part : exposed)
      if (part.length >= thinnest)
        box(part.left, std::min(part.length, frame.left + frame.length - part.left), frame.height, "exposed");
  }

  void name(const TaskGraph& graph, TaskId task, const Window& window, Frame frame) {
    const Operator& op = graph.op(task);
    const std::string part = window.is_split ? fmt::format(" /{}", graph.call(task).part) : "";
    const double room = frame.length / character_width;
    for (const std::string& label : {op.label() + part, op.label()}) {
      if (static_cast<double>(text_width(label)) > room) continue;
      return text(frame.left + frame.length / 2, y_ + 16,
                  op.about().communicates() ? "middle on-comm" : "middle on-compute", label);
    }
  }

  double y_ = 0;
  std::string body_;
};

std::string answer_of(const Sides& sides) {
  const Time first = sides.front().result->makespan();
  const Time last = sides.back().result->makespan();
  const auto time_of = [](const Side& side) {
    return Metric{.value = side.result->makespan(), .range = side.result->range};
  };
  if (sides.size() == 1) return fmt::format("A step takes {}.", time_of(sides.front()).text());
  return fmt::format("{} takes {} against {}: a speedup of {:.2f}x.", sides.back().label, time_of(sides.back()).text(),
                     time_of(sides.front()).text(), last == Time{} ? 1 : share(first, last));
}

}  // namespace

std::string svg_report(const Scenario& scenario, const Sides& sides) {
  Picture picture;
  picture.title(scenario.name, answer_of(sides));
  picture.steps(sides);
  picture.timelines(sides);
  return std::move(picture).finish(scenario.name + ". " + answer_of(sides));
}

}  // namespace streamsim
