#include <gmock/gmock.h>

#include "cli/invoke.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;

constexpr const char* question =
    "cluster: {device: h100-sxm}\nmodel: llama-3.2-1b\nworkload: {phase: decode, batch: 2, context: 128}\n"
    "schedule: {effort: quick}\nplan: {max_devices: 2}\n";

TEST(PlanCommand, WritesAWinnerThatRuns) {
  const ScratchFolder folder;
  const Invocation plan = invoke({"plan", folder.write("q.yaml", question), "--output", folder.path("best.yaml")});
  EXPECT_EQ(plan.status, 0);
  EXPECT_THAT(plan.out, HasSubstr("Best: 1 H100."));
  const Invocation run = invoke({"run", folder.path("best.yaml")});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.err, "");
}

TEST(PlanCommand, AnswersNoAndWritesNothing) {
  const ScratchFolder folder;
  const Invocation plan = invoke({"plan", folder.write("q.yaml", question), "--json", "--set",
                                  "plan.limits.step_time=1 us", "--output", folder.path("best.yaml")});
  EXPECT_EQ(plan.status, 1);
  EXPECT_THAT(plan.out, HasSubstr("\"best\": null"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("best.yaml")));
}

TEST(PlanCommand, PlansEachPointOfASweepAlikeOnAnyThreads) {
  const ScratchFolder folder;
  const std::string path = folder.write("q.yaml", std::string(question) + "sweep: {workload.batch: [1, 0]}\n");
  const Invocation plans = invoke({"plan", path, "--json", "--jobs", "1"});
  EXPECT_EQ(plans.status, 0);
  EXPECT_THAT(plans.out, HasSubstr("\"ranked\""));
  EXPECT_THAT(plans.out, HasSubstr("\"error\""));
  EXPECT_EQ(invoke({"plan", path, "--json", "--jobs", "3"}).out, plans.out);
}

}  // namespace
}  // namespace streamsim
