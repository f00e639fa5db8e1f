#include "engine/deadlock.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace streamsim {
namespace {

bool will_do(const StuckStream& stream, Instruction::Kind kind, std::uint32_t target) {
  return std::ranges::any_of(stream.rest,
                             [&](const Instruction& each) { return each.kind == kind && each.target == target; });
}

bool holds_up(const Job& job, const StuckStream& other, const StuckStream& waiter) {
  const Instruction& at = waiter.rest.front();
  if (at.kind != Instruction::run) return other.rank == waiter.rank && will_do(other, Instruction::signal, at.target);
  const int root = job.participants(at.target)[job.participant_index(at.target, waiter.rank)].root;
  if (const TaskId sender = (*job.graph)[at.target].sender; sender != no_task)
    return other.rank == root && will_do(other, Instruction::run, sender);
  const int participant = job.participant_index(at.target, other.rank);
  const bool has_arrived = other.rest.front().kind == Instruction::run && other.rest.front().target == at.target;
  return participant >= 0 && job.participants(at.target)[participant].root == root && !has_arrived &&
         will_do(other, Instruction::run, at.target);
}

std::string describe_wait(const Job& job, const Program& program, const StuckStream& waiter) {
  const Instruction& at = waiter.rest.front();
  const std::string who =
      fmt::format("{} of rank {}", program.streams[waiter.stream], job.folding->ranks()[waiter.rank].rank);
  if (at.kind == Instruction::run) return fmt::format("{} waits in '{}'", who, job.graph->name(at.target));
  if (at.kind == Instruction::follow) return fmt::format("{} waits for the comm resource", who);
  const EventId event = waiter.code->signals[at.target].event;
  if (event == StreamCode::no_event) return fmt::format("{} waits at a barrier", who);
  return fmt::format("{} waits for event '{}'", who, program.event_name(event));
}

}  // namespace

std::string describe_deadlock(const Job& job, const Program& program, std::span<const StuckStream> stuck) {
  std::vector<const StuckStream*> path;
  const StuckStream* next = stuck.data();
  while (next && std::ranges::find(path, next) == path.end()) {
    path.push_back(next);
    const auto found =
        std::ranges::find_if(stuck, [&](const StuckStream& other) { return holds_up(job, other, *next); });
    next = found == stuck.end() ? nullptr : &*found;
  }
  if (!next) return fmt::format("deadlock: {}, which nothing will complete", describe_wait(job, program, *path.back()));
  Words waits;
  for (auto each = std::ranges::find(path, next); each != path.end(); ++each)
    waits.push_back(describe_wait(job, program, **each));
  return fmt::format("deadlock, each held up by the next and the last by the first: {}", join(waits, "; "));
}

}  // namespace streamsim
