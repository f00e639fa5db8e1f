#include "graph/step_size.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "schedule/search/jobs.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

Scenario sends_repeated(const std::string& count) {
  return graph_scenario(
      "{ops: [{name: a, op: compute, time: 1 us}, {name: s, op: send, time: 1 us, inputs: [a], ranks: [0, 1]}],"
      " repeat: {count: " +
          count + "}}",
      {"cluster.devices=2"});
}

TEST(StepSize, CountsEveryRepeatAndReceive) {
  const StepSize size = size_of(written_job(sends_repeated("10")).graph->workload());
  EXPECT_EQ(size.calls, 10);
  EXPECT_EQ(size.tasks, 30);
  EXPECT_THAT(refusal(sends_repeated("4000001")), HasSubstr("12,000,003 operators; the limit is 12,000,000"));
}

TEST(StepSize, EachLimitIsNamed) {
  const auto refuses = [](const StepSize& size, Bytes memory, const std::string& words) {
    EXPECT_THAT([&] { check_size(size, "graph", memory); }, ThrowsMessage<ScenarioError>(HasSubstr(words)));
  };
  const Bytes plenty{1'000'000'000'000};
  const StepSize largest{6'000'000, limits::tasks, limits::tasks, limits::tasks};
  EXPECT_NO_THROW(check_size(largest, "graph", Bytes{8'000'000'000}));
  refuses(largest, Bytes{3'000'000'000}, "of memory; the limit here is");
  refuses({1, 1, limits::operands + 1, 1}, plenty, "the limit is 200,000,000");
  refuses({1, 1, 1, limits::instances + 1}, plenty, "the limit is 40,000,000");
}

}  // namespace
}  // namespace streamsim::testing
