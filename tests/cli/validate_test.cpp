#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/invoke.h"

namespace streamsim {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// A step of exactly one second.
constexpr const char* one_second =
    "{cluster: {device: h100-sxm}, timing: {estimator: ideal}, graph: {ops: [{name: o, op: compute, time: 1 s}]}}";

class Validate : public ::testing::Test {
 protected:
  Invocation on(const std::string& runs, std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), {"validate", folder.write("runs.yaml", runs)});
    return invoke(arguments);
  }

  static std::string run(const std::string& id, const std::string& measured, const std::string& more = "") {
    return fmt::format("- {{id: {}, scenario: step.yaml, measured: {{{}}}{}}}\n", id, measured, more);
  }

  void expect_refusal(const std::string& runs, const std::string& place, const std::string& cause) const {
    const Invocation done = on(runs);
    EXPECT_EQ(done.status, 2) << runs;
    EXPECT_EQ(done.out, "");
    EXPECT_THAT(done.err, AllOf(HasSubstr(place), HasSubstr(cause)));
  }

  ScratchFolder folder;
  std::string step = folder.write("step.yaml", one_second);
};

TEST_F(Validate, ScoresEachKeyOverallAndBySource) {
  // The errors are -20%, +25% and +100%.
  const std::string runs = run("a", "makespan_s: 1.25", ", source: lab") +
                           run("b", "makespan_s: 0.8", ", source: lab") +
                           run("c", "makespan_s: 0.5, totals: {kernels: 1}");
  const Invocation done = on(runs, {"--json", "--jobs", "2", "--csv", folder.path("rows.csv")});
  ASSERT_EQ(done.status, 0) << done.err;
  const auto found = nlohmann::json::parse(done.out);
  const auto& all = found["errors"]["makespan_s"];
  EXPECT_NEAR(all["mean"], 1.45 / 3, 1e-12);
  EXPECT_NEAR(all["median"], 0.25, 1e-12);
  EXPECT_NEAR(all["worst"], 1, 1e-12);
  EXPECT_NEAR(all["bias"], 1.05 / 3, 1e-12);
  EXPECT_EQ(all["count"], 3);
  EXPECT_EQ(found["errors"]["totals.kernels"]["worst"], 0);
  EXPECT_EQ(found["by_source"][0]["source"], "lab");
  EXPECT_NEAR(found["by_source"][0]["errors"]["makespan_s"]["median"], 0.225, 1e-12);
  EXPECT_EQ(found["runs"][1]["predicted"]["makespan_s"], 1);
  EXPECT_EQ(found["runs"][1]["measured"]["makespan_s"], 0.8);
  EXPECT_THAT(folder.read("rows.csv"), HasSubstr("\nb,lab,makespan_s,0.8,1,0.25,ok,,\n"));
  EXPECT_EQ(on(runs, {"--json", "--jobs", "1"}).out, done.out);
  EXPECT_THAT(on(runs).out, AllOf(HasSubstr("Scored 3 runs."), HasSubstr("48.3%"), HasSubstr("(no source)")));
}

TEST_F(Validate, ReadsJsonLinesAndJsonListsAlike) {
  const std::string a = R"({"id": "a", "scenario": "step.yaml", "measured": {"makespan_s": 1.25}})";
  const std::string b =
      "{\"id\": \"b\", \"source\": null,\n\t\"scenario\": \"step.yaml\", \"measured\": {\"makespan_s\": 2}}";
  const std::string expected = on(run("a", "makespan_s: 1.25") + run("b", "makespan_s: 2")).out;
  EXPECT_THAT(expected, HasSubstr("35.0%"));
  EXPECT_EQ(on(a + "\r\n\r\n" + b).out, expected);
  EXPECT_EQ(on("[" + a + ",\n" + b + "]").out, expected);
  expect_refusal(a + "\n" + a.substr(0, 30) + "\n", "runs.yaml:2:", "not valid JSON");
  expect_refusal(a + ",\n" + b, "runs.yaml:1:", "one JSON object");
}

TEST_F(Validate, SettingsChangeEveryRun) {
  const Invocation done =
      on(run("a", "makespan_s: 2") + run("b", "makespan_s: 2"), {"--set", "graph.ops.0.time=2 s", "--json"});
  EXPECT_EQ(nlohmann::json::parse(done.out)["errors"]["makespan_s"]["worst"], 0);
}

