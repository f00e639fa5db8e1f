#include "schedule/verify/audit.h"

#include <algorithm>

#include "schedule/verify/happens_before.h"

namespace streamsim {
namespace {

constexpr Clock::Tick elsewhere = -1;
constexpr StreamId no_component = -1;

// A task's tick is the index of its step, from 1, or 0 until it is launched. Between parts the arrays that span the
// whole program are blank, so a part costs only its own steps.
class Auditor {
 public:
  Auditor(const Job& job, const Program& program, bool find_spare)
      : job_(job),
        find_spare_(find_spare),
        component_of_(program.streams.size(), no_component),
        events_(program.events),
        tick_of_(job.graph->size(), elsewhere) {}

  Audit run(const RankProgram& part) {
    take_up(part);
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      switch (steps_[index].kind) {
        case Step::run: launch(index); break;
        case Step::record: record(index); break;
        case Step::wait: wait(index); break;
        case Step::barrier: barrier(index); break;
      }
    }
    for (const TaskId task : job_.folding->tasks_of(part_))
      if (tick_of_[task] == 0) found_.faults.push_back({.kind = Fault::never_run, .task = task});
    std::erase_if(found_.faults,
                  [&](const Fault& fault) { return fault.kind == Fault::launched_early && tick_of_[fault.task] == 0; });
    if (find_spare_ && found_.faults.empty())
      for (std::size_t index = 0; index < steps_.size(); ++index)
        if (steps_[index].kind != Step::run && !is_needed_[index]) found_.spare.push_back(index);
    clear();
    return std::exchange(found_, {});
  }

 private:
  struct Event {
    Clock clock;
    std::size_t record = 0;
    int waits_left = 0;
  };

  void take_up(const RankProgram& part) {
    steps_ = part.steps;
    part_ = job_.folding->part_of(part.ranks.front());
    for (const TaskId task : job_.folding->tasks_of(part_)) tick_of_[task] = 0;
    StreamId components = 0;
    for (const Step& step : steps_) {
      if (step.kind == Step::wait) ++events_[step.target].waits_left;
      if (step.kind != Step::barrier && component_of_[step.stream] == no_component)
        component_of_[step.stream] = components++;
    }
    clocks_.assign(components, Clock(components));
    is_needed_.assign(steps_.size(), false);
  }

  // An event is blank already after its last wait.
  void clear() {
    for (const TaskId task : job_.folding->tasks_of(part_)) tick_of_[task] = elsewhere;
    for (const Step& step : steps_)
      if (step.kind != Step::barrier) component_of_[step.stream] = no_component;
    spent_.clear();
  }

  StreamId component(std::size_t index) const { return component_of_[steps_[index].stream]; }

  Clock::StepIndex tracked(std::size_t index) const { return find_spare_ ? index : Clock::untracked; }

  void launch(std::size_t index) {
    const Step& step = steps_[index];
    if (tick_of_[step.target] != 0) found_.faults.push_back({Fault::run_twice, index});
    for (const TaskId before : job_.predecessors_on(step.target, part_))
      if (tick_of_[before] != elsewhere) prove(before, index);
    clocks_[component(index)].advance(component(index), tick_of_[step.target] = index + 1);
  }

  void prove(TaskId before, std::size_t index) {
    const Clock::Tick tick = tick_of_[before];
    if (tick == 0) {
      found_.faults.push_back({Fault::launched_early, index, before});
      return;
    }
    const Clock::Entry& known = clocks_[component(index)][component(tick - 1)];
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
    event.clock.assign(clocks_[component(index)]);
  }

  void wait(std::size_t index) {
    Event& event = events_[steps_[index].target];
    if (event.clock.empty()) {
      found_.faults.push_back({Fault::unrecorded, index});
    } else {
      clocks_[component(index)].merge(event.clock, tracked(index));
      is_needed_[event.record] = true;
    }
    if (--event.waits_left == 0) spent_.push_back(std::exchange(event.clock, Clock()));
  }

  void barrier(std::size_t index) {
    Clock everything(clocks_.size());
    for (StreamId stream = 0; stream < clocks_.size(); ++stream)
      everything.advance(stream, clocks_[stream][stream].tick);
    for (Clock& clock : clocks_) clock.merge(everything, tracked(index));
  }

  const Job& job_;
  bool find_spare_;
  std::span<const Step> steps_;
  int part_ = 0;
  std::vector<StreamId> component_of_;  // by stream: its number among those that the part uses
  std::vector<Clock> clocks_;           // by component
  std::vector<Clock> spent_;            // finished clocks, kept so that later records reuse their storage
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
  return Auditor(job, program, find_spare).run(part);
}

std::vector<Audit> audit_each(const Job& job, const Program& program, bool find_spare) {
  Auditor auditor(job, program, find_spare);
  std::vector<Audit> audits;
  audits.reserve(program.parts.size());
  for (const RankProgram& part : program.parts) audits.push_back(auditor.run(part));
  return audits;
}

void prune(const Job& job, Program& program) {
  Auditor auditor(job, program, true);
  for (RankProgram& part : program.parts) {
    std::vector<std::size_t> spare = auditor.run(part).spare;
    while (!spare.empty()) {
      // Two steps may each be spare only thanks to the other. One alone can always go.
      RankProgram rest = without(part, spare);
      Audit found = auditor.run(rest);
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
