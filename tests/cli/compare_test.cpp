#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/invoke.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;

std::ptrdiff_t lines_in(const std::string& text) { return std::ranges::count(text, '\n'); }

Invocation compare_small_model(const std::vector<std::string>& more) {
  std::vector<std::string> arguments{"compare", STREAMSIM_ROOT "/scenarios/qwen3-32b-prefill.yaml", "--set",
                                     "model.layers=4"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return invoke(arguments);
}

TEST(CompareCommand, TheAnswerFitsAScreen) {
  const std::string text = compare_small_model({}).out;
  EXPECT_LE(lines_in(text), 50);
  EXPECT_THAT(text, ::testing::ContainsRegex("Speedup 1\\.[0-9]{2}x \\(1\\.[0-9]{2} to 1\\.[0-9]{2}\\)"));
  EXPECT_THAT(text, HasSubstr("What to implement"));
  EXPECT_THAT(text, HasSubstr("Timeline of layer"));
  EXPECT_THAT(compare_small_model({"--verbose"}).out, HasSubstr("Candidates"));
  EXPECT_LE(lines_in(compare_small_model({"--set", "workload={phase: train, batch: 16, tokens: 2048}", "--set",
                                          "parallel={tp: 2, cp: 2, pp: 2, dp: 2, sharding: zero1}"})
                         .out),
            50);
}

TEST(CompareCommand, ASweepSaysWhereOverlapStartsToPay) {
  const std::vector<std::string> sweep{"--set", "sweep={workload.tokens: [2, 4096], parallel.tp: [8, 3]}", "--set",
                                       "schedule.overlap=[split_batch]"};
  EXPECT_THAT(compare_small_model(sweep).out, HasSubstr("parallel.tp"));
  std::vector<std::string> arguments{"--set", "sweep={workload.tokens: [2, 4096]}", "--set",
                                     "schedule.overlap=[split_batch]"};
  EXPECT_THAT(compare_small_model(arguments).out,
              HasSubstr("Overlap starts to pay between workload.tokens 2 and 4096."));
  arguments.emplace_back("--json");
  const auto points = nlohmann::json::parse(compare_small_model(arguments).out).at("points");
  EXPECT_EQ(points.at(0).at("result").at("speedup"), 1);
  EXPECT_GT(points.at(1).at("result").at("ranges").at("speedup").at(0), 1);
}

}  // namespace
}  // namespace streamsim
