#include "report/studies/sweep_lines.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/values.h"
#include "report/studies/sweep.h"

namespace streamsim {
namespace {

std::optional<Abscissa> as_abscissa(const Axes& axes, std::size_t axis) {
  Abscissa found{axis};
  for (const Node& value : axes[axis].values) {
    const std::size_t digits = std::min(value.text.find_first_not_of("0123456789._e+-"), value.text.size());
    const std::optional<double> number = parse_number(value.text.substr(0, digits));
    const std::string unit(trim(std::string_view(value.text).substr(digits)));
    if (!value.is_scalar() || !number || (!found.numbers.empty() && unit != found.unit)) return {};
    found.unit = unit;
    found.numbers[value.text] = *number;
  }
  return found.numbers.size() > 1 ? std::optional(found) : std::nullopt;
}

}  // namespace

double Abscissa::at(const Axes& axes, std::size_t point) const { return numbers.at(settings_of(axes, point)[axis]); }

std::string Abscissa::title(const Axes& axes) const {
  return unit.empty() ? axes[axis].key : fmt::format("{} ({})", axes[axis].key, unit);
}

std::optional<Abscissa> abscissa_of(const Axes& axes) {
  const auto merit = [&](const Abscissa& each) {
    const std::string& key = axes[each.axis].key;
    return std::pair(key.ends_with("rate") || key.ends_with("rate_scale") || key.ends_with("concurrency"),
                     each.numbers.size());
  };
  std::optional<Abscissa> best;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    if (auto each = as_abscissa(axes, axis); each && (!best || merit(*each) >= merit(*best))) best = std::move(each);
  return best;
}

std::vector<std::vector<std::size_t>> lines_along(const Abscissa& x, const Axes& axes) {
  std::vector<std::vector<std::size_t>> found;
  std::map<std::string, std::size_t> index;
  for (std::size_t point = 0; point < combination_count(axes); ++point) {
    const auto [entry, is_new] = index.try_emplace(label_of(axes, point, x.axis), found.size());
    (is_new ? found.emplace_back() : found[entry->second]).push_back(point);
  }
  for (std::vector<std::size_t>& line : found)
    std::ranges::stable_sort(line, {}, [&](std::size_t point) { return x.at(axes, point); });
  return found;
}

std::string label_of(const Axes& axes, std::size_t point, std::optional<std::size_t> left_out) {
  const Words values = settings_of(axes, point);
  Words parts;
  for (std::size_t axis = 0; axis < axes.size(); ++axis)
    if (axis != left_out) parts.push_back(split(axes[axis].key, '.').back() + " " + values[axis]);
  return join(parts);
}

}  // namespace streamsim
