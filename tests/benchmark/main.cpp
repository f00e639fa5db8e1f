// Times the parts of the library in one process. tables.py writes the scenarios, and runs this in their folder.
#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <malloc.h>

#include <queue>
#include <random>

#include "engine/engine.h"
#include "scenario/document.h"
#include "scenario/simulate.h"
#include "schedule/policies/list_scheduler.h"
#include "schedule/policies/policies.h"
#include "schedule/search/jobs.h"
#include "schedule/search/trial.h"
#include "schedule/synchronise.h"
#include "simgrid_run.h"

namespace streamsim::benchmarks {
namespace {

Scenario load(const std::string& name) { return Document(Request{name + ".yaml"}).scenario(); }

double heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

// The million operators, on two streams of every device. No rank is folded into another.
struct Subject {
  Subject(std::int64_t devices, Contention contention) {
    const Scenario scenario = load(fmt::format("million-{}", devices));
    const Problem problem(written_job(scenario), StreamCaps{1, 1});
    program = synchronise(problem.job, schedule_by(Policy::roles, problem, false));
    job = refolded(problem.job, scenario.cluster, program, false);
    job.rules.contention = contention;
  }

  Job job;
  Program program;
};

void count(benchmark::State& state, std::int64_t items) { state.SetItemsProcessed(state.iterations() * items); }

void engine(benchmark::State& state, Contention contention) {
  const double heap_before = heap_bytes();
  const Subject subject(state.range(0), contention);
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(execute(subject.job, subject.program));
  const Timeline timeline = execute(subject.job, subject.program);
  count(state, std::ssize(timeline.spans));
  state.counters["operators"] = static_cast<double>(timeline.spans.size());
  state.counters["held_bytes"] = heap_bytes() - heap_before;
}

template <class Run>
void time_simgrid(benchmark::State& state, Run run) {
  const Subject subject(state.range(0), Contention::none);
  const SimGridRun simgrid(subject.job, subject.program);
  const Time ours = execute(subject.job, subject.program).makespan;
  Time theirs;
  for ([[maybe_unused]] auto round : state) theirs = run(simgrid);
  count(state, subject.job.folding->instances());
  state.counters["makespan_error"] = std::abs(share(theirs - ours, ours));
}

void simgrid_by_window(benchmark::State& state) {
  const std::size_t window = state.range(0) * state.range(1);
  time_simgrid(state, [&](const SimGridRun& simgrid) { return simgrid.makespan_by_window(window); });
}

void simgrid_when_ready(benchmark::State& state) { time_simgrid(state, std::mem_fn(&SimGridRun::makespan_when_ready)); }

// Pops the earliest event and pushes a later one, with one event for each stream, and does nothing else.
void bare_queue(benchmark::State& state) {
  constexpr int events = 1 << 20;
  using Event = std::pair<std::int64_t, std::int64_t>;  // time and sequence number
  std::mt19937 random(1);
  std::array<std::int64_t, 4096> delays{};
  for (std::int64_t& delay : delays) delay = 1 + static_cast<std::int64_t>(random() % 1'000'000);
  for ([[maybe_unused]] auto round : state) {
    std::priority_queue<Event, std::vector<Event>, std::greater<>> queue;
    int posted = 0;
    for (; posted < 2 * state.range(0); ++posted) queue.emplace(delays[posted % delays.size()], posted);
    for (; posted < events; ++posted) {
      const std::int64_t now = queue.top().first;
      queue.pop();
      queue.emplace(now + delays[posted % delays.size()], posted);
    }
    benchmark::DoNotOptimize(queue.top());
  }
  count(state, events);
}

void loading(benchmark::State& state) {
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(load("step"));
}

void building(benchmark::State& state) {
  const Scenario scenario = load("step");
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(written_job(scenario));
  count(state, written_job(scenario).graph->size());
}

void planned_evaluation(benchmark::State& state) {
  const Problem problem(written_job(load("step")), {});
  const std::vector<TaskId> order = written_order(problem);
  ListScheduler plan(problem);
  for ([[maybe_unused]] auto round : state) benchmark::DoNotOptimize(plan.place(order));
  count(state, problem.size());
}

void simulated_evaluation(benchmark::State& state) {
  const Scenario scenario = load("step");
  const Problem problem(written_job(scenario), {});
  const Schedule schedule = schedule_by(Policy::roles, problem, false);
  for ([[maybe_unused]] auto round : state)
    benchmark::DoNotOptimize(try_schedule(problem.job, {}, Policy::roles, schedule, scenario.cluster.device.capacity));
  count(state, problem.size());
}

BENCHMARK_CAPTURE(engine, alone, Contention::none)->Arg(1)->Arg(16)->Arg(512);
BENCHMARK_CAPTURE(engine, contending, Contention::shared)->Arg(1)->Arg(16)->Arg(512);
BENCHMARK(bare_queue)->Arg(1)->Arg(16)->Arg(512);
BENCHMARK(simgrid_by_window)->ArgsProduct({{1, 16, 512}, {2, 4}})->Iterations(1);
BENCHMARK(simgrid_when_ready)->Arg(1)->Arg(16)->Arg(512)->Iterations(1);
BENCHMARK(loading);
BENCHMARK(building);
BENCHMARK(planned_evaluation);
BENCHMARK(simulated_evaluation);

}  // namespace
}  // namespace streamsim::benchmarks

BENCHMARK_MAIN();
