#include "report/studies/sweep_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "config/values.h"

namespace streamsim {
namespace {

std::optional<Abscissa> as_abscissa(const SweepSettings::Column& column) {
  const std::vector<Page::Cell>& cells = column.cells;
  const auto is_number = [](const Page::Cell& cell) { return cell.number.has_value(); };
  if (!std::ranges::all_of(cells, is_number) ||
      std::ranges::count(cells, cells.front().number, &Page::Cell::number) == std::ssize(cells))
    return {};
  const Page::Cell& least = *std::ranges::min_element(
      cells, {}, [](const Page::Cell& cell) { return std::pair(*cell.number == 0, *cell.number); });
  const std::size_t digits = std::min(least.text.find_first_not_of("0123456789._eE+-"), least.text.size());
  const double in_a_unit = *least.number / parse_number(least.text.substr(0, digits)).value_or(*least.number);
  Abscissa found{column, std::string(trim(std::string_view(least.text).substr(digits)))};
  for (const Page::Cell& cell : cells) found.numbers.push_back(*cell.number / in_a_unit);
  return found;
}

}  // namespace

std::string Abscissa::title() const { return unit.empty() ? column.key : fmt::format("{} ({})", column.key, unit); }

std::optional<Abscissa> abscissa_of(const SweepSettings& settings) {
  const auto merit = [](const Abscissa& each) {
    const std::string& key = each.column.key;
    return std::pair(key.ends_with("rate") || key.ends_with("rate_scale") || key.ends_with("concurrency"),
                     each.numbers.size());
  };
  std::optional<Abscissa> best;
  for (const SweepSettings::Column& column : settings.columns()) {
    if (std::ranges::count(settings.columns(), column.axis, &SweepSettings::Column::axis) > 1) continue;
    if (auto each = as_abscissa(column); each && (!best || merit(*each) >= merit(*best))) best = std::move(each);
  }
  return best;
}

std::vector<std::vector<std::size_t>> lines_along(const Abscissa& x, const SweepSettings& settings) {
  std::vector<std::vector<std::size_t>> found;
  std::map<std::string, std::size_t> index;
  for (std::size_t point = 0; point < settings.points(); ++point) {
    const auto [entry, is_new] = index.try_emplace(settings.label(point, x.column.axis), found.size());
    (is_new ? found.emplace_back() : found[entry->second]).push_back(point);
  }
  for (std::vector<std::size_t>& line : found)
    std::ranges::stable_sort(line, {}, [&](std::size_t point) { return x.at(settings, point); });
  return found;
}

}  // namespace streamsim
