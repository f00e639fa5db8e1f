// Sweeps, plans and validation, as a caller of the library sees them.
#include <gmock/gmock.h>

#include <algorithm>

#include "study/plan/plan.h"
#include "study/sweep/sweep.h"
#include "study/validate/validate.h"

namespace streamsim {
namespace {

using ProgressCalls = std::vector<std::pair<std::size_t, std::size_t>>;

constexpr const char* one_wait =
    "{cluster: {device: h100-sxm}, graph: {vars: {A: 1}, ops: [{name: a, op: compute, time: $A s}]}}";

Document three_waits() { return Document::from_text(one_wait, {"sweep={graph.vars.A: [1, 2, 3]}"}); }

Document small_plan(const Words& settings = {}) {
  return Document::from_text(
      "cluster: {device: h100-sxm}\nmodel: {layers: 2, hidden: 512, heads: 4, head_dim: 128, ffn: 1024, vocab: 1024}\n"
      "workload: {phase: decode, batch: 2, context: 128}\nschedule: {policy: serial}\nplan: {max_devices: 2}\n",
      settings);
}

// Records each call, and cancels once `most` are done.
Monitor recorder(ProgressCalls& calls, std::size_t most = SIZE_MAX) {
  return {[&calls](std::size_t done, std::size_t total) { calls.emplace_back(done, total); },
          [&calls, most] { return !calls.empty() && calls.back().first >= most; }};
}

TEST(Study, ASweepHasFiguresAndDiagnostics) {
  const Sweep sweep = run_sweep(small_plan({"sweep={parallel.tp: [2, 3]}"}));
  ASSERT_EQ(sweep.points.size(), 2);
  EXPECT_EQ(sweep.points[0].status, PointStatus::ok);
  EXPECT_EQ(sweep.points[0].figures[0], 2);
  ASSERT_TRUE(sweep.points[1].error);
  const Diagnostic& error = *sweep.points[1].error;
  EXPECT_EQ(error.key, "parallel.tp");
  EXPECT_EQ(error.location.line, 1);
  EXPECT_THAT(error.cause, ::testing::StartsWith("tp 3 must divide"));
}

TEST(Study, ACancelledSweepResumesFromThePointsThatItGave) {
  ProgressCalls calls;
  std::vector<SweepPoint> kept;
  const auto keep = [&](const SweepPoint& point) { kept.push_back(point); };
  EXPECT_THROW(run_sweep(three_waits(), {.on_point = keep, .monitor = recorder(calls, 1)}), Cancelled);
  EXPECT_EQ(calls, (ProgressCalls{{0, 3}, {1, 3}}));

  calls.clear();
  const Sweep sweep = run_sweep(three_waits(), {.jobs = 2, .saved = kept, .monitor = recorder(calls)});
  EXPECT_EQ(calls, (ProgressCalls{{0, 2}, {1, 2}, {2, 2}}));
  for (const SweepPoint& point : sweep.points) EXPECT_NEAR(*point.figures[1], point.index + 1, 1e-3);
}

TEST(Study, APlanReportsProgressAndCanBeCancelled) {
  ProgressCalls calls;
  make_plan(small_plan(), {.jobs = 2, .monitor = recorder(calls)});
  EXPECT_TRUE(std::ranges::is_sorted(calls));
  EXPECT_GT(calls.back().first, 1);
  EXPECT_EQ(calls.back().first, calls.back().second);

  calls.clear();
  EXPECT_THROW(make_plan(small_plan(), {.monitor = recorder(calls, 1)}), Cancelled);
  EXPECT_EQ(calls.back().first, 1);

  calls.clear();
  const auto points = plan_each_point(small_plan({"sweep={workload.batch: [1, 0]}"}), {.monitor = recorder(calls)});
  EXPECT_EQ(calls, (ProgressCalls{{0, 2}, {1, 2}, {2, 2}}));
  EXPECT_TRUE(points[0].plan);
  EXPECT_THAT(points[1].error.cause, ::testing::StartsWith("'batch' must be"));
}

TEST(Study, ValidationReportsProgressAndCanBeCancelled) {
  const MeasuredRun run{.document = Document::from_text(one_wait), .measured = {{"makespan_s", 1}}};
  ProgressCalls calls;
  validate({run, run}, 2, recorder(calls));
  EXPECT_EQ(calls, (ProgressCalls{{0, 2}, {1, 2}, {2, 2}}));

  calls.clear();
  EXPECT_THROW(validate({run, run}, 1, recorder(calls, 1)), Cancelled);
  EXPECT_EQ(calls, (ProgressCalls{{0, 2}, {1, 2}}));
}

}  // namespace
}  // namespace streamsim