TEST_F(Validate, MistakesInTheFileHaveAPlaceAndACause) {
  const std::string good = run("a", "makespan_s: 1");
  for (const char* nothing : {"", "[]", "# none yet\n", "Some notes.\n", "name: a scenario\n"})
    expect_refusal(nothing, "runs.yaml:", "no runs");
  expect_refusal(good + good, "runs.yaml:2:", "duplicate id 'a'; it is also on line 1");
  expect_refusal(good + run("b", "makespan: 1"), "runs.yaml:2:", "did you mean 'makespan_s'?");
  expect_refusal(good + run("b", "peak_bytes: 1"), "runs.yaml:2:", "did you mean 'memory.peak_bytes'?");
  expect_refusal(good + run("b", "totals.flops: 1, totals: {flops: 2}"), "runs.yaml:2:", "duplicate key");
  expect_refusal(good + run("b", ""), "runs.yaml:2:", "'measured' is empty");
  for (const std::string bad : {"0", "-1", "12 ms", ".nan", "1e-320", "[1]", "null"})
    expect_refusal(good + run("b", "makespan_s: " + bad), "runs.yaml:2:", "above 0");
  expect_refusal(good + "- {id: b, scenario: step.yaml}", "runs.yaml:2:", "'measured' or 'benchmark'");
  expect_refusal(good + run("b", "mfu: 1", ", sorce: x"), "runs.yaml:2:", "did you mean 'source'?");
  expect_refusal(good + "- {id: b, scenario: gone.yaml, measured: {mfu: 1}}", "runs.yaml:2:", "gone.yaml");
  expect_refusal("\n\n- {id: b, scenario: {name: x}, measured: {mfu: 1}}", "runs.yaml:3:", "nothing to simulate");
}

TEST_F(Validate, ARefusedRunIsListedAndNotScored) {
  const Invocation done =
      on(run("a", "makespan_s: 2") + "- {id: b, scenario: {modle: x}, measured: {'a\"b': 1}}", {"--json"});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.err, AllOf(HasSubstr("run 'b' is not scored"), HasSubstr("runs.yaml:2:")));
  const auto found = nlohmann::json::parse(done.out);
  EXPECT_EQ(found["unscored"], 1);
  EXPECT_EQ(found["errors"]["makespan_s"]["count"], 1);
  EXPECT_EQ(found["runs"][1]["status"], "error");
  EXPECT_EQ(found["runs"][1]["measured"]["a\"b"], 1);
}

TEST_F(Validate, ARunThatDoesNotFitSaysSo) {
  const Invocation done = on(R"(
- id: step
  scenario: &large {cluster: {device: l40s}, model: llama-3.1-70b, workload: {phase: decode, context: 8}}
  measured: {makespan_s: 0.2}
- id: server
  scenario: {<<: *large, workload: {phase: serve, requests: {count: 1, input_tokens: 8, output_tokens: 2}}}
  measured: {serving.tpot_s.mean: 0.2}
)");
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.out, AllOf(HasSubstr("Scored 1 of 2 runs"), HasSubstr("does not fit")));
  EXPECT_THAT(done.err, AllOf(HasSubstr("run 'step': it is predicted not to fit"), HasSubstr("no request is served")));
}

TEST_F(Validate, WarningsReachTheUserOnce) {
  const Invocation done = on(R"(
- {id: a, measured: {serving.ttft_s.mean: 25}, scenario: &long {cluster: {device: l40s}, model: {extends: gpt2, layers: 1},
   workload: {phase: serve, requests: {count: 20, input_tokens: {min: 900, max: 1100}, output_tokens: 2}}}}
- {id: b, measured: {serving.ttft_s.mean: 0.01}, scenario: *long}
)");
  EXPECT_THAT(done.err, AllOf(HasSubstr("run 'a' and 1 other: "), HasSubstr("Rejected"), HasSubstr("key's unit?")));
}

TEST_F(Validate, NoOutputReplacesAnInput) {
  for (const char* flag : {"--csv", "--html"})
    for (const std::string& input : {step, folder.path("runs.yaml")})
      EXPECT_THAT(on(run("a", "makespan_s: 1"), {flag, input}).err, HasSubstr("would overwrite"));
  EXPECT_EQ(folder.read("step.yaml"), one_second);
}

TEST_F(Validate, ThePagePlotsEachRunAndKeepsTextAsText) {
  ASSERT_EQ(on(run("'</script>'", "makespan_s: 1.25"), {"--html", folder.path("page.html")}).status, 0);
  EXPECT_THAT(folder.read("page.html"), HasSubstr(R"({"x": 1.25, "y": 1, "label": "\u003c/script>"})"));
}

class ValidateBenchmark : public Validate {
 protected:
  Invocation on_result(const std::string& result, std::vector<std::string> arguments = {}) const {
    folder.write("result.json", result);
    arguments.emplace_back("--json");
    return on("- {id: b, scenario: server.yaml, benchmark: result.json}", arguments);
  }

  static std::string result_with(const std::string& keys) {
    return R"({"completed": 4, "total_input_tokens": 4000, "total_output_tokens": 40, "output_throughput": 900.5, )"
           R"("mean_ttft_ms": 20.0, "mean_tpot_ms": 10.0, )" +
           keys + "}\n";
  }

