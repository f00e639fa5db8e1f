#include "study/calibrate/least_squares.h"

// The problems are small, and Eigen's SIMD code takes far longer to compile than it would ever save.
#define EIGEN_DONT_VECTORIZE
#include <Eigen/Core>
#include <unsupported/Eigen/NonLinearOptimization>

namespace streamsim {
namespace {

struct Functor {
  const Residuals& residuals;
  std::size_t count;
  std::vector<std::vector<double>> jacobian;  // by column

  int values() const { return static_cast<int>(count); }

  int operator()(const Eigen::VectorXd& x, Eigen::VectorXd& out) const {
    residuals({x.data(), static_cast<std::size_t>(x.size())}, {out.data(), count});
    return 0;
  }

  // Eigen asks for the rows in order, and numbers them from 2.
  int df(const Eigen::VectorXd& x, Eigen::VectorXd& row, Eigen::Index number) {
    if (number == 2) differentiate({x.begin(), x.end()});
    for (Eigen::Index column = 0; column < x.size(); ++column) row[column] = jacobian[column][number - 2];
    return 0;
  }

  // A wide step, which sees past the small stairs that whole tiles and waves make.
  void differentiate(const std::vector<double>& x) {
    constexpr double step = 2e-3;
    std::vector<double> here(count);
    residuals(x, here);
    jacobian.assign(x.size(), here);
    for (std::size_t column = 0; column < x.size(); ++column) {
      std::vector<double> moved = x;
      moved[column] += step;
      residuals(moved, jacobian[column]);
      for (std::size_t row = 0; row < count; ++row) jacobian[column][row] = (jacobian[column][row] - here[row]) / step;
    }
  }
};

}  // namespace

std::vector<double> least_squares(const Residuals& residuals, std::size_t count, std::vector<double> start) {
  Functor problem{residuals, count};
  Eigen::LevenbergMarquardt<Functor> solver(problem);
  solver.parameters.maxfev = 60;
  solver.parameters.ftol = 1e-4;
  solver.parameters.factor = 0.5;  // the first step's length, as the unknowns start at 0 and are of one scale
  Eigen::VectorXd x = Eigen::Map<Eigen::VectorXd>(start.data(), std::ssize(start));
  solver.useExternalScaling = true;
  solver.diag = Eigen::VectorXd::Ones(x.size());
  solver.minimizeOptimumStorage(x);  // which, unlike minimize(), compiles none of Eigen's blocked matrix products
  return {x.begin(), x.end()};
}

}  // namespace streamsim
