#include <gmock/gmock.h>

#include <algorithm>

#include "cli/invoke.h"
#include "config/presets.h"
#include "core/text.h"
#include "graph/kinds.h"
#include "report/text/layout.h"
#include "scenario/document.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* qwen = STREAMSIM_ROOT "/scenarios/qwen3-32b-prefill.yaml";

void expect_refusal(const Words& arguments, const std::string& message) {
  const Invocation result = invoke(arguments);
  EXPECT_EQ(result.status, 2) << join(arguments, " ");
  EXPECT_EQ(result.out, "");
  EXPECT_THAT(result.err, HasSubstr(message));
}

std::string expect_a_tidy_page(const Words& arguments) {
  const Invocation result = invoke(arguments);
  EXPECT_EQ(result.status, 0) << join(arguments, " ") << "\n" << result.err;
  EXPECT_TRUE(result.out.ends_with('\n'));
  for (const std::string& line : split(result.out, '\n')) {
    EXPECT_LE(line.size(), page_width) << line;
    EXPECT_TRUE(std::ranges::all_of(line, [](char c) { return c >= ' ' && c <= '~'; })) << line;
  }
  return result.out;
}

TEST(Cli, EveryShippedScenarioRunsAndCompares) {
  int files = 0;
  for (const auto& file : std::filesystem::directory_iterator(STREAMSIM_ROOT "/scenarios")) {
    if (file.path().extension() != ".yaml") continue;
    ++files;
    if (is_serving(Document(Request{file.path()}).scenario())) {
      EXPECT_THAT(expect_a_tidy_page({"run", file.path()}), HasSubstr("First token"));
      continue;
    }
    EXPECT_THAT(expect_a_tidy_page({"run", file.path(), "--ops"}),
                ::testing::ContainsRegex("Step time|Simulated span"));
    EXPECT_THAT(expect_a_tidy_page({"compare", file.path()}), HasSubstr("Speedup"));
  }
  EXPECT_GE(files, 4);
}

TEST(Cli, HelpNamesOnlyTheFlagsOfItsCommand) {
  EXPECT_THAT(expect_a_tidy_page({"--help"}), HasSubstr("compare [SCENARIO]"));
  EXPECT_THAT(expect_a_tidy_page({"run", "-h"}), HasSubstr("--trace FILE"));
  EXPECT_THAT(expect_a_tidy_page({"help", "compare"}), StartsWith("Usage: streamsim compare"));
  EXPECT_THAT(expect_a_tidy_page({"list", "--help"}), ::testing::Not(HasSubstr("--trace")));
  EXPECT_THAT(expect_a_tidy_page({"--version"}), StartsWith("streamsim "));
}

TEST(Cli, MistakesGetTheLikelyMend) {
  expect_refusal({}, "--help");
  expect_refusal({"comprae", qwen}, "did you mean 'compare'?");
  expect_refusal({"a.yaml"}, "did you mean 'run a.yaml'?");
  expect_refusal({"run", qwen, "--js"}, "did you mean '--json'?");
  expect_refusal({"list", "device"}, "did you mean 'devices'?");
  expect_refusal({"show", "h100-smx"}, "did you mean 'h100-sxm'?");
}

TEST(Cli, BadUsageIsRefused) {
  expect_refusal({"run"}, "needs a scenario");
  expect_refusal({"show"}, "show NAME");
  expect_refusal({"run", qwen, "extra"}, "'extra'");
  expect_refusal({"run", qwen, "--trace"}, "--trace");
  expect_refusal({"run", qwen, "--trace", "--json"}, "--trace");
  expect_refusal({"run", qwen, "--trace", "-"}, "needs a file");
  expect_refusal({"run", qwen, "--json=1"}, "--json");
  expect_refusal({"run", qwen, "--device", "l40s", "--device", "l40s"}, "twice");
  expect_refusal({"list", "devices", "--ops"}, "does not apply");
  for (const char* jobs : {"0", "-1", "two", "1.5", "99999999999"})
    expect_refusal({"run", qwen, "--jobs", jobs}, "--jobs");
}

