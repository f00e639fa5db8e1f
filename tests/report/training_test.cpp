#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "frontends/model/summary/model_summary.h"
#include "frontends/model/summary/pipeline_sections.h"
#include "report/json/json.h"
#include "report/text/text.h"
#include "report/text/timelines.h"
#include "scenario/document.h"

namespace streamsim {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

Scenario two_stages(const Words& settings = {}) {
  return Document::from_text(R"(
cluster: {device: {extends: h100-sxm, price_per_hour: 3}}
model: {layers: 8, hidden: 1024, heads: 8, ffn: 4096, vocab: 128}
workload: {phase: train, batch: 8, tokens: 4096, token_budget: 1e12}
parallel: {pp: 2, dp: 2}
timing: {estimator: ideal}
)",
                             settings)
      .scenario();
}

nlohmann::json run_json(const Scenario& scenario) {
  return nlohmann::json::parse(json_report(scenario, simulate(scenario), Detail::summary));
}

TEST(TrainingReport, JsonFiguresFollowFromTheStepTime) {
  const nlohmann::json result = run_json(two_stages());
  const double step = result["makespan_s"];
  const nlohmann::json& training = result["training"];
  const double hours = 1e12 / (8 * 4096) * step / 3600;
  EXPECT_NEAR(training["tokens_per_s_per_device"].get<double>() * step, 8 * 4096 / 4.0, 1e-3);
  EXPECT_NEAR(training["model_flops"].get<double>() / (step * 4 * 989e12), result["mfu"].get<double>(), 1e-6);
  EXPECT_NEAR(training["days"].get<double>() / (hours / 24), 1, 1e-6);
  EXPECT_NEAR(training["price"].get<double>() / (hours * 4 * 3), 1, 1e-6);
  EXPECT_GT(result["bubble_s"], 0);
  EXPECT_GT(result["breakdown"]["exposed_by_group_s"]["data"], 0);
  EXPECT_EQ(result["breakdown"]["exposed_by_group_s"]["tensor"], 0);
  ASSERT_EQ(result["memory"]["stages"].size(), 2);
  EXPECT_GT(result["memory"]["stages"][1]["optimizer_bytes"], result["memory"]["stages"][1]["gradients_bytes"]);
}

TEST(TrainingReport, RewriteSettingsCanBeReadBack) {
  const Scenario given =
      two_stages({"parallel.sharding=fsdp", "schedule.rewrites={gradient_buckets: 3 MiB, prefetch: true}"});
  const std::string written = run_json(given)["schedule"]["rewrite_settings"].dump();
  EXPECT_EQ(two_stages({"schedule.rewrites=" + written}).schedule.rewrites, given.schedule.rewrites);
}

TEST(TrainingReport, TextHasTheTrainingFiguresAndNoCache) {
  const Scenario scenario = two_stages();
  const std::string text = text_report(scenario, simulate(scenario), Detail::summary);
  for (const char* part :
       {"training on 8 sequences", "pp 2 (1f1b)", "megatron", "x 4 x 989 TFLOP/s)", "Pipeline bubble",
        "Days for 1 T tokens", "Price of 1 T tokens", "data parallelism", "Memory of each stage"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, ::testing::Not(HasSubstr("KV cache")));
}

TEST(TrainingReport, ThePictureShowsTheOrderOfPasses) {
  const auto picture = [](const std::string& pipeline) {
    const Scenario scenario = two_stages({"parallel={pp: 2, pipeline: " + pipeline + "}", "workload.batch=2"});
    const Result result = simulate(scenario);
    return pipeline_pictures(sides_of(result)).at(0).listing;
  };
  EXPECT_THAT(picture("gpipe"), ContainsRegex("0  \\|F+[.#]+b+[^F|]*\\|\n1  \\|[.#]+F+b+[^F|]*\\|"));
  EXPECT_THAT(picture("1f1b"), ContainsRegex("1  \\|[.#]+F+b+[.#]*F+b+[^F|]*\\|"));
}

TEST(TrainingReport, ThePageHasEveryStageWithItsBubbleAndMemory) {
  const Scenario scenario = two_stages({"model.layers=20", "parallel={pp: 20, dp: 2, order: [tp, cp, pp, dp]}"});
  const Result result = simulate(scenario);
  const std::vector<Page::Section> sections = result.summary->sections(scenario, sides_of(result));
  const Page::Gantt& gantt = sections.at(0).gantt;
  ASSERT_EQ(gantt.rows.size(), 20);
  EXPECT_EQ(gantt.rows[13].name, "stage 13, rank 13");
  EXPECT_EQ(std::ranges::min(gantt.rows, {}, &Page::GanttRow::idle).idle, model_summary(result).training->bubble);
  for (const Page::GanttRow& row : gantt.rows) {
    double gaps = gantt.ticks;
    for (const Page::Stretch& stretch : row.stretches) gaps -= stretch.end - stretch.start;
    EXPECT_NEAR(gaps / gantt.ticks, share(row.idle, result.makespan()), 0.01) << row.name;
  }
  ASSERT_EQ(sections.at(1).bars.bars.size(), 20);
  EXPECT_EQ(sections[1].bars.bars[13].amounts[0], model_summary(result).training->stages[13].weights.real());
}

TEST(TrainingReport, LongPipelinesAreCut) {
  const Scenario scenario = two_stages({"model.layers=20", "parallel={pp: 20}"});
  const std::string text = text_report(scenario, simulate(scenario), Detail::summary);
  EXPECT_THAT(text, HasSubstr("and 4 stages between these\n"));
  EXPECT_THAT(text, HasSubstr("leaves out 4 stages in the middle; --json"));
}

TEST(TrainingReport, TimelinesShowTheLastBackwardPassOfAMiddleLayer) {
  const Comparison comparison = compare(two_stages({"parallel={dp: 2}"}));
  EXPECT_THAT(text_timelines(sides_of(comparison)),
              ::testing::AllOf(HasSubstr("layer 3 going backward in micro-batch 3"), HasSubstr("qkv_grad")));
}

}  // namespace
}  // namespace streamsim
