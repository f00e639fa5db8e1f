#include "study/calibrate/least_squares.h"

#include <gmock/gmock.h>

namespace streamsim {
namespace {

TEST(LeastSquares, FindsUnknownsThatAreIndependent) {
  const auto residuals = [](std::span<const double> x, std::span<double> out) {
    out[0] = x[0] - 2;
    out[1] = x[1] + 1;
  };
  EXPECT_THAT(least_squares(residuals, 2, {0, 0}),
              ::testing::ElementsAre(::testing::DoubleNear(2, 1e-3), ::testing::DoubleNear(-1, 1e-3)));
}

}  // namespace
}  // namespace streamsim
