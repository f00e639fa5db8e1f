#include "study/executor/parallel_map.h"

#include <gtest/gtest.h>

#include <optional>
#include <stdexcept>

namespace streamsim {
namespace {

TEST(ParallelMap, GivesResultsInOrderAndReportsEachOnce) {
  std::size_t sum = 0;
  const auto squares =
      parallel_map<std::size_t>(4, 3, [](std::size_t i) { return i * i; }, [&](std::size_t square) { sum += square; });
  EXPECT_EQ(squares, (std::vector<std::size_t>{0, 1, 4, 9}));
  EXPECT_EQ(sum, 14);
}

TEST(ParallelMap, StopsWhenResultsCannotBeKept) {
  int calls = 0;
  const auto work = [&](std::size_t) { return ++calls; };
  const auto keep = [](int) { throw std::runtime_error("the disk is full"); };
  EXPECT_THROW(parallel_map<int>(100, 1, work, keep), std::runtime_error);
  EXPECT_EQ(calls, 1);
}

TEST(Serialise, GivesBackNestedValues) {
  using Values = std::vector<std::optional<Diagnostic>>;
  const Diagnostic sent{Severity::warning, {"a.yaml", 3, 7, "tp: 3", 4}, "parallel.tp", std::string("a\0b", 3)};
  const auto back = deserialise<Values>(serialise(Values{std::nullopt, sent}));
  ASSERT_EQ(back.size(), 2);
  EXPECT_FALSE(back[0]);
  EXPECT_EQ(full_text(*back[1]), "a.yaml:3:7: warning: a b\n  tp: 3\n      ^");
  EXPECT_EQ(back[1]->key, sent.key);
  EXPECT_EQ(back[1]->cause, sent.cause);
}

}  // namespace
}  // namespace streamsim
