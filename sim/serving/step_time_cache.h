// The steps that have been simulated of one kind of replica. Most of a serving run's cost is in them, so a study keeps
// them for all runs whose replicas have the same model, precision, software, schedule, device and layout. Traffic,
// batch limits, memory fractions and counts of replicas may differ. Threads may share one, and no result depends on it.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <tuple>

#include "serving/step_simulator.h"

namespace streamsim {

class StepTimeCache {
 public:
  const StepTime& time_of(const StepSimulator& simulator, const StepShape& shape) {
    return found_in(times_, std::tuple(drafts_of(simulator), shape), [&] { return simulator.time_of(shape); });
  }

  const StepMemory& memory_of(const StepSimulator& simulator, Phase phase, std::int64_t sequences, std::int64_t tokens,
                              std::int64_t context) {
    return found_in(memories_, std::tuple(drafts_of(simulator), phase, sequences, tokens, context), [&] {
      Result result = simulator.simulated(phase, sequences, tokens, context);
      return StepMemory{std::move(result.memories), std::move(result.warnings)};
    });
  }

 private:
  // A prefill pool drafts nothing, and is otherwise like a pool that does both.
  static int drafts_of(const StepSimulator& simulator) { return simulator.step().workload.draft.depth; }

  // Two threads may both simulate a step, which is better than one waiting for the other.
  template <class Key, class Value>
  const Value& found_in(std::map<Key, Value>& known, const Key& key, auto simulate) {
    std::unique_lock lock(mutex_);
    if (const auto found = known.find(key); found != known.end()) return found->second;
    lock.unlock();
    Value value = simulate();
    lock.lock();
    return known.emplace(key, std::move(value)).first->second;
  }

  std::mutex mutex_;
  std::map<std::tuple<int, StepShape>, StepTime> times_;
  std::map<std::tuple<int, Phase, std::int64_t, std::int64_t, std::int64_t>, StepMemory> memories_;
};

}  // namespace streamsim
