#include "report/html/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "report/json/json_writer.h"

namespace streamsim {
namespace {

#include "page_assets.inc"

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    if (c == '&' || c == '<' || c == '>')
      safe += fmt::format("&#{};", int{c});
    else
      safe += c;
  }
  return safe;
}

// JSON has '<' only inside strings, where the escape means the same and cannot end the element that holds it.
std::string inert(std::string_view json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char c : json) {
    if (c == '<')
      safe += "\\u003c";
    else
      safe += c;
  }
  return safe;
}

std::string_view name_of(Page::Unit unit) {
  return std::array{"plain", "seconds", "bytes"}.at(static_cast<std::size_t>(unit));
}

std::string_view name_of(Page::Mark mark) {
  return std::array{"line", "points", "steps", "guide", "ring"}.at(static_cast<std::size_t>(mark));
}

std::string_view name_of(Page::Tone tone) {
  return std::array{"", "best", "failed"}.at(static_cast<std::size_t>(tone));
}

template <class Element>
void write_objects(JsonWriter& json, std::string_view key, const std::vector<Element>& elements, auto write_members) {
  json.key(key).array(JsonWriter::one_line, [&] {
    for (const Element& element : elements) json.object(JsonWriter::one_line, [&] { write_members(element); });
  });
}

void write_axis(JsonWriter& json, const Page::Axis& axis) {
  json.object(JsonWriter::one_line, [&] {
    json.key("title").value(axis.title);
    json.key("unit").value(name_of(axis.unit));
    json.key("log").boolean(axis.log);
  });
}

bool fits(double value, const Page::Axis& axis) { return std::isfinite(value) && (value > 0 || !axis.log); }

void write_plot(JsonWriter& json, const Page::Plot& plot) {
  json.key("title").value(plot.title);
  write_axis(json.key("x"), plot.x);
  write_axis(json.key("y"), plot.y);
  json.key("diagonal").boolean(plot.diagonal);
  write_objects(json, "series", plot.series, [&](const Page::Series& series) {
    json.key("name").value(series.name);
    json.key("mark").value(name_of(series.mark));
    std::vector<Page::Point> points = series.points;
    std::erase_if(points, [&](const Page::Point& point) { return !fits(point.x, plot.x) || !fits(point.y, plot.y); });
    write_objects(json, "points", points, [&](const Page::Point& point) {
      json.key("x").value(point.x);
      json.key("y").value(point.y);
      if (!point.label.empty()) json.key("label").value(point.label);
    });
  });
}

void write_cell(JsonWriter& json, const Page::Cell& cell) {
  json.array(JsonWriter::one_line, [&] {
    json.value(cell.text);
    if (cell.number && std::isfinite(*cell.number)) json.value(*cell.number);
  });
}

void write_table(JsonWriter& json, const Page::Table& table) {
  json.key("columns").value(table.columns);
  json.key("rows").array(JsonWriter::one_line, [&] {
    for (const auto& row : table.rows)
      json.array(JsonWriter::one_line, [&] {
        for (const Page::Cell& cell : row) write_cell(json, cell);
      });
  });
  json.key("tones").array(JsonWriter::one_line, [&] {
    for (const auto& row : table.rows)
      json.value(name_of(row.empty() ? Page::Tone::plain : std::ranges::max_element(row, {}, &Page::Cell::tone)->tone));
  });
}

void write_bars(JsonWriter& json, const Page::Bars& bars) {
  json.key("unit").value(name_of(bars.unit));
  json.key("parts").value(bars.parts);
  json.key("capacity").value(bars.capacity);
  write_objects(json, "bars", bars.bars, [&](const Page::Bar& bar) {
    json.key("name").value(bar.name);
    json.key("amounts").value(bar.amounts);
    json.key("tone").value(name_of(bar.tone));
  });
}

void write_gantt(JsonWriter& json, const Page::Gantt& gantt) {
  json.key("tick").value(seconds(gantt.step) / gantt.ticks);
  json.key("ticks").value(gantt.ticks);
  json.key("length").value(gantt.length);
  write_objects(json, "rows", gantt.rows, [&](const Page::GanttRow& row) {
    json.key("name").value(row.name);
    json.key("idle").value(row.idle);
    json.key("stretches").array(JsonWriter::one_line, [&] {
      for (const auto& [start, end, activity, micro_batch] : row.stretches)
        json.literal(fmt::format("[{},{},{},{}]", start, end, static_cast<int>(activity), micro_batch));
    });
  });
}

void write_section(JsonWriter& json, const Page::Section& section) {
  json.key("heading").value(section.heading);
  json.key("paragraph").value(section.paragraph);
  write_objects(json, "figures", section.figures, [&](const Page::Figure& figure) {
    json.key("name").value(figure.name);
    json.key("value").value(figure.value);
    json.key("note").value(figure.note);
  });
  json.key("timeline").literal(section.timeline.empty() ? std::string_view("null") : section.timeline);
  json.key("gantt").object(JsonWriter::one_line, [&] { write_gantt(json, section.gantt); });
  json.key("bars").object(JsonWriter::one_line, [&] { write_bars(json, section.bars); });
  write_objects(json, "plots", section.plots, [&](const Page::Plot& plot) { write_plot(json, plot); });
  json.key("table").object(JsonWriter::one_line, [&] { write_table(json, section.table); });
  json.key("listing").value(section.gantt.rows.empty() ? section.listing : "");
}

std::string data_of(const Page& page) {
  JsonWriter json;
  json.object(JsonWriter::one_line, [&] {
    write_objects(json, "sections", page.sections, [&](const Page::Section& section) { write_section(json, section); });
  });
  return std::move(json).finish();
}

std::string closing_of(const Page& page) {
  std::string closing;
  if (!page.warnings.empty()) {
    closing += "<section id=\"warnings\"><h2>Warnings</h2><ul>\n";
    for (const std::string& warning : page.warnings)
      closing += fmt::format("<li>{}</li>\n", escaped(printable(warning)));
    closing += "</ul></section>\n";
  }
  if (!page.scenario.empty())
    closing +=
        fmt::format("<section><h2>Scenario</h2><pre id=\"scenario\">{}</pre></section>\n", escaped(page.scenario));
  return closing;
}

std::string pointer_to(const Words& warnings) {
  if (warnings.empty()) return "";
  return fmt::format(R"(<a class="caution" href="#warnings">{} warning{}</a>)", warnings.size(),
                     warnings.size() == 1 ? "" : "s");
}

}  // namespace

std::string html(const Page& page) {
  return fmt::format(fmt::runtime(page_template), fmt::arg("title", escaped(printable(page.title))),
                     fmt::arg("answer", escaped(printable(page.answer))),
                     fmt::arg("caution", pointer_to(page.warnings)), fmt::arg("closing", closing_of(page)),
                     fmt::arg("version", STREAMSIM_VERSION), fmt::arg("data", inert(data_of(page))),
                     fmt::arg("style", page_style), fmt::arg("library", page_library), fmt::arg("script", page_script));
}

}  // namespace streamsim
