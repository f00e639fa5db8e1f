#include "config/axes.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/values.h"

namespace streamsim {
namespace {

void add_axes(const Node& map, const std::string& prefix, Axes& axes) {
  for (const Node& entry : as_map(map)) {
    const std::string key = prefix + entry.key;
    const Words steps = split(key, '.');
    const auto is_unclean = [](const std::string& step) { return step.empty() || trim(step) != step; };
    if (steps.empty() || std::ranges::any_of(steps, is_unclean) || std::ssize(steps) > limits::nesting)
      throw InputError(entry.key_where(), fmt::format("{} is not a dotted key, such as workload.batch", quote(key)));
    if (steps.front() == "sweep") throw InputError(entry.key_where(), "the sweep itself cannot be varied");
    if (entry.is_map() && !entry.children.empty()) {
      add_axes(entry, key + ".", axes);
      continue;
    }
    if (!entry.is_list() || entry.children.empty()) refuse_value(entry, "a list of the values to try, such as [1, 2]");
    if (const auto old = std::ranges::find(axes, key, &Axis::key); old != axes.end())
      old->values = entry.children;
    else
      axes.push_back({key, entry.children});
  }
}

}  // namespace

Axes read_axes(const Node& map) {
  Axes axes;
  add_axes(map, "", axes);
  std::size_t count = 1;
  for (const Axis& axis : axes)
    if (count *= axis.values.size(); count > most_combinations)
      refuse(axis.values.front(), fmt::format("with {}, the combinations pass the limit of {}; try fewer values",
                                              quote(axis.key), with_commas(most_combinations)));
  return axes;
}

std::size_t combination_count(const Axes& axes) {
  std::size_t count = 1;
  for (const Axis& axis : axes) count *= axis.values.size();
  return count;
}

Combination combination(const Axes& axes, std::size_t index) {
  Combination settings;
  std::size_t period = combination_count(axes);
  for (const Axis& axis : axes) {
    period /= axis.values.size();
    settings.push_back({axis.key, axis.values[index / period % axis.values.size()]});
  }
  return settings;
}

std::vector<Combination> combinations(const Axes& axes) {
  std::vector<Combination> all(combination_count(axes));
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = combination(axes, index);
  return all;
}

}  // namespace streamsim
