#include "schedule/verify/verify.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "engine/deadlock.h"
#include "engine/engine.h"
#include "schedule/verify/audit.h"

namespace streamsim {
namespace {

constexpr std::size_t most_sentences = 200;

// Puts what an audit found in one rank's program into sentences.
class Narrator {
 public:
  Narrator(const TaskGraph& graph, const Program& program, const RankProgram& part)
      : graph_(graph), program_(program), part_(part) {}

  std::string hazard(const Fault& fault) const {
    if (fault.kind == Fault::never_run)
      return sentence(fmt::format("'{}' is never run; add a step that runs it", graph_.name(fault.task)));
    const Step& step = part_.steps[fault.step];
    const std::string& stream = program_.streams[step.stream];
    if (fault.kind == Fault::unrecorded)
      return sentence(fmt::format("{} waits for event '{}', which no earlier step records; record it first", stream,
                                  program_.event_name(step.target)));
    const std::string name = graph_.name(step.target);
    if (fault.kind == Fault::run_twice) return sentence(fmt::format("'{}' is run twice; drop one of its steps", name));
    const std::string earlier = graph_.name(fault.task);
    const std::string need = fmt::format("'{}' on {} {}", name, stream, dependency(fault.task, step.target));
    if (fault.kind == Fault::launched_early)
      return sentence(fmt::format("{}, but is launched first; move it after '{}'", need, earlier));
    const std::string& source = program_.streams[part_.steps[fault.earlier_step].stream];
    return sentence(fmt::format(
        "{} on {}, but does not wait for it; record an event on {} after '{}', and wait for it on {} before '{}'", need,
        source, source, earlier, stream, name));
  }

  std::string spare(std::size_t index) const {
    const Step& step = part_.steps[index];
    const auto next = std::find_if(part_.steps.begin() + index, part_.steps.end(), [&](const Step& later) {
      return later.kind == Step::run && (step.kind == Step::barrier || later.stream == step.stream);
    });
    const std::string place =
        next == part_.steps.end() ? "at the end" : fmt::format("before '{}'", graph_.name(next->target));
    if (step.kind == Step::barrier)
      return sentence(fmt::format("the barrier {} could go: every dependency holds without it", place));
    const std::string event =
        fmt::format("'{}' on {}", program_.event_name(step.target), program_.streams[step.stream]);
    if (step.kind == Step::record)
      return sentence(fmt::format("the record of {} could go: nothing waits for it", event));
    return sentence(fmt::format("the wait for {} {} could go: every dependency holds without it", event, place));
  }

 private:
  std::string sentence(const std::string& text) const {
    return program_.parts.size() == 1 ? text : fmt::format("on {}, {}", describe_ranks(part_.ranks), text);
  }

  bool touches(TaskId task, BufferId buffer, bool to_write) const {
    return std::ranges::any_of(graph_.uses(task), [&](const BufferUse& use) {
      return use.buffer == buffer && (use.access != BufferUse::read) == to_write;
    });
  }

  std::string dependency(TaskId earlier, TaskId later) const {
    const std::string name = graph_.name(earlier);
    for (const BufferUse& use : graph_.uses(later))
      if (use.access == BufferUse::read && touches(earlier, use.buffer, true))
        return fmt::format("reads the result of '{}'", name);
    for (const BufferUse& use : graph_.uses(later))
      if (use.access == BufferUse::overwrite && touches(earlier, use.buffer, false))
        return fmt::format("overwrites in place (a write after a read) the input of '{}'", name);
    return fmt::format("must follow '{}'", name);
  }

  const TaskGraph& graph_;
  const Program& program_;
  const RankProgram& part_;
};

void note_the_rest(std::vector<std::string>& sentences, std::size_t total) {
  if (total > sentences.size()) sentences.push_back(fmt::format("and {} more", with_commas(total - sentences.size())));
}

}  // namespace

Verdict verify(const Job& job, const Program& program) {
  Verdict verdict;
  std::size_t faults = 0;
  std::size_t spares = 0;
  bool can_run = true;
  for (std::size_t part = 0; const Audit& found : audit_each(job, program, true)) {
    const Narrator narrator(*job.graph, program, program.parts[part++]);
    for (const Fault& fault : found.faults) {
      if (faults++ < most_sentences) verdict.hazards.push_back(narrator.hazard(fault));
      can_run = can_run && (fault.kind == Fault::unordered || fault.kind == Fault::launched_early);
    }
    for (const std::size_t step : found.spare)
      if (spares++ < most_sentences) verdict.redundant.push_back(narrator.spare(step));
  }
  note_the_rest(verdict.hazards, faults);
  note_the_rest(verdict.redundant, spares);
  try {
    if (can_run) makespan_of(job, program);  // whether it gets stuck does not depend on the durations
  } catch (const Deadlock& deadlock) {
    verdict.hazards.push_back(fmt::format(
        "{}; issue collectives in one order on all their ranks, and sends before receives", deadlock.what()));
  }
  return verdict;
}

Timeline verify_and_execute(Job& job, const Program& program) {
  for (const Audit& found : audit_each(job, program, false))
    if (!found.faults.empty()) throw UnsafeProgram(verify(job, program));
  try {
    return execute_and_refold(job, program);
  } catch (const Deadlock&) {
    throw UnsafeProgram(verify(job, program));
  }
}

}  // namespace streamsim
