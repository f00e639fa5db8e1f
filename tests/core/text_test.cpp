#include "core/text.h"

#include <gtest/gtest.h>

#include "core/error.h"
#include "core/parallel.h"

namespace streamsim {
namespace {

TEST(Text, SuggestsTheNearestWordOrListsThem) {
  EXPECT_EQ(suggestion("paralel", {"model", "parallel"}), "; did you mean 'parallel'?");
  EXPECT_EQ(suggestion("pt", {"dp", "tp"}), "; did you mean 'tp'?");
  EXPECT_EQ(suggestion("h100", {"a100-sxm", "h100-sxm"}), "; did you mean 'h100-sxm'?");
  EXPECT_EQ(suggestion("zebra", {"dp", "tp"}), "; the choices are dp, tp");
}

TEST(Text, GroupsDigits) { EXPECT_EQ(with_commas(-1234567), "-1,234,567"); }

TEST(Errors, PointAtTheCharacterNotTheByte) {
  const auto source = std::make_shared<Source>(Source{"a.yaml", "x: 1\r\ngröße: two\r\n"});
  EXPECT_STREQ(InputError({source, 15}, "not a number").what(),
               "a.yaml:2:8: error: not a number\n  größe: two\n         ^");
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestIndex) {
  try {
    parallel_for(50, 4, [](std::size_t index) {
      if (index >= 7) throw std::runtime_error(std::to_string(index));
    });
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "7");
  }
}

}  // namespace
}  // namespace streamsim
