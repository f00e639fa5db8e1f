#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/invoke.h"
#include "cli/progress.h"
#include "cli/sweep_file.h"
#include "core/text.h"
#include "report/export/csv.h"

namespace streamsim {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

class Sweeping : public ::testing::Test {
 protected:
  Invocation sweep(Words flags = {}) const {
    flags.insert(flags.begin(), {"sweep", scenario});
    return invoke(flags);
  }

  void expect_refusal(const Words& flags, const std::string& cause) const {
    const Invocation refused = sweep(flags);
    EXPECT_EQ(refused.status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_THAT(refused.err, HasSubstr(cause));
  }

  ScratchFolder folder;
  std::string device = folder.write("gpu.yaml", "extends: h100-sxm\n");
  std::string csv = folder.path("points.csv");
  std::string scenario = folder.write("sweep.yaml", R"(cluster: {device: gpu.yaml}
model: qwen3-32b
workload: {phase: prefill, batch: 1, tokens: 128, scope: layer}
sweep:
  parallel.tp: [2, 3, 8]
  workload.batch: [1, 4]
)");
};

TEST_F(Sweeping, EachPointIsTheRunOfItsSettings) {
  const json points = json::parse(sweep({"--json"}).out).at("points");
  ASSERT_EQ(points.size(), 6);
  EXPECT_EQ(points[1]["settings"], (json{{"parallel.tp", 2}, {"workload.batch", 4}}));
  EXPECT_THAT(points[2]["error"].get<std::string>(), HasSubstr("sweep.yaml:5:20: error: tp 3 must divide"));
  const Invocation run = invoke({"run", scenario, "--json", "--set", "parallel.tp=8", "--set", "workload.batch=4"});
  EXPECT_EQ(points[5]["result"], json::parse(run.out));
  EXPECT_THAT(run.err, HasSubstr("'sweep' is ignored"));
}

TEST_F(Sweeping, ThreadsChangeNothing) {
  EXPECT_EQ(sweep({"--json", "--jobs", "1", "--csv", csv}).out,
            sweep({"--json", "--jobs", "5", "--csv", folder.path("five.csv")}).out);
  EXPECT_EQ(folder.read("points.csv"), folder.read("five.csv"));
}

TEST_F(Sweeping, ResumesFromACutAtAnyPlace) {
  const std::string table = sweep({"--csv", csv}).out;
  EXPECT_THAT(table, HasSubstr("tp 3 must divide"));
  const std::string whole = folder.read("points.csv");
  for (std::size_t size = whole.size(); size <= whole.size(); size -= size > whole.size() - 3 ? 1 : 61) {
    folder.write("points.csv", whole.substr(0, size));
    EXPECT_EQ(sweep({"--csv", csv}).out, table) << size;
    EXPECT_EQ(folder.read("points.csv"), whole) << size;
  }
}

TEST_F(Sweeping, KeepsTheRowsThatItFinds) {
  const std::string document = sweep({"--csv", csv, "--json"}).out;
  Words lines = split(folder.read("points.csv"), '\n');
  lines[6].replace(lines[6].find(",ok,"), 4, ",overloaded,");
  folder.write("points.csv", lines[0] + "\n" + lines[6] + "\n" + lines[2] + "\n");
  const Invocation resumed = sweep({"--csv", csv});
  EXPECT_THAT(resumed.out, HasSubstr("overloaded"));
  EXPECT_THAT(resumed.err, HasSubstr("2 of 6 points"));
  EXPECT_EQ(sweep({"--csv", csv, "--json"}).out, document);
  EXPECT_EQ(folder.read("points.csv"), join(lines, "\n"));
}

TEST_F(Sweeping, ResumesFromAFileThatAnEditorSaved) {
  sweep({"--csv", csv});
  const std::string whole = folder.read("points.csv");
  folder.write("points.csv", "\xEF\xBB\xBF" + join(split(whole, '\n'), "\r\n") + "\r\n");
  EXPECT_THAT(sweep({"--csv", csv}).err, HasSubstr("6 of 6 points"));
  EXPECT_EQ(folder.read("points.csv"), whole);
  folder.write("points.csv", std::string(whole).insert(whole.find(",ok,") + 4, "about "));
  expect_refusal({"--csv", csv}, "it was edited");
}

TEST_F(Sweeping, LeavesOtherDataAlone) {
  folder.write("points.csv", "my,own");
  expect_refusal({"--csv", csv}, "not the columns of this sweep");
  EXPECT_EQ(folder.read("points.csv"), "my,own");

  folder.write("points.csv", "");
  sweep({"--csv", csv});
  const std::string whole = folder.read("points.csv");
  expect_refusal({"--csv", csv, "--set", "workload.tokens=256"}, "points.csv:2: this row is not of this sweep");
  {
    const SweepFile held(csv, sweep_axes(Document({.path = scenario})), csv_cells(split(whole, '\n')[1]).back());
    expect_refusal({"--csv", csv}, "another sweep is writing");
  }
  folder.write("twice.csv", whole + split(whole, '\n')[1] + "\n");
  expect_refusal({"--csv", folder.path("twice.csv")}, "repeats a point");
  folder.write("gpu.yaml", "extends: h200-sxm\n");
  expect_refusal({"--csv", csv}, "not of this sweep");
  EXPECT_EQ(folder.read("points.csv"), whole);
}

TEST_F(Sweeping, NeverSucceedsWithNothing) {
  expect_refusal({"--set", "sweep={}"}, "nothing to sweep");
  expect_refusal({"--set", "sweep.workload.batch=[]"}, "a list of the values");
  expect_refusal({"--set", "sweep.workload.bacth=[1]", "--csv", csv}, "did you mean 'batch'");
  EXPECT_EQ(sweep({"--csv", csv}).status, 0);
  EXPECT_EQ(sweep({"--set", "cluster.device.memory.capacity=1 MB"}).status, 1);
}

TEST_F(Sweeping, LimitsThePoints) {
  Words flags;
  for (const std::string key : {"a", "b", "c", "d", "e"})
    flags.insert(flags.end(), {"--set", "sweep." + key + "=[0, 1, 2, 3, 4, 5, 6, 7]"});
  expect_refusal(flags, "limit of 100,000");
}

TEST(Progress, TellsTheTimeLeft) {
  EXPECT_EQ(progress_line(100, 1000, 5), "[###                           ] 100 of 1,000, 45 s left");
  EXPECT_THAT(progress_line(1, 3, 300), HasSubstr("10 min left"));
}

TEST(CsvCells, AreThoseThatWereWritten) {
  const Words cells{"", "a, b", "\"", "say \"\"no\"", "1", ""};
  EXPECT_EQ(csv_cells(csv_row(cells)), cells);
}

}  // namespace
}  // namespace streamsim
