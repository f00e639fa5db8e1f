#include "cost/kernels/routing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

namespace streamsim {
namespace {

// How the rows of one expert vary about their mean.
struct RowMoments {
  double variance = 0;
  double third_moment = 0;
  double active = 0;  // the chance of having any
};

// Each token picks the expert with the same chance, so its rows are binomial.
RowMoments uniform_moments(double tokens, double chance) {
  const double variance = tokens * chance * (1 - chance);
  return {variance, variance * (1 - 2 * chance), -std::expm1(tokens * std::log1p(-chance))};
}

// The inverse distribution of a density that falls as x^-exponent from 1 to `range`.
double power_law_quantile(double share, double exponent, double range) {
  const double power = 1 - exponent;
  if (std::abs(power) < 1e-9) return std::pow(range, share);
  return std::exp(std::log1p(share * std::expm1(power * std::log(range))) / power);
}

// Copies go to the busiest experts, until none has more rows than this. `rows` falls.
double most_for_a_copy(std::span<const double> rows, double copies) {
  double shared = 0;
  for (std::size_t count = 1;; ++count) {
    shared += rows[count - 1];
    const double most = shared / (static_cast<double>(count) + copies);
    if (count == rows.size() || most >= rows[count]) return most;
  }
}

// A few evenly spaced quantiles of popularity stand for all the experts.
RowMoments power_law_moments(const Experts& layer, double mean) {
  constexpr std::int64_t most_strata = 32;
  constexpr double least_range = 20;
  constexpr double range_per_token = 0.8;
  const auto tokens = static_cast<double>(layer.tokens);
  const double range = std::max(least_range, range_per_token * tokens);
  std::array<double, most_strata> storage{};
  const std::span popularity = std::span(storage).first(std::min(layer.experts, most_strata));
  const auto strata = static_cast<double>(popularity.size());
  for (std::size_t i = 0; i < popularity.size(); ++i)
    popularity[i] = power_law_quantile(1 - (static_cast<double>(i) + 0.5) / strata, layer.routing.exponent, range);

  const double held = static_cast<double>(layer.experts) / static_cast<double>(layer.experts - layer.redundant);
  double rows_left = mean * held * strata;
  double popularity_left = std::accumulate(popularity.begin(), popularity.end(), 0.0);
  for (double& each : popularity) {
    // A token picks an expert at most once; the excess goes to those less popular.
    const double rows = std::min(tokens, rows_left * each / std::max(each, popularity_left));
    rows_left -= rows;
    popularity_left -= each;
    each = rows;
  }
  const double most = most_for_a_copy(popularity, (held - 1) * strata);
  RowMoments moments;
  for (const double each : popularity) {
    const double rows = std::min(each, most);
    const double slots = strata * held / (each > most ? each / most : 1);
    const double excess = rows - mean;
    const double fraction = rows - std::floor(rows);
    const double rounding = fraction * (1 - fraction);  // the variance of rounding it at random to a whole number
    moments.variance += (excess * excess + rounding) / slots;
    moments.third_moment += (excess * excess * excess + rounding * (3 * excess + 1 - 2 * fraction)) / slots;
    moments.active += std::min(1.0, rows) / slots;
  }
  return moments;
}

// The expected largest of some standard normal draws: Blom's position, in Tukey's lambda form of the quantile.
double largest_normal(double draws) {
  const double position = (draws - 0.375) / (draws + 0.25);
  return 4.91 * (std::pow(position, 0.14) - std::pow(1 - position, 0.14));
}

}  // namespace

ExpertLoad busiest_load(const Experts& layer) {
  const auto tokens = static_cast<double>(layer.tokens);
  const auto experts = static_cast<double>(layer.experts);
  const auto top_k = static_cast<double>(layer.top_k);
  const auto ranks = static_cast<double>(layer.ep);
  const double local = std::ceil(experts / ranks);
  const double most = tokens * std::min(top_k, local);
  const double even = std::min(most, std::ceil(tokens * top_k * local / experts));
  const ExpertLoad balanced{even, std::min(local, even), local};
  if (layer.routing.kind == Routing::balanced || top_k >= experts) return balanced;

  const double mean = tokens * top_k / experts;
  const RowMoments moments = layer.routing.kind == Routing::uniform ? uniform_moments(tokens, top_k / experts)
                                                                    : power_law_moments(layer, mean);
  if (moments.variance <= 0) return balanced;

  // A rank's rows are a sum over its experts. Their largest is a normal's, with the Cornish-Fisher term for skew.
  constexpr double skew_onset = 0.35;  // the square of largest_normal(2): of two ranks, one gains what the other loses
  const double z = largest_normal(ranks);
  const double skew = moments.third_moment / moments.variance * std::max(0.0, z * z - skew_onset) / 6 * (1 - 1 / ranks);
  const double rows = std::clamp(local * mean + z * std::sqrt(local * moments.variance) + skew, even, most);
  // More rows than the mean reach more experts, by the slope of a linear regression of active experts on rows.
  const double active = local * moments.active + (rows - local * mean) * mean * (1 - moments.active) / moments.variance;
  return {rows, std::min({std::max({active, 1.0, rows / tokens}), local, rows}), local};
}

}  // namespace streamsim
