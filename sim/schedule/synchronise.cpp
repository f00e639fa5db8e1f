#include "schedule/synchronise.h"

#include <algorithm>

#include "schedule/verify/audit.h"

namespace streamsim {
namespace {

// Vector clocks. A task's tick is its place in the launch order, from 1. A stream's clock says, for each other
// stream, the latest tick that is known to have ended. Clocks only change at waits, so tasks share them.
class Synchroniser {
 public:
  Synchroniser(const Job& job, const Schedule& schedule)
      : job_(job),
        schedule_(schedule),
        streams_(schedule.streams.size()),
        clocks_(streams_),
        clock_of_stream_(streams_),
        launched_(job.graph->size()) {}

  void launch(TaskId task, int part) {
    const StreamId stream = schedule_.stream_of[task];
    find_unmet(job_.predecessors_on(task, part), stream);
    for (const TaskId producer : unmet_) {
      const auto implies = [&](TaskId other) { return other != producer && knows(launched_[other].clock, producer); };
      if (std::ranges::any_of(unmet_, implies)) continue;
      launched_[producer].is_awaited = true;
      steps_.push_back({Step::wait, stream, producer});
    }
    if (!unmet_.empty()) learn_from_unmet(stream);
    launched_[task] = {clock_of_stream_[stream], ++ticks_};
    steps_.push_back({Step::run, stream, task});
  }

  void barrier() {
    steps_.push_back({Step::barrier});
    std::ranges::fill(clock_of_stream_, clocks_.size());
    clocks_.resize(clocks_.size() + streams_, ticks_);
  }

  // Only now is it known which tasks need a record. It leaves all ready for other ranks.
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
    std::ranges::fill(clock_of_stream_, 0);
    return steps;
  }

 private:
  struct Launched {
    std::size_t clock = 0;
    std::uint32_t tick = 0;  // 0 where these ranks do not run it
    EventId event = 0;
    bool is_awaited = false;
  };

  bool knows(std::size_t clock, TaskId task) const {
    return clocks_[clock + schedule_.stream_of[task]] >= launched_[task].tick;
  }

  // The latest predecessor on each other stream that is not yet known to have ended.
  void find_unmet(std::span<const TaskId> predecessors, StreamId stream) {
    unmet_.clear();
    for (const TaskId before : predecessors) {
      const StreamId source = schedule_.stream_of[before];
      if (source == stream || knows(clock_of_stream_[stream], before)) continue;
      const auto rival = std::ranges::find(unmet_, source, [&](TaskId other) { return schedule_.stream_of[other]; });
      if (rival == unmet_.end())
        unmet_.push_back(before);
      else if (launched_[before].tick > launched_[*rival].tick)
        *rival = before;
    }
  }

  void learn_from_unmet(StreamId stream) {
    const std::size_t old = std::exchange(clock_of_stream_[stream], clocks_.size());
    clocks_.resize(clocks_.size() + streams_);
    const std::span<std::uint32_t> clock = std::span(clocks_).last(streams_);
    std::copy_n(&clocks_[old], streams_, clock.begin());
    for (const TaskId producer : unmet_) {
      for (std::size_t other = 0; other < streams_; ++other)
        clock[other] = std::max(clock[other], clocks_[launched_[producer].clock + other]);
      std::uint32_t& own = clock[schedule_.stream_of[producer]];
      own = std::max(own, launched_[producer].tick);
    }
  }

  const Job& job_;
  const Schedule& schedule_;
  std::size_t streams_;
  std::vector<std::uint32_t> clocks_;  // one after another; a clock is named by where it starts
  std::vector<std::size_t> clock_of_stream_;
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
  if (!schedule.barriers.empty()) prune(job, program);  // lanes that share streams may not need them all
  return program;
}

}  // namespace streamsim
