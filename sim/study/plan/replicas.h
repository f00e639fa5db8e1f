#pragma once

// What one replica of a server can do, from three simulated steps.

#include <map>

#include "frontends/model/spec/model_step.h"
#include "study/plan/layouts.h"

namespace streamsim {

// Of the requests that the model can serve.
struct Traffic {
  double rate = 0;  // a second; 0 where requests wait for the server, or come all at once
  double input = 1;
  double output = 1;
  double unshared = 1;  // of the input, the least share that no prefix cache holds
  std::int64_t shortest = 1;
  std::int64_t count = 1;
};
Traffic traffic_of(const ModelStep& step);

struct ReplicaSpeed {
  double prompt_token_s = 0;  // in a full step
  double step_s = 0;          // of one short decode
  double sequence_s = 0;      // that each further decode adds
  double most_sequences = 1;  // that the cache holds
};

// A layout of one replica on one device.
struct ReplicaConfig {
  std::size_t start;  // which of Evaluator::starts() it grew from
  Combination settings;
  PoolSpec pool;
  Traffic traffic;
  ReplicaSpeed speed;
  double cost = 0;  // of a replica

  // The replica's time that a request takes.
  double prefill_s() const { return traffic.input * speed.prompt_token_s; }
  double decode_s(double sequences) const;

  double sequences_within(std::optional<Time> tpot) const;  // that a decode step can hold
};

// Which phases a pool of replicas serves.
enum class PoolRole : std::uint8_t { both, prefill, decode };
std::string section_of(PoolRole role);  // where its replicas and batch limits are written

class ReplicaFinder {
 public:
  explicit ReplicaFinder(Evaluator& evaluator) : evaluator_(evaluator) {}

  // Those that may serve. The others are rejected in the evaluator.
  std::vector<ReplicaConfig> configs_for(PoolRole role);

 private:
  void add_configs(PoolRole role, std::size_t start, const Combination& settings, std::vector<ReplicaConfig>& configs,
                   std::vector<Scenario>& replicas);

  Evaluator& evaluator_;
  std::map<std::string, Expected<ReplicaSpeed>> speeds_;  // by layout, so that each is simulated once for all roles
};

}  // namespace streamsim
