#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <nlohmann/json.hpp>

#include "cli/invoke.h"
#include "report/examples.h"
#include "report/html/operator_sections.h"
#include "report/html/run_page.h"
#include "report/html/timeline_data.h"
#include "study/compare/compare.h"

namespace streamsim {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

json data_in(const std::string& page) {
  const std::string opening = R"(id="data">)";
  const std::size_t start = page.find(opening) + opening.size();
  return json::parse(page.substr(start, page.find("</script>", start) - start));
}

TEST(Page, MarkupStaysText) {
  const std::string markup = "</script><!--<img src=x>";
  const std::string page = html({markup, markup, {{.heading = markup}}, {markup}, markup});
  EXPECT_THAT(page, Not(HasSubstr("<img")));
  EXPECT_THAT(page, Not(HasSubstr("<!--")));
  EXPECT_EQ(data_in(page)["sections"][0]["heading"], markup);
}

TEST(Page, PointsThatAnAxisCannotHoldAreLeftOut) {
  const Page::Plot plot{.x = {.log = true},
                        .series = {{.points = {{0, 1}, {1, std::numeric_limits<double>::infinity()}, {2, -3}}}}};
  EXPECT_EQ(data_in(html({.sections = {{.plots = {plot}}}}))["sections"][0]["plots"][0]["series"][0]["points"],
            json::parse(R"([{"x": 2, "y": -3}])"));
}

TEST(Page, TheAnswerIsOneSentence) {
  const Scenario scenario = fork_and_join();
  EXPECT_EQ(run_page(scenario, compare(scenario)).answer,
            "With more streams a step takes 18 ms, against 20 ms on one stream: a speedup of 1.111x.");
  EXPECT_EQ(run_page(scenario, simulate(scenario)).answer,
            "A step takes 18 ms, 27.8% of it in communication that nothing hides.");
}

TEST(Page, TheAnswerSaysWhatDoesNotFit) {
  const Scenario scenario = four_layers({"cluster.device={extends: h100-sxm, memory: {capacity: 1 GiB}}"});
  EXPECT_THAT(run_page(scenario, simulate(scenario)).answer, HasSubstr("does not fit"));
}

TEST(Page, TheTimelineHoldsEachOperatorAndWhatReleasedIt) {
  const Result result = simulate(fork_and_join());
  const TimelineData data = timeline_data(sides_of(result));
  const json timeline = json::parse(data.json);
  const json& track = timeline["ranks"][0]["tracks"][0];
  constexpr std::int64_t ms = 100'000'000;
  EXPECT_EQ(timeline["tick"], 1e-11);
  EXPECT_EQ(track["advance"], json({0, 6 * ms, 1 * ms, 9 * ms}));
  EXPECT_EQ(track["length"], json({6 * ms, 4 * ms, 8 * ms, 2 * ms}));
  EXPECT_EQ(track["cause"], json({0, 1, 2, 1}));
  EXPECT_EQ(track["critical"], json({1, 0, 1, 1}));
  EXPECT_EQ(data.left_out, "");
}

TEST(Page, ALongTimelineIsCutAndSaysSo) {
  const Result result = simulate(fork_and_join());
  const TimelineData data = timeline_data(sides_of(result), 3);
  EXPECT_EQ(json::parse(data.json)["ranks"][0]["tracks"][0]["name"].size(), 3);
  EXPECT_THAT(data.left_out, HasSubstr("stops after 3 operators"));
}

TEST(Page, TheRankThatEndsLastIsNeverLeftOut) {
  const Result result = simulate(fork_and_join({"cluster.devices=2", "cluster.stragglers=[{rank: 1, slowdown: 2}]"}));
  const TimelineData data = timeline_data(sides_of(result), 7);
  const json ranks = json::parse(data.json)["ranks"];
  ASSERT_EQ(ranks.size(), 1);
  EXPECT_EQ(ranks[0]["name"], "rank 1");
  EXPECT_THAT(data.left_out, HasSubstr("1 of the 2 ranks"));
}

TEST(Page, AnIdealProductLiesOnTheRoof) {
  const Scenario scenario =
      fork_and_join({"graph.ops=[{name: p, op: matmul, m: 3072, n: 3072, k: 3072, dtype: bf16}]"});
  const Result result = simulate(scenario);
  const Page::Plot plot = roofline_section(scenario.cluster.device, sides_of(result), 0).plots.at(0);
  const Page::Point& point = plot.series.at(0).points.at(0);
  EXPECT_DOUBLE_EQ(point.x, 1024);  // 2 n^3 over three matrices of 2 n^2 bytes
  EXPECT_NEAR(point.y, plot.series.at(1).points.back().y, 1e-3);
}

TEST(Page, ItsScenarioRunsAgainToTheSameResult) {
  const ScratchFolder folder;
  const std::string scenario = STREAMSIM_ROOT "/scenarios/llama-decode.yaml";
  const Invocation first =
      invoke({"run", scenario, "--set", "workload.batch=3", "--json", "--html", folder.path("page.html")});
  const std::string page = folder.read("page.html");
  const std::string opening = R"(id="scenario">)";
  const std::size_t start = page.find(opening) + opening.size();
  const std::string again = folder.write("again.yaml", page.substr(start, page.find("</pre>", start) - start));
  EXPECT_EQ(first.status, 0);
  EXPECT_EQ(invoke({"run", again, "--json"}).out, first.out);
}

}  // namespace
}  // namespace streamsim