  // The run must be predicted as `run` predicts these requests.
  void expect_load(const Invocation& done, const std::string& requests, int index = 0) const {
    ASSERT_EQ(done.status, 0) << done.err;
    const Invocation plain =
        invoke({"run", server, "--json", "--set", "workload={phase: serve, requests: " + requests + "}"});
    const auto serving = nlohmann::json::parse(plain.out)["serving"];
    const auto predicted = nlohmann::json::parse(done.out)["runs"][index]["predicted"];
    EXPECT_EQ(predicted["serving.ttft_s.mean"], serving["ttft_s"]["mean"]) << requests;
    EXPECT_EQ(predicted["serving.output_tokens_per_s"], serving["output_tokens_per_s"]) << requests;
  }

  static std::string four(const std::string& more) {
    return "{count: 4, input_tokens: 1000, output_tokens: 10" + more + "}";
  }

  std::string server =
      folder.write("server.yaml", "{cluster: {device: l40s}, model: {extends: qwen3-0.6b, layers: 1}}");
};

TEST_F(ValidateBenchmark, VllmGivesTheLoadAndTheMeasurements) {
  const Invocation done = on_result(result_with(
      R"("request_rate": "inf", "burstiness": 1.0, "max_concurrency": 2, "median_e2el_ms": 125.0, "p99_tpot_ms": 0.0)"));
  expect_load(done, four(", concurrency: 2"));
  const nlohmann::json measured{{"serving.output_tokens_per_s", 900.5},
                                {"serving.ttft_s.mean", 0.02},
                                {"serving.tpot_s.mean", 0.01},
                                {"serving.latency_s.p50", 0.125}};
  EXPECT_EQ(nlohmann::json::parse(done.out)["runs"][0]["measured"], measured);
  EXPECT_THAT(done.err, Not(HasSubstr("benchmark")));
}

TEST_F(ValidateBenchmark, EachResultThatSglangAppendedIsARun) {
  const Invocation done = on_result(result_with(R"("request_rate": Infinity, "max_concurrency": null)") +
                                    result_with(R"("request_rate": 50.0, "mean_e2e_latency_ms": 110)"));
  expect_load(done, four(""), 0);
  expect_load(done, four(", rate: 50/s"), 1);
  const auto second = nlohmann::json::parse(done.out)["runs"][1];
  EXPECT_EQ(second["id"], "b#2");
  EXPECT_EQ(second["measured"]["serving.latency_s.mean"], 0.11);
}

// A request lasts 20 + 9 x 10 ms, so 10 a second keep 1.1 in flight, and 100 a second would keep 11.
TEST_F(ValidateBenchmark, OfARateAndAConcurrencyTheTighterOneHolds) {
  const Invocation slow = on_result(result_with(R"("request_rate": 10, "max_concurrency": 2, "burstiness": 0.5)"));
  expect_load(slow, four(", rate: 10/s"));
  EXPECT_THAT(slow.err, AllOf(HasSubstr("only the rate"), HasSubstr("burstiness was 0.5")));
  expect_load(on_result(result_with(R"("request_rate": 100, "max_concurrency": 2)")), four(", concurrency: 2"));
}

TEST_F(ValidateBenchmark, DetailedResultsKeepEachRequestsLengths) {
  const std::string result = result_with(R"("request_rate": "inf", "max_concurrency": 2, "num_prompts": 5, )"
                                         R"("input_lens": [3000, 7, 500, 400, 100], "output_lens": [1, 0, 30, 4, 5])");
  const std::string trace =
      folder.write("trace.csv", "arrival_s,input_tokens,output_tokens\n0,3000,1\n0,500,30\n0,400,4\n0,100,5\n");
  const Invocation done = on_result(result);
  expect_load(done, "{concurrency: 2, file: " + trace + "}");
  EXPECT_THAT(done.err, HasSubstr("only 4 of the benchmark's 5 requests"));
  expect_load(on_result(result, {"--set", "workload.requests.output_tokens=10"}), four(", concurrency: 2"));
}

TEST_F(ValidateBenchmark, RefusesWhatGivesNoLoad) {
  EXPECT_THAT(on_result("Successful requests: 10\n").err, HasSubstr("--save-result"));
  EXPECT_THAT(on_result("{}").err, AllOf(HasSubstr("result.json:1:"), HasSubstr("no 'completed'")));
  EXPECT_THAT(on_result(R"({"completed": 0})").err, HasSubstr("no request of this benchmark completed"));
  EXPECT_THAT(on_result(result_with(R"("request_rate": "trace")")).err, HasSubstr("arrivals"));
  EXPECT_THAT(on_result(result_with(R"("request_rate": 1, "ramp_up_strategy": "linear")")).err, HasSubstr("ramps up"));
  EXPECT_THAT(on_result(result_with(R"("request_rate": 1)"),
                        {"--csv", folder.path("result.json"), "--set", "workload={phase: decode}"})
                  .err,
              HasSubstr("would overwrite"));
}

}  // namespace
}  // namespace streamsim
