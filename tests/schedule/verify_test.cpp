#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/text.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// "0: a +e | 1: ?e b | barrier" runs a and records e on s0, then waits for e and runs b on s1.
std::string program(const std::string& text) {
  Words steps;
  for (const std::string& part : split(text, '|')) {
    const Words words = split(trim(part), ' ');
    if (words.size() == 1) steps.push_back(words[0]);
    for (const std::string& word : std::span(words).subspan(1)) {
      const char* verb = word[0] == '+' ? "record" : word[0] == '?' ? "wait" : "run";
      steps.push_back(
          fmt::format("{{{}: {}, stream: s{}}}", verb, word.substr(word.find_first_not_of("+?")), words[0][0]));
    }
  }
  return fmt::format("schedule.program=[{}]", join(steps));
}

Verdict judge(const std::string& graph, const std::string& steps) {
  return verify(graph_scenario(timed_graph(graph), {program(steps)}));
}

TEST(Verify, AMissingWaitNamesBothOperatorsAndTheMend) {
  EXPECT_THAT(judge("a; b a", "0: a | 1: b").hazards,
              ElementsAre("'b' on s1 reads the result of 'a' on s0, but does not wait for it; record an event on s0 "
                          "after 'a', and wait for it on s1 before 'b'"));
}

TEST(Verify, AWriteAfterAReadIsAHazard) {
  const std::string graph =
      "{inputs: {x: {shape: [8]}}, ops: [{name: r, op: neg, inputs: [x]}, {name: w, op: relu, inputs: [x], in_place: "
      "x}]}";
  EXPECT_THAT(verify(graph_scenario(graph, {program("0: r | 1: w")})).hazards,
              ElementsAre(HasSubstr("a write after a read")));
}

TEST(Verify, EachOperatorRunsOnceAndInOrder) {
  EXPECT_THAT(judge("a; b a", "0: b").hazards, ElementsAre(HasSubstr("'a' is never run")));
  EXPECT_THAT(judge("a", "0: a a").hazards, ElementsAre(HasSubstr("'a' is run twice")));
  EXPECT_THAT(judge("a; b a", "0: b a").hazards, ElementsAre(HasSubstr("is launched first")));
}

TEST(Verify, AWaitIsForTheLatestRecordBeforeIt) {
  EXPECT_THAT(judge("a; b", "1: ?e b | 0: a +e").hazards, ElementsAre(HasSubstr("no earlier step records")));
  EXPECT_FALSE(judge("a; b a", "0: +e a | 1: ?e b | 0: +e").safe());
  EXPECT_THAT(judge("a; b a; c; d c", "0: a +e | 1: ?e b | 0: c +e | 1: ?e d").redundant, IsEmpty());
}

TEST(Verify, SpareStepsAreNamed) {
  EXPECT_THAT(judge("a; b a; z a b", "0: a +early b +late | 1: ?late ?early z").redundant,
              ElementsAre(HasSubstr("wait for 'early'")));
  EXPECT_THAT(judge("a; b", "0: a +e | 1: ?e b").redundant, ElementsAre(HasSubstr("wait for 'e'")));
  EXPECT_THAT(judge("a; b a", "0: a +e | barrier | 0: b").redundant,
              ElementsAre(HasSubstr("record of 'e'"), HasSubstr("barrier before 'b'")));
}

TEST(Verify, CrossedCollectivesDeadlock) {
  const Scenario scenario = graph_scenario(timed_graph("left=all_reduce; right=all_gather"),
                                           {"cluster.devices=2",
                                            "schedule.program=[{run: left, stream: c, ranks: [0]}, {run: right, "
                                            "stream: c}, {run: left, stream: c, ranks: [1]}]"});
  EXPECT_THAT(verify(scenario).hazards, ElementsAre(AllOf(HasSubstr("'left'"), HasSubstr("'right'"))));
  EXPECT_THROW(simulate(scenario), UnsafeProgram);
}

TEST(WrittenProgram, IsTimedAsWritten) {
  const Result result =
      run_timed("a; b:30; c a", {program("0: a | 1: b | barrier | 0: c"), "schedule.sync_overhead=1 us"});
  EXPECT_EQ(in_us(result.makespan()), 41);
  EXPECT_EQ(result.outcome.policy, Policy::program);
}

TEST(WrittenProgram, AnUnknownOperatorIsBadInput) {
  EXPECT_THAT(refusal(graph_scenario(timed_graph("gate"), {program("0: gaet")})),
              HasSubstr("schedule.program.0.run: no operator is named 'gaet'; did you mean"));
}

}  // namespace
}  // namespace streamsim::testing
