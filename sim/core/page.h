#pragma once

// What a report says, with nothing of how it looks: report/html draws it, and report/text prints its sections. Every
// string is text, never markup.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "core/units.h"

namespace streamsim {

struct Page {
  struct Figure {
    std::string name;
    std::string value;
    std::string note;
  };

  // What marks a bar or a table's row, beside its words.
  enum class Tone : std::uint8_t { plain, best, failed };

  struct Cell {
    std::string text;
    std::optional<double> number;  // sorts the column, and aligns it to the right
    Tone tone = Tone::plain;       // of its whole row
  };
  struct Table {
    Words columns;  // none where there is no table
    std::vector<std::vector<Cell>> rows;
  };

  enum class Unit : std::uint8_t { plain, seconds, bytes };
  struct Axis {
    std::string title;
    Unit unit = Unit::plain;
    bool log = false;
  };
  struct Point {
    double x = 0;
    double y = 0;
    std::string label;
  };
  // A line has a dot at each point, and steps hold each value until the next. A guide is a dashed limit, not data.
  // A ring picks out a point of another series.
  enum class Mark : std::uint8_t { line, points, steps, guide, ring };
  struct Series {
    std::string name;
    Mark mark = Mark::line;
    std::vector<Point> points;  // those that are not finite, or not positive on a log axis, are left out
  };
  struct Plot {
    std::string title;
    Axis x;
    Axis y;
    std::vector<Series> series;
    bool diagonal = false;  // marks y = x
  };

  // Stacked bars on one scale. A bar has an amount for each part.
  struct Bar {
    std::string name;
    std::vector<double> amounts;
    Tone tone = Tone::plain;
  };
  struct Bars {
    Unit unit = Unit::seconds;
    Words parts;
    std::vector<Bar> bars;
    double capacity = 0;  // a line across the bars; 0 for none
  };

  // What each stage of a pipeline does through a step. Between its stretches a stage is idle.
  enum class Activity : std::uint8_t { forward, recompute, backward, update, transfer };

  struct Stretch {
    int start = 0;  // in ticks
    int end = 0;
    Activity activity = Activity::forward;
    int micro_batch = -1;  // or none
  };

  struct GanttRow {
    std::string name;
    Time idle;
    std::vector<Stretch> stretches;
  };

  struct Gantt {
    Time step;
    int ticks = 1;  // in the step
    Time length;    // of the axis, which charts that are compared share
    std::vector<GanttRow> rows;
  };

  // Shown in this order. What is empty is left out.
  struct Section {
    std::string heading;
    std::string paragraph;
    std::vector<Figure> figures;
    std::string timeline;  // JSON, from timeline_data
    Gantt gantt;           // a page draws it in place of the listing
    Bars bars;
    std::vector<Plot> plots;
    Table table;
    std::string listing;       // in fixed width
    std::string listing_note;  // how to read it, which the text adds to the heading
  };

  std::string title;
  std::string answer;  // one sentence
  std::vector<Section> sections;
  Words warnings;
  std::string scenario;  // resolved, as YAML
};

inline Page::Cell cell_of(Time time) { return {to_text(time), seconds(time)}; }
inline Page::Cell cell_of(Bytes bytes) { return {to_text(bytes), bytes.real()}; }
inline Page::Cell cell_of(std::int64_t count) { return {with_commas(count), count}; }

}  // namespace streamsim
