#include "study/fit_software/estimate.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "study/calibrate/least_squares.h"

namespace streamsim::fitting {
namespace {

constexpr double outlier = 2;  // in scatters: an error this large has half its weight

double square(double value) { return value * value; }
double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

Covariance::Covariance(std::size_t size) : rows_(size, std::vector<double>(size)) {
  for (std::size_t row = 0; row < size; ++row) rows_[row][row] = 1;
}

std::vector<double> Covariance::times(const std::vector<double>& slopes) const {
  std::vector<double> product(rows_.size());
  std::ranges::transform(rows_, product.begin(), [&](const std::vector<double>& row) { return dot(row, slopes); });
  return product;
}

// Sherman and Morrison's update, as in a Kalman filter.
void Covariance::observe(const std::vector<double>& slopes, double precision) {
  const std::vector<double> gain = times(slopes);
  const double scale = precision / (1 + precision * dot(slopes, gain));
  for (std::size_t row = 0; row < rows_.size(); ++row)
    for (std::size_t column = 0; column < rows_.size(); ++column)
      rows_[row][column] -= scale * gain[row] * gain[column];
}

double Covariance::variance_along(const std::vector<double>& slopes) const {
  return std::max(0.0, dot(slopes, times(slopes)));
}

double LinearModel::error(const Observation& seen, const Point& x) const {
  constexpr double least_left = 0.05;
  double factor = 1;
  for (std::size_t k = 0; k < constants.size(); ++k) {
    if (seen.shares[k] == 0 || x[k] == at[k]) continue;
    const Constant& constant = constants[k];
    factor +=
        seen.shares[k] * std::expm1(constant.width * (std::clamp(x[k], constant.lowest(), constant.highest()) - at[k]));
  }
  return seen.error + seen.sign * std::log(std::max(factor, least_left));
}

std::vector<double> LinearModel::slopes(const Observation& seen) const {
  std::vector<double> all(constants.size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = seen.sign * seen.shares[k] * constants[k].width;
  return all;
}

Scatter LinearModel::scatter(const Point& x) const {
  constexpr double deviations_in_a_median = 1.48;
  const auto widened = [&](double least, bool is_first_token) {
    std::vector<double> errors;
    for (const Observation& seen : observations)
      if (seen.is_first_token == is_first_token) errors.push_back(std::abs(error(seen, x)));
    std::ranges::sort(errors);
    return errors.empty() ? least : std::max(least, deviations_in_a_median * errors[(errors.size() - 1) / 2]);
  };
  return {widened(Scatter{}.usual, false), widened(Scatter{}.first_token, true)};
}

double LinearModel::loss(const Point& x, const Scatter& scatter) const {
  double sum = dot(x, x);
  for (const Observation& seen : observations)
    sum += seen.weight * square(outlier) * std::log1p(square(error(seen, x) / (outlier * scatter.of(seen))));
  return sum;
}

double LinearModel::precision(const Observation& seen, const Point& x, const Scatter& scatter) const {
  return seen.weight / (square(scatter.of(seen)) + square(error(seen, x) / outlier));
}

// Reweighted least squares. The first pass trusts every run: from a start that is far off, all would look like
// outliers.
Point LinearModel::best_point() const {
  constexpr int passes = 10;
  constexpr double last_digit = 0.005;  // of a value as it is written
  std::vector<double> weights(observations.size());
  const auto residuals = [&](std::span<const double> unknowns, std::span<double> out) {
    const Point x(unknowns.begin(), unknowns.end());
    for (std::size_t i = 0; i < weights.size(); ++i) out[i] = weights[i] * error(observations[i], x);
    std::ranges::copy(x, out.begin() + std::ssize(weights));
  };
  Point x = at;
  for (int pass = 0; pass < passes; ++pass) {
    const Scatter now = pass == 0 ? Scatter{} : scatter(x);
    std::ranges::transform(observations, weights.begin(), [&](const Observation& seen) {
      return std::sqrt(pass == 0 ? seen.weight / square(now.of(seen)) : precision(seen, x, now));
    });
    x = least_squares(residuals, weights.size() + x.size(), x);
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = std::clamp(x[k], constants[k].lowest(), constants[k].highest());
  }
  for (std::size_t k = 0; k < x.size(); ++k)
    if (std::abs(x[k]) * constants[k].width < last_digit) x[k] = 0;
  return x;
}

Covariance LinearModel::covariance() const {
  const Scatter now = scatter(at);
  Covariance known(constants.size());
  for (const Observation& seen : observations) known.observe(slopes(seen), precision(seen, at, now));
  return known;
}

}  // namespace streamsim::fitting
