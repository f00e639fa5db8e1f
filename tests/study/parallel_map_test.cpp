#include "study/executor/parallel_map.h"

#include <gtest/gtest.h>

#include <stdexcept>

namespace streamsim {
namespace {

TEST(Spread, GivesResultsInOrderAndReportsEachOnce) {
  std::vector<std::string> reported(4);
  const auto results = spread(
      4, 3, [](std::size_t i) { return std::to_string(i * i); },
      [&](std::size_t i, const std::string& result) { reported[i] += result; });
  EXPECT_EQ(results, (std::vector<std::string>{"0", "1", "4", "9"}));
  EXPECT_EQ(reported, results);
}

TEST(Spread, StopsWhenResultsCannotBeKept) {
  int calls = 0;
  const auto work = [&](std::size_t) { return std::to_string(++calls); };
  const auto keep = [](std::size_t, const std::string&) { throw std::runtime_error("the disk is full"); };
  EXPECT_THROW(spread(100, 1, work, keep), std::runtime_error);
  EXPECT_EQ(calls, 1);
}

}  // namespace
}  // namespace streamsim
