#include "schedule/audit.h"

#include <algorithm>

#include "schedule/happens_before.h"

namespace streamsim {
namespace {

// A task's tick is the index of its step, from 1.
class Auditor {
 public:
  Auditor(const TaskGraph& graph, const Program& program, const RankProgram& part, bool find_spare)
      : graph_(graph),
        steps_(part.steps),
        find_spare_(find_spare),
        runs_here_(graph.placements_holding(part.ranks.front())),
        clocks_(program.streams.size(), Clock(program.streams.size())),
        events_(program.events),
        tick_of_(graph.size()),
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
    for (TaskId task = 0; task < graph_.size(); ++task)
      if (runs_here_[graph_[task].placement] && tick_of_[task] == 0)
        found_.faults.push_back({.kind = Fault::never_run, .task = task});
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
    if (event.waits_left > 0) event.clock = clocks_[steps_[index].stream];
    event.record = index;
  }

  void wait(std::size_t index) {
    Event& event = events_[steps_[index].target];
    if (event.clock.empty()) {
      found_.faults.push_back({Fault::unrecorded, index});
    } else {
      clocks_[steps_[index].stream].learn(event.clock, tracked(index));
      is_needed_[event.record] = true;
    }
    if (--event.waits_left == 0) event.clock = Clock();
  }

  void barrier(std::size_t index) {
    Clock everything(clocks_.size());
    for (StreamId stream = 0; stream < clocks_.size(); ++stream)
      everything.advance(stream, clocks_[stream][stream].tick);
    for (Clock& clock : clocks_) clock.learn(everything, tracked(index));
  }

  const TaskGraph& graph_;
  const std::vector<Step>& steps_;
  bool find_spare_;
  std::vector<bool> runs_here_;  // by placement
  std::vector<Clock> clocks_;    // by stream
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

Audit audit(const TaskGraph& graph, const Program& program, const RankProgram& part, bool find_spare) {
  return Auditor(graph, program, part, find_spare).run();
}

void prune(const TaskGraph& graph, Program& program) {
  for (RankProgram& part : program.parts) {
    std::vector<std::size_t> spare = audit(graph, program, part, true).spare;
    while (!spare.empty()) {
      // Two steps may each be spare only thanks to the other. One alone can always go.
      RankProgram rest = without(part, spare);
      Audit found = audit(graph, program, rest, true);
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
