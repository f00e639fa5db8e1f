#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/text.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

std::string path_of(const Result& result) {
  Words steps;
  for (const PathStep& step : result.critical_path)
    steps.push_back(
        fmt::format("{}@{} {}", result.outcome.job.graph->name(step.task), step.rank, name_of(step.holdup)));
  return join(steps);
}

TEST(CriticalPath, TellsDataWaitsFromStreamWaits) {
  EXPECT_EQ(path_of(run_timed("a; b; short:1=comm a; r=comm b", {"schedule.policy=roles"})),
            "a@0 start, b@0 stream, r@0 data");
}

TEST(CriticalPath, CrossesToALateRankAndToASender) {
  const Result result = run_graph(
      "{ops: [{name: slow, op: compute, time: 9 us, ranks: [2]}, {name: s, op: send, time: 1 us, after: [slow], ranks: "
      "[2, 1]},"
      " {name: sum, op: all_reduce, time: 5 us, after: [s], ranks: [0, 1]}]}",
      {"schedule.policy=serial"});
  EXPECT_EQ(path_of(result), "slow@2 start, s@2 data, s@1 data, sum@0 late_rank");
}

}  // namespace
}  // namespace streamsim::testing
