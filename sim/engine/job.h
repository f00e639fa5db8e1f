#pragma once

// A job is the engine's input, apart from the program: the tasks, the ranks that are simulated, each task's cost, and
// the rules of contention. Many programs are tried on one job, so its parts are shared and never change.

#include <memory>

#include "cost/cost_table.h"
#include "engine/rank_folding.h"

namespace streamsim {

// Cheap to copy. A `rank` here indexes RankFolding::ranks().
struct Job {
  std::shared_ptr<const TaskGraph> graph;
  std::shared_ptr<const RankFolding> folding;
  std::shared_ptr<const CostTable> costs;
  EngineRules rules;
  std::shared_ptr<const TimingModel> timing;  // that gave the costs and the rules, where a search may price it again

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
  // With nothing running beside it, and with its Call::lead. A straggler's kernels are slow, but not its links or its
  // host.
  Time solo_duration(TaskId task, const Participant& participant) const {
    const Time usual = cost(task, participant).duration;
    const bool keeps_pace = participant.slowdown == 1 || graph->op(task).about().role == Role::comm ||
                            graph->op(task).about().role == Role::host;
    return graph->call(task).lead + (keeps_pace ? usual : usual.scaled(participant.slowdown));
  }
};

}  // namespace streamsim
