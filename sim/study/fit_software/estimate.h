#pragma once

// The mathematics of a fit, which simulates nothing. A point has a position for each constant (constants.h), and errors
// are logarithms of a prediction over its measurement.

#include <cstddef>
#include <vector>

#include "study/fit_software/constants.h"

namespace streamsim::fitting {

using Point = std::vector<double>;

// One measured value, and how its prediction moves near the point where it was simulated.
struct Observation {
  std::size_t run = 0;
  std::size_t value = 0;  // in the run
  double weight = 1;      // values that say the same thing share 1
  bool is_first_token = false;
  double error = 0;
  double sign = 1;             // -1 for a rate, whose inverse is linear in the costs
  std::vector<double> shares;  // of that time or inverse, which are in proportion to each constant's cost
};

// How far runs that ought to agree differ. A first token waits in queues, and so differs more.
struct Scatter {
  double usual = 0.03;
  double first_token = 0.15;

  double of(const Observation& seen) const { return seen.is_first_token ? first_token : usual; }
};

// What is known of the positions: a normal distribution, which each observation narrows.
class Covariance {
 public:
  explicit Covariance(std::size_t size);

  void observe(const std::vector<double>& slopes, double precision);
  double variance_along(const std::vector<double>& slopes) const;
  double variance_of(std::size_t constant) const { return rows_[constant][constant]; }

 private:
  std::vector<double> times(const std::vector<double>& slopes) const;

  std::vector<std::vector<double>> rows_;
};

// The observations as functions of the point, from their slopes `at` one.
struct LinearModel {
  std::vector<Constant> constants;
  Point at;
  std::vector<Observation> observations;

  double error(const Observation& seen, const Point& x) const;
  std::vector<double> slopes(const Observation& seen) const;  // of its error, by position

  Scatter scatter(const Point& x) const;  // from the median error, and no less than the defaults

  // Cauchy's loss, under which one run with an unstated recipe cannot lead, and the pull towards the start.
  double loss(const Point& x, const Scatter& scatter) const;
  double precision(const Observation& seen, const Point& x, const Scatter& scatter) const;  // its weight under that

  Point best_point() const;
  Covariance covariance() const;
};

}  // namespace streamsim::fitting
