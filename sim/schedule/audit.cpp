#include "schedule/audit.h"

#include <algorithm>

#include "schedule/happens_before.h"

namespace streamsim {
namespace {

const std::vector<TaskId>& tasks_of(const Fleet& fleet, Rank rank) {
  const auto holds_it = [&](const Ranks& ranks) { return std::ranges::binary_search(ranks, rank); };
  return fleet.tasks_of(static_cast<int>(std::ranges::find_if(fleet.classes(), holds_it) - fleet.classes().begin()));
}

// A task's tick is the index of its step, from 1.
class Auditor {
 public:
  Auditor(const Job& job, const Program& program, const RankProgram& part, bool find_spare)
      : graph_(*job.graph),
        steps_(part.steps),
        tasks_(tasks_of(*job.fleet, part.ranks.front())),
        find_spare_(find_spare),
        runs_here_(graph_.placements_holding(part.ranks.front())),
        clocks_(program.streams.size(), Clock(program.streams.size())),
        events_(program.events),
        tick_of_(graph_.size()),
        is_needed_(steps_.size()) {}

  Audit run() && {
    for (const Step& step : steps_)
      if (step.kind == Step::wait) ++events_[step.target].waits_left;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      switch (steps_[index].kind) {
        case Step::run: launch(index); break;
        case Step::record: record(index); break;
        case Step::wait: wait(index); break;
        case Step::barrier: barrier(index); break;
      }
    }
    for (const TaskId task : tasks_)
      if (tick_of_[task] == 0) found_.faults.push_back({.kind = Fault::never_run, .task = task});
    std::erase_if(found_.faults,
                  [&](const Fault& fault) { return fault.kind == Fault::launched_early && tick_of_[fault.task] == 0; });
    if (find_spare_ && found_.faults.empty())
      for (std::size_t index = 0; index < steps_.size(); ++index)
        if (steps_[index].kind != Step::run && !is_needed_[index]) found_.spare.push_back(index);
    return std::move(found_);
  }

 private:
  struct Event {
    Clock clock;
    std::size_t record = 0;
    int waits_left = 0;
  };

  Clock::StepIndex tracked(std::size_t index) const { return find_spare_ ? index : Clock::untracked; }

  void launch(std::size_t index) {
    const Step& step = steps_[index];
    if (tick_of_[step.target] != 0) found_.faults.push_back({Fault::run_twice, index});
    for (const TaskId before : graph_.predecessors(step.target))
      if (runs_here_[graph_[before].placement]) prove(before, index);
    clocks_[step.stream].advance(step.stream, tick_of_[step.target] = index + 1);
  }

  void prove(TaskId before, std::size_t index) {
    const Clock::Tick tick = tick_of_[before];
    if (tick == 0) {
      found_.faults.push_back({Fault::launched_early, index, before});
      return;
    }
    const Clock::Entry& known = clocks_[steps_[index].stream][steps_[tick - 1].stream];
    if (known.tick < tick) found_.faults.push_back({Fault::unordered, index, before, tick - 1});
    for (const Clock::Without& without : known.without)
      if (without.tick < tick) is_needed_[without.step] = true;
  }

  void record(std::size_t index) {
    Event& event = events_[steps_[index].target];
    event.record = index;
    if (event.waits_left == 0) return;
    if (event.clock.empty() && !spent_.empty()) {
      event.clock = std::move(spent_.back());
      spent_.pop_back();
    }
    event.clock.become(clocks_[steps_[index].stream]);
  }

  void wait(std::size_t index) {
    Event& event = events_[steps_[index].target];
    if (event.clock.empty()) {
      found_.faults.push_back({Fault::unrecorded, index});
    } else {
      clocks_[steps_[index].stream].learn(event.clock, tracked(index));
      is_needed_[event.record] = true;
    }
    if (--event.waits_left == 0) spent_.push_back(std::exchange(event.clock, Clock()));
  }

  void barrier(std::size_t index) {
    Clock everything(clocks_.size());
    for (StreamId stream = 0; stream < clocks_.size(); ++stream)
      everything.advance(stream, clocks_[stream][stream].tick);
    for (Clock& clock : clocks_) clock.learn(everything, tracked(index));
  }

  const TaskGraph& graph_;
  const std::vector<Step>& steps_;
  const std::vector<TaskId>& tasks_;
  bool find_spare_;
  std::vector<bool> runs_here_;  // by placement
  std::vector<Clock> clocks_;    // by stream
  std::vector<Clock> spent_;     // whose storage the next records take
  std::vector<Event> events_;
  std::vector<Clock::Tick> tick_of_;
  std::vector<bool> is_needed_;
  Audit found_;
};

RankProgram without(const RankProgram& part, std::span<const std::size_t> dropped) {
  RankProgram rest{part.ranks};
  for (std::size_t index = 0; index < part.steps.size(); ++index)
    if (!std::ranges::binary_search(dropped, index)) rest.steps.push_back(part.steps[index]);
  return rest;
}

}  // namespace

Audit audit(const Job& job, const Program& program, const RankProgram& part, bool find_spare) {
  return Auditor(job, program, part, find_spare).run();
}

void prune(const Job& job, Program& program) {
  for (RankProgram& part : program.parts) {
    std::vector<std::size_t> spare = audit(job, program, part, true).spare;
    while (!spare.empty()) {
      // Two steps may each be spare only thanks to the other. One alone can always go.
      RankProgram rest = without(part, spare);
      Audit found = audit(job, program, rest, true);
      if (found.faults.empty()) {
        part = std::move(rest);
        spare = std::move(found.spare);
      } else {
        spare.resize(spare.size() / 2);
      }
    }
  }
}

}  // namespace streamsim
