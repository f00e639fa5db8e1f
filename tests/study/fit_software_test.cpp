#include "study/fit_software/fit_software.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/invoke.h"
#include "study/fit_software/estimate.h"

namespace streamsim {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;

// A decode of four layers, on a box that `software` describes.
std::string decode_step(int tp, int batch, int context, const std::string& software = "vllm") {
  return fmt::format(
      "{{cluster: {{device: h100-sxm}}, model: {{layers: 4, hidden: 8192, heads: 64, kv_heads: 8, ffn: 8192, "
      "vocab: 1024}}, software: {}, parallel: {{tp: {}}}, schedule: {{policy: serial}}, "
      "workload: {{phase: decode, batch: {}, context: {}}}}}",
      software, tp, batch, context);
}

Result simulated_step(const std::string& text) { return simulate(Document::from_text(text).scenario(), {}); }

class FittingSoftware : public ::testing::Test {
 protected:
  void measure(int tp, int batch, int context) {
    const double time = seconds(simulated_step(decode_step(tp, batch, context, box)).makespan());
    lines += fmt::format("- {{id: r{}, scenario: {}, measured: {{makespan_s: {}}}}}\n", ++count,
                         decode_step(tp, batch, context), time);
  }

  SoftwareFit fit(int jobs = 1, const Monitor& monitor = {}) const {
    return fit_software("vllm", read_runs({folder.write("runs.yaml", lines)}), jobs, monitor);
  }

  Invocation calibrate(Words flags) const {
    flags.insert(flags.begin(), {"calibrate", folder.write("runs.yaml", lines)});
    return invoke(flags);
  }

  Result under(const SoftwareFit& fitted, int tp, int batch, int context) const {
    return simulated_step(decode_step(tp, batch, context, folder.write("mine.yaml", profile_file("vllm", fitted))));
  }

  static const FittedConstant& constant(const SoftwareFit& fitted, std::string_view key) {
    return *std::ranges::find(fitted.constants, key, &FittedConstant::key);
  }

