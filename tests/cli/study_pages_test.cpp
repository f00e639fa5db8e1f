#include "report/html/study_pages.h"

#include <gmock/gmock.h>

#include "cli/invoke.h"
#include "config/syntax/csv.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "report/export/svg.h"
#include "report/html/run_page.h"
#include "report/serving.h"
#include "serving/serve.h"
#include "study/compare/compare.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string shipped = STREAMSIM_ROOT "/scenarios/";

Page page_of_sweep(const std::string& axes) {
  return sweep_page(run_sweep(Document::from_text(
      "cluster: {device: h100-sxm}\ngraph: {vars: {A: 1, B: 1}, ops: [{name: a, op: compute, time: $A s},"
      " {name: b, op: compute, time: $B s}]}\nsweep: " +
      axes)));
}

TEST(StudyPages, ASweepHasALineForEachOtherSetting) {
  const Page page = page_of_sweep("{graph.vars.A: [3, 1, 2], graph.vars.B: [10, 20]}");
  EXPECT_EQ(page.answer, "6 of 6 points are feasible, and the shortest time is 11 s, with A 1, B 10.");
  const Page::Plot& times = page.sections.at(0).plots.at(0);
  ASSERT_EQ(times.series.size(), 3);
  EXPECT_EQ(times.series[2].mark, Page::Mark::ring);
  EXPECT_THAT(times.series[2].points, ElementsAre(FieldsAre(1, 11, "A 1, B 10")));
  EXPECT_EQ(times.series[1].name, "B 20");
  EXPECT_THAT(times.series[1].points,
              ElementsAre(FieldsAre(1, 21, "A 1, B 20"), FieldsAre(2, 22, "A 2, B 20"), FieldsAre(3, 23, "A 3, B 20")));
}

TEST(StudyPages, ASweepOverNamesHasBars) {
  EXPECT_EQ(page_of_sweep("{cluster.device: [h100-sxm, l40s, nothing]}").sections.at(0).bars.bars.size(), 2);
}

TEST(StudyPages, LoadCountsTheRequestsInFlight) {
  const auto request = [](double arrival, double end) {
    return RequestRecord{.arrival = from_seconds(arrival),
                         .first_token = from_seconds(arrival + 1),
                         .last_token = from_seconds(end),
                         .input_tokens = 8,
                         .output_tokens = 2};
  };
  const ServingResult result{.completed = 3, .pools = {{}}, .requests = {request(0, 3), request(1, 9), request(4, 6)}};
  const Scenario scenario = Document({shipped + "llama-8b-serving.yaml"}).scenario();
  std::vector<double> loads;
  const Page page = run_page(scenario, result);
  for (const Page::Point& point : page.sections.at(1).plots.at(0).series.at(0).points) loads.push_back(point.x);
  EXPECT_THAT(loads, ElementsAre(1, 2, 2));
}

TEST(StudyPages, TheLoadPlotAgreesWithTheCsv) {
  const Scenario scenario = Document({shipped + "llama-8b-serving.yaml"}).scenario();
  const ServingResult result = serve(scenario);
  std::vector<std::pair<double, double>> stays;
  for (const Node& row : parse_csv(make_source("rows.csv", requests_csv(result)), "arrival_s")) {
    const double arrival = as_number(*row.find("arrival_s"));
    stays.emplace_back(arrival, arrival + as_number(*row.find("latency_s")));
  }
  const Page page = run_page(scenario, result);
  const std::vector<Page::Point>& load = page.sections.at(2).plots.at(0).series.at(0).points;
  for (const Page::Point& point : load) {
    const double just_after = point.x + 1e-7;
    const auto in_flight = [&](const auto& stay) { return stay.first < just_after && just_after < stay.second; };
    EXPECT_EQ(std::ranges::count_if(stays, in_flight), point.y) << point.x;
  }
  EXPECT_DOUBLE_EQ(load.back().x, seconds(result.makespan));
  const std::vector<Page::Point>& queue = page.sections.at(2).plots.at(1).series.at(0).points;
  EXPECT_EQ(std::ranges::max(queue, {}, &Page::Point::y).y, result.peak_queue);
}

