#pragma once

#include <memory>

#include "cost/cost_table.h"
#include "engine/rank_folding.h"

namespace streamsim {

// A priced graph on its ranks: all that the engine needs besides a program. Cheap to copy.
struct Job {
  std::shared_ptr<const TaskGraph> graph;
  std::shared_ptr<const RankFolding> folding;
  std::shared_ptr<const CostTable> costs;
  EngineRules rules;

  const std::vector<Participant>& participants(TaskId task) const {
    return folding->participants((*graph)[task].placement);
  }
  int participant_index(TaskId task, int rank) const {
    return folding->participant_index((*graph)[task].placement, rank);
  }
  const std::vector<int>& parts(TaskId task) const { return folding->parts_of((*graph)[task].placement); }
  std::span<const TaskId> predecessors_on(TaskId task, int part) const {
    return folding->predecessors_on(*graph, task, part);
  }
  const Cost& cost(TaskId task, const Participant& participant) const {
    return costs->of((*graph)[task], participant.footprint);
  }
  // With its lead. A straggler's kernels are slow, and its links are not.
  Time solo_duration(TaskId task, const Participant& participant) const {
    const Time usual = cost(task, participant).duration;
    const bool keeps_pace = participant.slowdown == 1 || graph->op(task).about().role == Role::comm;
    return graph->call(task).lead + (keeps_pace ? usual : usual.scaled(participant.slowdown));
  }
};

}  // namespace streamsim
