#include "schedule/synchronise.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "graph/step_size.h"
#include "schedule/verify/audit.h"

namespace streamsim {
namespace {

// Numbers the streams that the schedule uses from 0, as it may offer many more. Returns how many there are.
std::size_t number_used_streams(const Schedule& schedule, std::vector<StreamId>& numbers) {
  numbers.assign(schedule.streams.size(), 0);
  for (const StreamId stream : schedule.stream_of) numbers[stream] = 1;
  StreamId used = 0;
  for (StreamId& number : numbers) used += std::exchange(number, used);
  return used;
}

// Vector clocks. A task's tick is its place in the launch order, from 1. A stream's clock says, for each other
// stream, the latest tick that is known to have ended. Clocks only change at waits, so tasks share them.
class Synchroniser {
 public:
  Synchroniser(const Job& job, const Schedule& schedule)
      : job_(job),
        schedule_(schedule),
        streams_(number_used_streams(schedule, component_of_)),
        clocks_(streams_),
        clock_of_(streams_),
        launched_(job.graph->size()) {}

  void launch(TaskId task, int part) {
    const StreamId stream = schedule_.stream_of[task];
    const StreamId component = component_of_[stream];
    find_unmet(job_.predecessors_on(task, part), component);
    for (const TaskId producer : unmet_) {
      const auto implies = [&](TaskId other) { return other != producer && knows(launched_[other].clock, producer); };
      if (std::ranges::any_of(unmet_, implies)) continue;
      launched_[producer].is_awaited = true;
      steps_.push_back({Step::wait, stream, producer});
    }
    if (!unmet_.empty()) merge_unmet(component);
    launched_[task] = {clock_of_[component], ++ticks_, component};
    steps_.push_back({Step::run, stream, task});
  }

  void barrier() {
    steps_.push_back({Step::barrier});
    std::ranges::fill(clock_of_, new_clock(ticks_));
  }

  // Adds a record after each task that turned out to be awaited, and resets the state for the next part.
  std::vector<Step> finish(EventId& events) {
    std::vector<Step> steps;
    steps.reserve(steps_.size() + std::ranges::count(steps_, Step::wait, &Step::kind));
    EventId next = 0;
    for (const Step& step : steps_) {
      steps.push_back(step);
      if (step.kind == Step::wait) steps.back().target = launched_[step.target].event;
      if (step.kind == Step::run && launched_[step.target].is_awaited)
        steps.push_back({Step::record, step.stream, launched_[step.target].event = next++});
    }
    events = std::max(events, next);
    for (const Step& step : steps_)
      if (step.kind == Step::run) launched_[step.target] = {};
    steps_.clear();
    clocks_.assign(streams_, 0);
    std::ranges::fill(clock_of_, 0);
    return steps;
  }

 private:
  struct Launched {
    std::size_t clock = 0;
    std::uint32_t tick = 0;  // 0 where these ranks do not run it
    StreamId component = 0;
    EventId event = 0;
    bool is_awaited = false;
  };

  // With hundreds of streams in use, the clocks outgrow everything else. A vector needs three times its size to grow.
  std::size_t new_clock(std::uint32_t tick) {
    constexpr std::size_t worth_a_check = 1U << 24U;
    const std::size_t clock = clocks_.size();
    if (clock > worth_a_check && clock + streams_ > clocks_.capacity())
      check_memory(Bytes{static_cast<std::int64_t>(3 * clock * sizeof(tick))},
                   fmt::format("synchronising {} streams", with_commas(streams_)), "schedule.streams");
    clocks_.resize(clock + streams_, tick);
    return clock;
  }

  bool knows(std::size_t clock, TaskId task) const {
    return clocks_[clock + launched_[task].component] >= launched_[task].tick;
  }

  // The latest predecessor on each other stream that is not yet known to have ended.
  void find_unmet(std::span<const TaskId> predecessors, StreamId component) {
    unmet_.clear();
    for (const TaskId before : predecessors) {
      const StreamId source = launched_[before].component;
      if (source == component || knows(clock_of_[component], before)) continue;
      const auto rival = std::ranges::find(unmet_, source, [&](TaskId other) { return launched_[other].component; });
      if (rival == unmet_.end())
        unmet_.push_back(before);
      else if (launched_[before].tick > launched_[*rival].tick)
        *rival = before;
    }
  }

  void merge_unmet(StreamId component) {
    const std::size_t old = std::exchange(clock_of_[component], new_clock(0));
    const std::span<std::uint32_t> clock = std::span(clocks_).last(streams_);
    std::copy_n(&clocks_[old], streams_, clock.begin());
    for (const TaskId producer : unmet_) {
      for (std::size_t other = 0; other < streams_; ++other)
        clock[other] = std::max(clock[other], clocks_[launched_[producer].clock + other]);
      std::uint32_t& own = clock[launched_[producer].component];
      own = std::max(own, launched_[producer].tick);
    }
  }

  const Job& job_;
  const Schedule& schedule_;
  std::vector<StreamId> component_of_;  // by stream: its entry in a clock
  std::size_t streams_;                 // in use
  std::vector<std::uint32_t> clocks_;   // one after another; a clock is named by where it starts
  std::vector<std::size_t> clock_of_;
  std::vector<Launched> launched_;
  std::vector<TaskId> unmet_;
  std::vector<Step> steps_;
  std::uint32_t ticks_ = 0;
};

}  // namespace

Program synchronise(const Job& job, const Schedule& schedule) {
  Program program{.streams = schedule.streams};
  const std::vector<Ranks>& classes = job.folding->classes();
  std::vector<std::vector<TaskId>> orders(classes.size());  // no_task stands for a barrier
  for (int part = 0; part < std::ssize(classes); ++part) orders[part].reserve(job.folding->tasks_of(part).size());
  // Of the barriers between two of its tasks, a part needs at most one.
  std::vector<std::size_t> barriers_passed(classes.size());
  for (std::size_t place = 0, barriers = 0; const TaskId task : schedule.order) {
    if (std::ranges::binary_search(schedule.barriers, place++)) ++barriers;
    for (const int part : job.parts(task)) {
      if (std::exchange(barriers_passed[part], barriers) != barriers) orders[part].push_back(no_task);
      orders[part].push_back(task);
    }
  }
  Synchroniser synchroniser(job, schedule);
  for (int part = 0; part < std::ssize(classes); ++part) {
    for (const TaskId task : orders[part]) task == no_task ? synchroniser.barrier() : synchroniser.launch(task, part);
    program.parts.push_back({classes[part], synchroniser.finish(program.events)});
  }
  if (!schedule.barriers.empty()) prune(job, program);  // chains that share streams may not need them all
  return program;
}

}  // namespace streamsim