  ScratchFolder folder;
  std::string box = "{extends: vllm, host_time: 1.5 ms, attention_speed: 0.6}";
  std::string lines;
  int count = 0;
};

TEST_F(FittingSoftware, LearnsABoxAndPredictsALargerRunOnIt) {
  measure(1, 1, 128);
  measure(1, 16, 65536);
  measure(2, 256, 128);
  const SoftwareFit fitted = fit();
  EXPECT_NEAR(constant(fitted, "host_time").fitted, 1.5e-3, 0.15e-3);
  EXPECT_NEAR(constant(fitted, "attention_speed").fitted, 0.6, 0.06);
  EXPECT_EQ(constant(fitted, "attention_speed").evidence, FittedConstant::determined);
  EXPECT_EQ(constant(fitted, "routing_time").evidence, FittedConstant::unseen);
  EXPECT_NEAR(share(under(fitted, 4, 64, 32768).makespan(), simulated_step(decode_step(4, 64, 32768, box)).makespan()),
              1, 0.05);
  // The file gives what the report says.
  EXPECT_EQ(seconds(under(fitted, 1, 1, 128).makespan()), fitted.after.runs[0].values[0].predicted);
}

TEST_F(FittingSoftware, OneRunLeavesDoubtWhichTheRangesShow) {
  measure(1, 16, 32768);
  const SoftwareFit fitted = fit();
  EXPECT_THAT(fitted.confounded, Contains(IsSupersetOf({"host_time", "attention_speed"})));
  EXPECT_TRUE(fitted.held_apart.runs.empty());
  ASSERT_TRUE(fitted.next);
  EXPECT_LT(fitted.next->doubt, fitted.doubt);
  const auto width = [&](const SoftwareFit& each) {
    const Range range = under(each, 1, 1, 128).range;
    return std::log(range.high / range.low);
  };

  // The run that it asks for does cut the doubt.
  const Document asked = Document::from_text(decode_step(1, 16, 32768), fitted.next->settings);
  const Time time = simulate(asked.with({"software=" + box}).scenario(), {}).makespan();
  lines += fmt::format("- {{id: next, scenario: {}, measured: {{makespan_s: {}}}}}\n", asked.to_json(), seconds(time));
  EXPECT_LT(width(fit()), 0.6 * width(fitted));
}

TEST_F(FittingSoftware, RunsThatAgreeWithThePresetMoveNothing) {
  box = "vllm";
  measure(2, 8, 1024);
  for (const FittedConstant& each : fit().constants) EXPECT_EQ(each.fitted, each.start) << each.key;
}

TEST_F(FittingSoftware, LeavesOutOtherStacksAndKeepsARunsOwnKeys) {
  measure(1, 1, 128);
  lines += fmt::format("- {{id: other, scenario: {}, measured: {{makespan_s: 1}}}}\n", decode_step(1, 1, 1, "sglang"));
  lines += fmt::format("- {{id: own, scenario: {}, measured: {{makespan_s: 0.0507}}}}\n",
                       decode_step(1, 1, 128, "{extends: vllm, host_time: 50 ms}"));
  const SoftwareFit fitted = fit(3);
  EXPECT_THAT(fitted.warnings, Contains(HasSubstr("1 run of another stack, such as 'other'")));
  EXPECT_THAT(fitted.after.runs.at(1).warnings, Contains(HasSubstr("gives its own host_time")));
  EXPECT_LT(constant(fitted, "host_time").fitted, 2e-3);
}

TEST_F(FittingSoftware, CanBeCancelled) {
  measure(1, 1, 128);
  std::size_t done = 0;
  EXPECT_THROW(fit(1, {[&](std::size_t now, std::size_t) { done = now; }, [&] { return done >= 3; }}), Cancelled);
  EXPECT_EQ(done, 3);
}

TEST_F(FittingSoftware, TheCommandWritesEveryReport) {
  measure(1, 16, 32768);
  const std::string base = folder.write("base.yaml", "extends: vllm\nmax_batch: 7\n");
  const Invocation done = calibrate({"--software", base, "--output", folder.path("mine.yaml"), "--json", "--csv",
                                     folder.path("fit.csv"), "--html", folder.path("fit.html")});
  const nlohmann::json report = nlohmann::json::parse(done.out);
  EXPECT_LT(report["errors"]["makespan_s"]["mean"], 0.02);
  EXPECT_GT(report["errors_before"]["makespan_s"]["mean"], 0.3);
  EXPECT_THAT(folder.read("mine.yaml"), AllOf(HasSubstr("extends: ./base.yaml\n"), HasSubstr("run_error: ")));
  EXPECT_THAT(folder.read("fit.csv"), HasSubstr("\nr1,,makespan_s,"));
  EXPECT_THAT(folder.read("fit.html"), AllOf(HasSubstr("could not tell apart"), HasSubstr("Measure next")));
  EXPECT_THAT(calibrate({"--software", folder.path("mine.yaml"), "--output", base}).err, HasSubstr("would overwrite"));
}

TEST_F(FittingSoftware, RefusesWhatItCannotFit) {
  const auto refusal = [&](const std::string& runs, const std::string& software = "vllm") {
    lines = runs;
    const Invocation done = calibrate({"--software", software, "--output", folder.path("mine.yaml")});
    EXPECT_EQ(done.status, 2);
    EXPECT_FALSE(std::filesystem::exists(folder.path("mine.yaml")));
    return done.err;
  };
  const std::string sized =
      fmt::format("- {{id: a, scenario: {}, measured: {{memory.peak_bytes: 1e9}}}}", decode_step(1, 1, 1));
  EXPECT_THAT(refusal(sized), HasSubstr("nothing to fit"));
  EXPECT_THAT(refusal(fmt::format("- {{id: a, scenario: {}, measured: {{makespan_s: 60}}}}", decode_step(1, 1, 1))),
              HasSubstr("times are in seconds"));
  EXPECT_THAT(refusal(sized, "megatron"), HasSubstr("no run is of the stack"));
  EXPECT_THAT(refusal(sized, "vlm"), HasSubstr("did you mean 'vllm'"));
  EXPECT_THAT(refusal(R"({"completed": 1, "output_throughput": 5})"), HasSubstr("name it in a file of runs"));
}

TEST(FitEstimate, OneObservationNarrowsOnlyWhatItSees) {
  fitting::Covariance known(2);
  known.observe({1, 1}, 100);
  EXPECT_NEAR(known.variance_along({1, 1}), 2.0 / 201, 1e-12);
  EXPECT_NEAR(known.variance_along({1, -1}), 2, 1e-12);
  EXPECT_NEAR(known.variance_of(0), 101.0 / 201, 1e-12);
}

TEST(FitEstimate, ARunThatIsFarOffDoesNotLead) {
  // Each run is all attention. Five take 1.2 times as long as predicted, and one 4 times.
  fitting::LinearModel model{{{"attention_speed", fitting::Constant::speed, fitting::Constant::all, 1, 0.4}}, {0}};
  for (const double ratio : {1.2, 1.2, 1.2, 1.2, 1.2, 4.0})
    model.observations.push_back({.error = -std::log(ratio), .shares = {1}});
  EXPECT_NEAR(model.constants[0].value_at(model.best_point()[0]), 1 / 1.2, 0.005);
}

}  // namespace
}  // namespace streamsim
