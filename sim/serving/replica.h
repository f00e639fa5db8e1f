// The dp ranks that step together, and when each of their steps starts and ends. While the batch does not change, a
// whole run of steps is one event, so that cost follows arrivals and departures and not tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "serving/scheduler.h"
#include "serving/step_times.h"

namespace streamsim {

class Replica {
 public:
  struct InFlight {
    std::size_t batch;
    Time end;
  };

  // Where it notes what it has done. `runs` may be null.
  struct Log {
    OutputLog* output;
    std::vector<StepRun>* runs;
  };

  Replica(const SchedulerRules& rules, StepTimes& times, Log log);

  std::span<Scheduler> ranks() { return ranks_; }
  bool is_full() const { return in_flight_ == rules_->stages; }

  std::optional<InFlight> start(Time now);  // a batch that is not in flight and has work
  // Something has arrived, so a run stops after the step that is under way. Gives its new end.
  std::optional<InFlight> interrupt(Time now);
  bool ends_at(std::size_t batch, Time time) const {
    return batches_[batch].is_in_flight && batches_[batch].run.end() == time;
  }
  void end(std::size_t index, std::vector<Sequence>& leaving);

  PoolUse use(Time makespan) const;

 private:
  struct Batch {
    bool is_in_flight = false;
    StepRun run;
    double spare_tokens = 0;  // the fraction of a drafted token that its sequences have earned
  };

  std::int64_t gain_of(const Batch& batch, std::int64_t steps) const;
  std::optional<RankStep> plan(std::size_t batch, Time now, Time known_by);
  void time_a_pipeline(StepRun& run, const RankStep& step);
  void time_a_run(Batch& batch, RankStep step);

  const SchedulerRules* rules_;
  StepTimes* times_;
  Log log_;
  double yield_;  // the tokens that a decode gives a sequence, on average
  std::vector<Scheduler> ranks_;
  std::vector<Batch> batches_;
  std::vector<Time> stages_free_;
  std::vector<Time> stages_busy_;
  int in_flight_ = 0;
  std::int64_t steps_ = 0;
  double stepped_sequences_ = 0;
};

}  // namespace streamsim
