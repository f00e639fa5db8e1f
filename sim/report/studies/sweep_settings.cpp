#include "report/studies/sweep_settings.h"

#include <algorithm>
#include <array>
#include <map>

#include "config/quantities.h"
#include "config/syntax/emit.h"
#include "config/values.h"

namespace streamsim {
namespace {

using SettingColumn = SweepSettings::Column;

std::optional<double> size_of_setting(const Node& value) {
  if (!value.is_scalar() || value.text.find_first_of(".0123456789+-") != 0) return {};
  if (const std::optional<double> number = parse_number(value.text)) return number;
  constexpr std::array<double (*)(const Node&), 5> readers{
      [](const Node& node) { return seconds(as_time(node)); }, [](const Node& node) { return as_bytes(node).real(); },
      [](const Node& node) { return as_bandwidth(node).per_second; }, as_frequency,
      [](const Node& node) { return as_op_rate(node).per_second; }};
  for (const auto reader : readers) {
    try {
      return reader(value);
    } catch (const InputError&) {
      continue;  // it has another unit
    }
  }
  return {};
}

Page::Cell cell_of_setting(const Node& value) {
  return {value.is_scalar() ? value.text : to_inline(value), size_of_setting(value)};
}

// What a map extends goes under the map's own key, where a preset's bare name is too.
void add_leaves(const Node& node, const std::string& key, std::vector<std::pair<std::string, const Node*>>& leaves) {
  if (!node.is_map() && std::ranges::none_of(node.children, &Node::is_map)) {
    leaves.emplace_back(key, &node);
    return;
  }
  for (std::size_t index = 0; index < node.children.size(); ++index) {
    const Node& child = node.children[index];
    const std::string step = node.is_map() ? child.key : std::to_string(index);
    add_leaves(child, step == "extends" ? key : key + "." + step, leaves);
  }
}

// A key of a map that another axis sweeps is that axis' to show.
bool is_swept_deeper(const std::string& key, const Axis& own, const Axes& axes) {
  return std::ranges::any_of(axes, [&](const Axis& other) {
    return other.key.size() > own.key.size() && (key + ".").starts_with(other.key + ".");
  });
}

std::vector<SettingColumn> flat_columns(const Axes& axes, std::size_t axis) {
  const std::vector<Node>& values = axes[axis].values;
  std::vector<SettingColumn> columns;
  std::map<std::string, std::size_t> places;
  for (std::size_t value = 0; value < values.size(); ++value) {
    std::vector<std::pair<std::string, const Node*>> leaves;
    add_leaves(values[value], axes[axis].key, leaves);
    for (const auto& [key, leaf] : leaves) {
      if (is_swept_deeper(key, axes[axis], axes)) continue;
      const auto [place, is_new] = places.try_emplace(key, columns.size());
      if (is_new) columns.push_back({.key = key, .axis = axis, .cells = std::vector<Page::Cell>(values.size())});
      columns[place->second].cells[value] = cell_of_setting(*leaf);
    }
  }
  return columns;
}

std::vector<SettingColumn> columns_of_axis(const Axes& axes, std::size_t axis, SweepSettings::Layout layout) {
  std::vector<SettingColumn> columns;
  if (layout != SweepSettings::whole) columns = flat_columns(axes, axis);
  const auto is_constant = [](const SettingColumn& column) {
    return std::ranges::count(column.cells, column.cells.front().text, &Page::Cell::text) == std::ssize(column.cells);
  };
  if (layout == SweepSettings::varying && !std::ranges::all_of(columns, is_constant))
    std::erase_if(columns, is_constant);
  if (!columns.empty()) return columns;
  columns.push_back({.key = axes[axis].key, .axis = axis});
  for (const Node& value : axes[axis].values) columns.front().cells.push_back(cell_of_setting(value));
  return columns;
}

std::string shortest_name(const std::string& key, const Words& keys) {
  const Words steps = split(key, '.');
  for (auto first = steps.end() - 1; first > steps.begin(); --first) {
    std::string name = join({first, steps.end()}, ".");
    const auto ends_alike = [&](const std::string& other) {
      return other != key && ("." + other).ends_with("." + name);
    };
    if (std::ranges::none_of(keys, ends_alike)) return name;
  }
  return key;
}

}  // namespace

SweepSettings::SweepSettings(const Axes& axes, Layout layout) : points_(combination_count(axes)) {
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    counts_.push_back(axes[axis].values.size());
    periods_.push_back((periods_.empty() ? points_ : periods_.back()) / counts_.back());
    axis_names_.push_back(split(axes[axis].key, '.').back());
    std::ranges::move(columns_of_axis(axes, axis, layout), std::back_inserter(columns_));
  }
  const Words all = keys();
  for (Column& column : columns_) column.name = shortest_name(column.key, all);
}

Words SweepSettings::keys() const {
  Words all(columns_.size());
  std::ranges::transform(columns_, all.begin(), &Column::key);
  return all;
}

std::vector<Page::Cell> SweepSettings::cells(std::size_t point) const {
  std::vector<Page::Cell> all(columns_.size());
  std::ranges::transform(columns_, all.begin(),
                         [&](const Column& column) { return column.cells[value_of(column.axis, point)]; });
  return all;
}

Words SweepSettings::texts(std::size_t point) const {
  Words all(columns_.size());
  std::ranges::transform(cells(point), all.begin(), &Page::Cell::text);
  return all;
}

std::string SweepSettings::label(std::size_t point, std::optional<std::size_t> left_out_axis) const {
  Words parts;
  for (std::size_t axis = 0; axis < counts_.size(); ++axis) {
    if (axis == left_out_axis) continue;
    const std::size_t before = parts.size();
    for (const Column& column : columns_)
      if (column.axis == axis && !column.cells[value_of(axis, point)].text.empty())
        parts.push_back(column.name + " " + column.cells[value_of(axis, point)].text);
    if (parts.size() == before) parts.push_back("the plain " + axis_names_[axis]);
  }
  return join(parts);
}

}  // namespace streamsim
