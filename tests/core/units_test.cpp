#include "core/units.h"

#include <gtest/gtest.h>

#include <cmath>

#include "core/dtype.h"
#include "core/error.h"

namespace streamsim {
namespace {

TEST(Units, HalvesRoundAwayFromZero) {
  for (const double value : {0.0, 0.49999999999999994, 0.5, 2.5, -0.5, -2.4, 4503599627370497.0, 9e18, -9e18})
    EXPECT_EQ(checked_round(value), std::llround(value)) << value;
}

TEST(Units, TimeIsExactOverDays) {
  const Time day = from_seconds(86'400);
  EXPECT_EQ((day + Time{1} - day).count, 1);
}

TEST(Units, OverflowIsAnError) {
  const Time hundred_days = from_seconds(8'640'000);
  EXPECT_THROW(hundred_days + hundred_days, ScenarioError);
  EXPECT_THROW(from_seconds(1e30), ScenarioError);
  EXPECT_THROW(bytes_of(std::int64_t{1} << 62, DType::fp32), ScenarioError);
}

TEST(Units, NarrowFormatsRoundUpToAByte) { EXPECT_EQ(bytes_of(3, DType::fp4).count, 2); }

TEST(Units, TextPicksTheLargestUnit) {
  EXPECT_EQ(to_text(microseconds(1500)), "1.5 ms");
  EXPECT_EQ(to_text(Bytes{3 << 20}), "3 MiB");
  EXPECT_EQ(to_text(Bandwidth{3.35e12}), "3.35 TB/s");
  EXPECT_EQ(to_text(OpRate{989e12}), "989 TFLOP/s");
}

}  // namespace
}  // namespace streamsim