TEST(Cli, AnErrorBelowTheLoaderIsBlamedOnItsLine) {
  const ScratchFolder folder;
  const std::string path =
      folder.write("bad.yaml",
                   "cluster: {device: h100-sxm}\nmodel: qwen3-32b\nworkload: {phase: prefill, batch: 1, tokens: 8}\n"
                   "parallel: {tp: 3}\n");
  expect_refusal({"run", path}, "bad.yaml:4:");
}

TEST(Cli, NotFittingIsSaidFirstAndStillReported) {
  for (const char* command : {"run", "compare"}) {
    const Invocation text = invoke({command, qwen, "--device", "l40s", "--set", "parallel.tp=1"});
    EXPECT_EQ(text.status, 1);
    EXPECT_THAT(text.out, ::testing::AllOf(StartsWith("Does not fit"), HasSubstr("Step time")));
  }
  const Invocation json = invoke({"run", qwen, "--device", "l40s", "--set", "parallel.tp=1", "--json"});
  EXPECT_EQ(json.status, 1);
  EXPECT_THAT(json.out, HasSubstr("\"fits\": false"));
  EXPECT_THAT(json.err, HasSubstr("Does not fit"));
}

TEST(Cli, SetOverridesTheShortFlagsWhereverItStands) {
  EXPECT_THAT(invoke({"run", "--set", "cluster.device=h200-sxm", "--device", "l40s", qwen}).out,
              HasSubstr("8 x h200-sxm"));
}

TEST(Cli, APathInAShortFlagIsNotReadAsYaml) {
  const ScratchFolder folder;
  const std::string model = folder.write("a: \"b\" #c.yaml", "{extends: qwen3-32b, layers: 2}");
  EXPECT_THAT(invoke({"run", qwen, "--model", model}).out, HasSubstr("2 layers"));
  EXPECT_THAT(invoke({"show", model}).out, StartsWith("Model"));
}

TEST(Cli, ASoftwareFileCanBeShown) {
  const ScratchFolder folder;
  EXPECT_THAT(invoke({"show", folder.write("mine.yaml", "{extends: pytorch, host_time: 7 ms}")}).out,
              ::testing::ContainsRegex("host_time +7 ms"));
  expect_refusal({"show", folder.write("bad.yaml", "{attention: fast}")}, "unknown attention 'fast'");
}

TEST(Cli, WarningsAlsoGoToStandardError) {
  const std::string graph =
      "graph={inputs: {x: {shape: [64], dtype: bf16}}, ops: [{name: mystery, op: custom, inputs: [x]}]}";
  const Invocation result = invoke({"run", "--json", "--device", "h100-sxm", "--set", graph});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.out, HasSubstr("mystery"));
  EXPECT_THAT(result.err, ::testing::AllOf(HasSubstr("warning"), HasSubstr("mystery")));
}

TEST(Cli, AllThatIsListedCanBeShown) {
  for (const Preset& preset : presets()) {
    EXPECT_THAT(expect_a_tidy_page({"list", split(preset.folder, '/').back()}), HasSubstr(preset.name));
    expect_a_tidy_page({"show", std::string(preset.name)});
  }
  for (const KindInfo& kind : operator_kinds()) {
    EXPECT_THAT(expect_a_tidy_page({"list", "operators"}), HasSubstr(kind.name));
    EXPECT_THAT(expect_a_tidy_page({"show", std::string(kind.name)}), HasSubstr(kind.summary));
  }
  EXPECT_THAT(invoke({"show", "qwen3-32b"}).out, HasSubstr("32,762,123,264"));
}

TEST(Cli, AFailedWriteIsAnError) {
  const ScratchFolder folder;
  expect_refusal({"run", qwen, "--trace", folder.path("missing/trace.json")}, "missing/trace.json");
  expect_refusal({"run", qwen, "--trace", folder.path("")}, folder.path(""));
  const std::string scenario = folder.write("mine.yaml", "name: mine");
  expect_refusal({"run", scenario, "--trace", scenario}, "overwrite");

  std::ostream broken(nullptr);
  std::ostringstream err;
  EXPECT_EQ(run_cli({"--version"}, broken, err), 2);
  EXPECT_THAT(err.str(), HasSubstr("standard output"));
}

}  // namespace
}  // namespace streamsim
