#include "report/text/text.h"

#include <gmock/gmock.h>

#include "frontends/model/spec/read_model.h"
#include "frontends/model/summary/model_summary.h"
#include "report/examples.h"
#include "report/text/catalog.h"
#include "report/text/layout.h"
#include "report/text/operators.h"
#include "report/text/timelines.h"
#include "study/compare/compare.h"

namespace streamsim {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

std::string explained(const Scenario& scenario) {
  const Comparison comparison = compare(scenario);
  return comparison.multi.summary->explanation(scenario, comparison);
}

TEST(Table, AlignsByCharacters) {
  Table table("lr");
  table.add({"größe", "1"});
  table.add({"a", "100"});
  EXPECT_EQ(table.text(), "  größe    1\n  a      100\n");
}

TEST(Table, CutsTheWidestColumnInTheMiddle) {
  Table table("ll");
  table.add({"<" + std::string(200, 'x') + ">", "kept"});
  EXPECT_EQ(table.text(), "  <" + std::string(49, 'x') + ".." + std::string(49, 'x') + ">  kept\n");
}

TEST(Table, WrapsUnderItsColumn) {
  const std::string word(60, 'x');
  Table table("lw");
  table.add({"key", word + " " + word});
  EXPECT_EQ(table.text(), "  key  " + word + "\n       " + word + "\n");
}

TEST(OperatorTable, SumsOverRepeatsAndLeavesOutViews) {
  const Result result = simulate(
      fork_and_join({"graph={inputs: {x: {shape: [4, 4], dtype: bf16}}, repeat: {count: 3}, ops: ["
                     "{name: flip, op: transpose, dims: [1, 0], inputs: [x]}, {name: small, op: compute, time: 1 ms}, "
                     "{name: large, op: compute, time: 3 ms}]}"}));
  const Words rows = split(operator_table(result), '\n');
  ASSERT_EQ(rows.size(), 4);
  EXPECT_THAT(rows[1], ContainsRegex("large +compute +3 +3 ms +9 ms +75.0% +given"));
  EXPECT_THAT(rows[2], ContainsRegex("small +compute +3 +1 ms +3 ms +25.0% +given"));
}

TEST(OperatorTable, SaysWhatALongTableLeavesOut) {
  Words ops;
  for (int index = 1; index <= 27; ++index)
    ops.push_back("{name: n" + std::to_string(index) + ", op: compute, time: " + std::to_string(index) + " ms}");
  EXPECT_THAT(operator_table(simulate(fork_and_join({"graph.ops=[" + join(ops) + "]"}))),
              HasSubstr("and 3 shorter operators, 6 ms in all"));
}

TEST(Timelines, ShareOneScale) {
  const Comparison comparison = compare(fork_and_join());
  const std::string text = text_timelines(sides_of(comparison));
  // 97 columns hold 20 ms, so 6, 7, 10, 15, 16 and 18 ms fall at 29, 34, 49, 73, 78 and 87.
  const auto bar = [](const std::string& name, int width, char fill) {
    return "[" + padded(name, width - 2, fill) + "]";
  };
  const auto idle = [](int width) { return std::string(width, '.'); };
  const std::string first_two = "compute0 |" + bar("a", 29, '=') + bar("b", 20, '=');
  EXPECT_THAT(text, HasSubstr(first_two + bar("c", 38, '#') + bar("d", 10, '=') + "|\n"));
  EXPECT_THAT(text, HasSubstr(first_two + idle(29) + bar("d", 9, '=') + "|\n"));
  EXPECT_THAT(text, HasSubstr("comm0    |" + idle(34) + bar("c", 39, '#') + idle(14) + "|\n"));
}

TEST(Timelines, ShowAMiddleRepeatAndNameNarrowBarsInALegend) {
  const Comparison comparison =
      compare(fork_and_join({"graph={repeat: {count: 5}, ops: [{name: brief, op: compute, time: 2 ms}, {name: long, "
                             "op: compute, time: 95 ms}]}"}));
  EXPECT_THAT(text_timelines(sides_of(comparison)),
              ::testing::AllOf(HasSubstr("repeat 2"), HasSubstr("97 ms on rank 0"), HasSubstr("|AA[long="),
                               HasSubstr("A brief")));
}

TEST(Explanation, AddsUpToTheGain) {
  EXPECT_THAT(
      explained(fork_and_join()),
      HasSubstr("It saves 3 ms by hiding communication (37.5% of what was exposed), and pays 1 ms in more idle time."));
}

TEST(Explanation, NamesThePriceOfSplittingAndOfSharing) {
  EXPECT_THAT(explained(four_layers()), ContainsRegex("chose 'split_batch.*hiding.*in parts.*sharing the device"));
}

TEST(Explanation, SaysWhyNothingGained) {
  EXPECT_THAT(explained(four_layers({"parallel.tp=1"})), HasSubstr("no communication to hide"));
  EXPECT_THAT(explained(four_layers({"workload.tokens=1", "schedule.overlap=split_batch"})),
              HasSubstr("split_batch costs more than it hides"));
  EXPECT_THAT(explained(four_layers({"schedule.overlap=none"})), HasSubstr("allows none"));
  EXPECT_THAT(explained(four_layers({"workload.batch=1", "workload.tokens=1", "schedule.overlap=split_batch"})),
              HasSubstr("split_batch does not apply"));
}

TEST(OperatorTable, ComparesOneRankWithItself) {
  // Rank 0 ends last on one stream, and rank 1 on two.
  const Comparison comparison = compare(fork_and_join(
      {"graph.ops=[{name: a, op: compute, time: 4 ms, ranks: [0]}, {name: b, op: comm, time: 4 ms, ranks: [0]}, "
       "{name: c, op: compute, time: 6 ms, ranks: [1]}]"}));
  EXPECT_EQ(comparison.multi.last_rank(), 1);
  EXPECT_THAT(operator_table(comparison), ContainsRegex("a +compute .* 1 +4 ms +1 +4 ms"));
}

TEST(TextReport, TheHeadingStatesPrecisionLayoutAndStragglers) {
  const Scenario scenario = four_layers(
      {"model={extends: gpt-oss-20b, layers: 2}", "parallel.ep=4", "cluster.stragglers=[{rank: 5, slowdown: 1.5}]"});
  EXPECT_THAT(text_report(scenario, simulate(scenario), Detail::summary),
              ::testing::AllOf(HasSubstr("fp4 weights and bf16 activations in routed experts"),
                               HasSubstr("tp 8, dp 1, ep 4, moe_tp 2"), HasSubstr("rank 5 takes 1.5x")));
}

TEST(TextReport, AShortfallNamesTheLargestBatch) {
  const Result crowded = simulate(four_layers({"workload.batch=100000"}));
  EXPECT_THAT(
      shortfalls_of(sides_of(crowded)).at(0),
      HasSubstr("largest batch that fits is " + with_commas(model_summary(crowded).largest_batch.value()) + "."));
  const Result hopeless = simulate(four_layers({"schedule.memory_cap=1 MB"}));
  EXPECT_THAT(shortfalls_of(sides_of(hopeless)).at(0), HasSubstr("No batch fits"));
}

TEST(Catalog, ShowsEachKindOfLayer) {
  EXPECT_THAT(show(load_model("qwen3-next-80b-a3b")),
              ::testing::AllOf(ContainsRegex("Full attention +12 layers"), ContainsRegex("Linear attention +36 layers"),
                               HasSubstr("10 of 512 experts"), HasSubstr("State")));
}

TEST(TextReport, NamesCannotDriveTheTerminalOrLeaveThePage) {
  const std::string name = "\"\\e[2J{}" + std::string(150, 'x') + "\"";
  const Scenario scenario = fork_and_join(
      {"name=" + name, "graph.ops=[{name: " + name + ", stream: " + name + ", op: compute, time: 1 ms}]"});
  const std::string text = text_report(scenario, simulate(scenario), Detail::every_operator) +
                           text_report(scenario, compare(scenario), Detail::every_operator);
  EXPECT_THAT(text, ::testing::Not(HasSubstr("\x1b")));
  for (const std::string& line : split(text, '\n')) EXPECT_LE(line.size(), page_width) << line;
}

}  // namespace
}  // namespace streamsim
