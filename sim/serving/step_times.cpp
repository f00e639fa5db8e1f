#include "serving/step_times.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace streamsim {
namespace {

// A step's time is close to a sum of one term for each axis, so a few corners of its cell give it.
enum GridAxis : std::uint8_t { prompt_tokens, prompt_square, decodes, decode_keys, filled, spare_keys, axes };
using Corner = std::array<std::uint8_t, axes>;
using GridPoints = std::array<double, 64>;

// After the given points, each is `factor` times the one `back` places before it.
constexpr GridPoints continued(std::initializer_list<double> first, double factor, std::size_t back = 1) {
  GridPoints points{};
  std::ranges::copy(first, points.begin());
  for (std::size_t at = first.size(); at < points.size(); ++at) points.at(at) = factor * points.at(at - back);
  return points;
}

// Tiles make time uneven in tokens, so those get two points in an octave. Beside prompts, decodes matter less.
constexpr GridPoints token_points = continued({0, 1, 2, 3}, 2, 2);
constexpr GridPoints octaves = continued({0, 16}, 2);
constexpr GridPoints double_octaves = continued({0, 16}, 4);
constexpr GridPoints few_decodes = continued({0, 1, 16, 64}, 2);
constexpr GridPoints many_keys = continued({0, 1 << 16}, 4);
constexpr GridPoints shares = continued({0, 0.25, 1}, 2);

const GridPoints& points_of(std::size_t axis, bool has_prompts) {
  if (axis == filled) return shares;
  if (axis == spare_keys) return many_keys;
  if (axis == prompt_tokens || (axis == decodes && !has_prompts)) return token_points;
  if (axis == decodes) return few_decodes;
  return has_prompts ? double_octaves : octaves;
}

StepShape shape_at(const Corner& corner, bool has_prompts) {
  const auto at = [&](GridAxis axis) { return points_of(axis, has_prompts).at(corner.at(axis)); };
  StepShape shape{checked_round(at(decodes)), checked_round(at(decode_keys)), checked_round(at(prompt_tokens)),
                  at(prompt_square), at(filled)};
  shape.prompt_keys = checked_round(shape.fewest_prompt_keys() + at(spare_keys));
  return shape;
}

// Short prompts on long caches each read their own. Two keys for each new token cost too little to be worth a corner.
double spare_keys_of(const StepShape& shape) {
  return std::max(0.0, static_cast<double>(shape.prompt_keys - 2 * shape.prompt_tokens) - shape.fewest_prompt_keys());
}

std::uint64_t key_of(const Corner& corner) {
  std::uint64_t key = 0;
  for (const std::uint8_t place : corner) key = key << 8U | place;
  return key;
}

}  // namespace

// Walks from the cell's lowest corner to its highest, first along the axis on which the step lies furthest.
const StepTime& StepTimes::operator()(const StepShape& shape) {
  const bool has_prompts = shape.prompt_tokens > 0;
  const std::array<double, axes> values{
      static_cast<double>(shape.prompt_tokens), shape.prompt_square, static_cast<double>(shape.decodes),
      static_cast<double>(shape.decode_keys),   shape.filled,        spare_keys_of(shape)};
  Corner corner{};
  std::array<std::pair<double, std::size_t>, axes> moves;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    const GridPoints& points = points_of(axis, has_prompts);
    const auto* const above = std::upper_bound(points.begin() + 1, points.end() - 1, values.at(axis));
    corner.at(axis) = above - points.begin() - 1;
    moves.at(axis) = {(values.at(axis) - above[-1]) / (above[0] - above[-1]), axis};
  }
  std::ranges::sort(moves, std::greater{});

  latest_.stages.assign(simulator_.step().parallel.pp, 0);
  const auto add_corner = [&](double weight) {
    if (weight == 0) return;
    auto known = grid_.find(key_of(corner));
    if (known == grid_.end())
      known = grid_.emplace(key_of(corner), cache_->time_of(simulator_, shape_at(corner, has_prompts))).first;
    for (std::size_t stage = 0; stage < latest_.stages.size(); ++stage)
      latest_.stages[stage] += slowdown_ * weight * known->second.stages[stage];
  };
  double left = 1;
  for (const auto& [fraction, axis] : moves) {
    add_corner(std::exchange(left, fraction) - fraction);
    ++corner.at(axis);
  }
  add_corner(left);
  return latest_;
}

double StepTimes::error(bool with_prompts) const {
  std::vector<double> errors;
  for (const auto& [key, time] : grid_)
    if ((key >= key_of({1})) == with_prompts) errors.push_back(time.error);
  std::ranges::sort(errors);  // so that the sum does not depend on the table's order
  return errors.empty() ? 0 : std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size());
}

}  // namespace streamsim
