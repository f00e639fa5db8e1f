#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/text.h"
#include "engine/engine.h"
#include "schedule/synchronise.h"
#include "schedule/verify/audit.h"
#include "support/scenarios.h"

namespace streamsim::testing {
namespace {

// Each case is made from its seed, which GoogleTest prints on failure.
class RandomGraph : public ::testing::TestWithParam<int> {
 protected:
  int draw(int choices) { return static_cast<int>(random_() % choices); }

  // With `anything`: fused collectives, pins, overwrites, ranks of their own and contention too.
  Scenario scenario(int size, bool anything) {
    Words ops;
    for (int i = 0; i < size; ++i) {
      Words inputs;
      for (int before = 0; before < i; ++before)
        if (draw(size) < 2) inputs.push_back(fmt::format("n{}", before));
      const std::array kinds{"compute",    "compute",           "comm",
                             "all_reduce", "matmul_all_reduce", "custom, read_bytes: 9 MB"};
      const int kind = draw(anything ? 6 : 3);
      std::string more = kind == 5 ? "" : fmt::format(", time: {} us", 1 + draw(30));
      if (anything && draw(12) == 0) more += ", stream: pinned";
      if (anything && draw(6) == 0) more += fmt::format(", ranks: [0, {}]", 1 + draw(2));
      if (anything && draw(6) == 0 && !inputs.empty()) more += ", in_place: " + inputs[0];
      ops.push_back(fmt::format("{{name: n{}, op: {}, inputs: [{}]{}}}", i, kinds.at(kind), join(inputs), more));
    }
    return graph_scenario(
        fmt::format("{{ops: [{}]}}", join(ops)),
        {"cluster.devices=3", "schedule.effort=quick", anything ? "timing.contention=shared" : "name=plain",
         fmt::format("schedule.streams={{compute: {}, comm: {}}}", 1 + draw(3), 1 + draw(2)),
         fmt::format("schedule.sync_overhead={} us", anything ? draw(3) : 0)});
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

Result under(Scenario scenario, Policy policy) {
  scenario.schedule.policy = policy;
  return simulate(scenario);
}

bool is_safe_without(const Outcome& outcome, RankProgram part, std::size_t step) {
  part.steps.erase(part.steps.begin() + step);
  return audit(outcome.job, outcome.program, part, false).faults.empty();
}

// From the times alone, trusting no verifier.
void expect_dependencies_hold(const Outcome& outcome) {
  const Job& job = outcome.job;
  for (int rank = 0; rank < std::ssize(job.folding->ranks()); ++rank)
    for (const Run& run : runs_on(job, outcome.timeline, rank))
      for (const TaskId before : job.graph->predecessors(run.task))
        if (const int participant = job.participant_index(before, rank); participant >= 0) {
          EXPECT_LE(outcome.timeline.spans[job.folding->instance(before, participant)].end, run.span->start);
        }
}

// Operators that demand nothing cannot contend, but the engine keeps its clock for them.
TEST_P(RandomGraph, StreamsThatRunAheadEndAsTheyDoByTheClock) {
  const Outcome outcome = under(scenario(24, true), Policy::heft).outcome;
  std::vector<Cost> costs;
  for (TaskId task = 0; task < outcome.job.graph->size(); ++task)
    costs.push_back({outcome.job.cost(task, outcome.job.participants(task).front()).duration});
  Job job = outcome.job;
  job.costs = std::make_shared<const CostTable>(costs);
  const auto spans_with = [&](Contention contention) {
    job.rules.contention = contention;
    std::vector<std::tuple<Time, Time, Time, InstanceId>> spans;
    for (const Span& span : execute(job, outcome.program).spans)
      spans.emplace_back(span.ready, span.start, span.end, span.cause);
    return spans;
  };
  EXPECT_EQ(spans_with(Contention::none), spans_with(Contention::shared));
}

TEST_P(RandomGraph, EveryPolicyIsSafeAndNeedsEachOfItsEvents) {
  Scenario random = scenario(18, true);
  if (draw(2) == 0) random.schedule.streams.reset();
  for (const Policy policy :
       {Policy::serial, Policy::roles, Policy::wavefront, Policy::asap, Policy::heft, Policy::search}) {
    const Result result = under(random, policy);
    SCOPED_TRACE(name_of(policy));
    EXPECT_TRUE(verify(result.outcome.job, result.outcome.program).safe());
    EXPECT_LE(result.lower_bound, result.makespan());
    expect_dependencies_hold(result.outcome);
    for (const RankProgram& part : result.outcome.program.parts)
      for (std::size_t step = 0; step < part.steps.size(); ++step)
        EXPECT_FALSE(is_safe_without(result.outcome, part, step));
  }
}

TEST_P(RandomGraph, TheOnePassVerifierAgreesWithRemovingEachStep) {
  Outcome outcome = under(scenario(14, false), Policy::asap).outcome;
  RankProgram& part = outcome.program.parts[0];
  const auto streams = static_cast<int>(outcome.program.streams.size());
  for (int extra = 0; extra < 6; ++extra) {
    const int first = draw(static_cast<int>(part.steps.size()));
    const int second = first + draw(static_cast<int>(part.steps.size()) - first);
    const EventId event = outcome.program.events++;
    part.steps.insert(part.steps.begin() + second,
                      {draw(5) == 0 ? Step::barrier : Step::wait, StreamId(draw(streams)), event});
    part.steps.insert(part.steps.begin() + first, {Step::record, StreamId(draw(streams)), event});
  }
  const std::vector<std::size_t> spare = audit(outcome.job, outcome.program, part, true).spare;
  for (std::size_t step = 0; step < part.steps.size(); ++step)
    EXPECT_EQ(std::ranges::count(spare, step) == 1, is_safe_without(outcome, part, step)) << "step " << step;
}

TEST_P(RandomGraph, TheSearchIsNoWorseThanAnyPolicyAtAnyThreadCount) {
  const Scenario random = scenario(20, true);
  const Result found = simulate(random);
  for (const Policy policy : {Policy::roles, Policy::wavefront, Policy::asap, Policy::heft})
    EXPECT_LE(found.makespan(), under(random, policy).makespan());
  if (!Problem(found.outcome.job, {}).has_pins) {
    EXPECT_LE(found.makespan(), found.serial_makespan);
  }
  EXPECT_EQ(simulate(random, {.jobs = 2}).makespan(), found.makespan());
  EXPECT_NEAR(in_us(simulate(random, {.fold = false}).makespan()), in_us(found.makespan()), 1e-3);
}

TEST_P(RandomGraph, MoreEffortLosesNothing) {
  Scenario random = scenario(12, true);
  const Time quick = simulate(random).makespan();
  random.schedule.effort = Effort::normal;
  EXPECT_LE(simulate(random).makespan(), quick);
}

// Every order, and every stream for each task.
Time best_of_all(const Problem& problem, Schedule& schedule) {
  if (schedule.order.size() == problem.size()) return execute(problem.job, synchronise(problem.job, schedule)).makespan;
  const auto is_placed = [&](TaskId task) { return std::ranges::count(schedule.order, task) > 0; };
  Time best = from_seconds(1);
  for (TaskId task = 0; task < problem.size(); ++task) {
    if (is_placed(task) || !std::ranges::all_of(problem.graph().predecessors(task), is_placed)) continue;
    schedule.order.push_back(task);
    for (StreamId offset = 0; offset < problem.pool(task).count; ++offset) {
      schedule.stream_of[task] = problem.pool(task).first + offset;
      best = std::min(best, best_of_all(problem, schedule));
    }
    schedule.order.pop_back();
  }
  return best;
}

TEST_P(RandomGraph, TheSearchEqualsExhaustiveSearchOnATinyGraph) {
  Scenario tiny = scenario(6, false);
  tiny.schedule.streams = {1 + draw(2), 1};
  const Result found = simulate(tiny);
  const Problem problem(found.outcome.job, tiny.schedule.streams);
  Schedule schedule{.stream_of = std::vector<StreamId>(problem.size()), .streams = problem.streams};
  EXPECT_EQ(found.makespan(), best_of_all(problem, schedule));
  EXPECT_LE(found.lower_bound, found.makespan());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGraph, ::testing::Range(0, 25));

}  // namespace
}  // namespace streamsim::testing
