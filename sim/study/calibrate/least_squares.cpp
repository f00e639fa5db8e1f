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

  int values() const { return static_cast<int>(count); }

  int operator()(const Eigen::VectorXd& x, Eigen::VectorXd& out) const {
    residuals({x.data(), static_cast<std::size_t>(x.size())}, {out.data(), count});
    return 0;
  }

  // A wide step, which sees past the small stairs that whole tiles and waves make.
  int df(const Eigen::VectorXd& x, Eigen::MatrixXd& jacobian) const {
    constexpr double step = 2e-3;
    Eigen::VectorXd here(values());
    Eigen::VectorXd there(values());
    (*this)(x, here);
    for (Eigen::Index column = 0; column < x.size(); ++column) {
      Eigen::VectorXd moved = x;
      moved[column] += step;
      (*this)(moved, there);
      jacobian.col(column) = (there - here) / step;
    }
    return 0;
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
  // minimizeOptimumStorage() compiles faster, but overlooks the slope of an unknown that is independent of the others.
  solver.minimize(x);
  return {x.begin(), x.end()};
}

}  // namespace streamsim