TEST(StudyPages, EachStudyWritesItsPage) {
  const ScratchFolder folder;
  const auto page_of = [&](Words arguments) {
    arguments.insert(arguments.end(), {"--html", folder.path("page.html")});
    EXPECT_EQ(invoke(arguments).status, 0);
    return folder.read("page.html");
  };
  EXPECT_THAT(page_of({"sweep", shipped + "decode-sweep.yaml"}),
              AllOf(HasSubstr("highest throughput"), HasSubstr("sweep:")));
  EXPECT_THAT(page_of({"plan", shipped + "plans/decode.yaml"}),
              AllOf(HasSubstr("Best: "), HasSubstr("Misses this limit")));
  EXPECT_THAT(page_of({"plan", shipped + "plans/decode.yaml", "--set", "sweep.workload.context=[512, 1024]"}),
              HasSubstr("context 1024"));
  EXPECT_THAT(page_of({"run", shipped + "llama-8b-serving.yaml"}), HasSubstr("Latency against load"));
  const std::string table = folder.write("gemm.csv", "dtype,m,n,k,time_us\nbf16,4096,4096,4096,200\n");
  EXPECT_THAT(page_of({"calibrate", "--device", "h100-sxm", table, "--check"}),
              HasSubstr("Predicted against measured"));
}

TEST(StudyPages, APlansResolvedScenarioPlansAlike) {
  const ScratchFolder folder;
  const std::string original = shipped + "plans/decode.yaml";
  EXPECT_EQ(invoke({"plan", folder.write("again.yaml", Document({original}).to_yaml())}).out,
            invoke({"plan", original}).out);
}

TEST(StudyPages, NeverReplaceTheTraceThatTheyShow) {
  const ScratchFolder folder;
  const std::string trace = folder.write("rank0.json", "kept");
  for (const std::string& input : {trace, folder.path("")})
    EXPECT_THAT(invoke({"run", "--set", "replay=" + input, "--html", trace}).err, HasSubstr("would overwrite"));
  EXPECT_EQ(folder.read("rank0.json"), "kept");
}

TEST(StudyPages, NeverReplaceAFileThatIsExtendedOrAnotherOutput) {
  const ScratchFolder folder;
  const std::string base = folder.write("base.yaml", "extends: qwen3-32b\nlayers: 2\n");
  const std::string model = folder.write("model.yaml", "extends: base.yaml\n");
  const std::string scenario = shipped + "qwen3-32b-prefill.yaml";
  for (const std::string& input : {base, model})
    EXPECT_THAT(invoke({"run", scenario, "--model", model, "--set", "model.vocab=800", "--html", input}).err,
                HasSubstr("would overwrite"));
  EXPECT_THAT(invoke({"run", scenario, "--html", folder.path("out"), "--svg", folder.path("./out")}).err,
              HasSubstr("would both write"));
}

TEST(Svg, DrawsBothSidesOnOneScaleAndKeepsTextAsText) {
  Scenario scenario = graph_scenario(timed_graph("a:30; b:10=comm"));
  scenario.name = "<script>&";
  const std::string svg = svg_report(scenario, sides_of(compare(scenario, {})));
  EXPECT_THAT(svg, AllOf(HasSubstr("&lt;script&gt;&amp;"), Not(HasSubstr("<script>")), HasSubstr("speedup of 1.33x")));
  // 40 us span 740 units, less one between bars. The transfer follows the kernel, and then runs beside it.
  EXPECT_THAT(svg, ::testing::ContainsRegex(R"(class="exposed" x="685.0" y="[0-9.]+" width="184.0")"));
  EXPECT_THAT(svg, ::testing::ContainsRegex(R"(class="both" x="130.0" y="[0-9.]+" width="184.0")"));
}

TEST(Svg, TheReadmesPictureIsCurrent) {
  const ScratchFolder folder;
  ASSERT_EQ(invoke({"compare", shipped + "qwen3-32b-prefill.yaml", "--svg", folder.path("new.svg")}).status, 0);
  std::ostringstream kept;
  kept << std::ifstream(STREAMSIM_ROOT "/docs/timelines.svg").rdbuf();
  EXPECT_TRUE(folder.read("new.svg") == kept.str()) << "run scripts/picture";
}

}  // namespace
}  // namespace streamsim::testing
