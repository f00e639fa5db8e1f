#pragma once

// What one replica of a server can do, from a few simulated steps. Plans and frontiers use it to choose what to
// simulate; it is never a result.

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
  std::int64_t clients = 1;  // without a rate, how many requests are in flight
  bool is_trace = false;     // else any number can be drawn
};
Traffic traffic_of(const ModelStep& step);

// The time from one token of a sequence to its next, by the batch. A batch is that of one group: a dp rank has one in
// flight for each stage of its pipeline.
struct BatchCurve {
  static constexpr std::array<double, 7> batches{1, 4, 16, 64, 128, 256, 512};
  std::array<double, batches.size()> times_s{};

  double operator()(double batch) const;
  double batch_within(std::optional<double> time_s) const;
};

struct ReplicaSpeed {
  double prompt_token_s = 0;  // of the whole replica's time, in full steps
  double lone_token_s = 0;    // of the shortest request, alone
  BatchCurve token_s;
  BatchCurve loaded_token_s;     // where the replica also reads the prompts that keep that batch full, at best
  double most_sequences = 1;     // that the cache of a dp rank holds
  double sequences_at_best = 1;  // when they are half done, and no memory is kept for activations
};

// A layout of one replica on one device, for one role.
struct ReplicaConfig {
  std::size_t start = 0;  // which of Evaluator::starts() it grew from
  PoolRole role = PoolRole::both;
  Combination settings;
  std::string layout;  // as Evaluator::layout_of names it
  PoolSpec pool;
  Traffic traffic;
  ReplicaSpeed speed;
  double cost = 0;           // of a replica
  double front_end_s = 0;    // of a replica's time, for a request
  double request_s = 0;      // that a lone request takes to reach the scheduler, which includes the front end's work
  bool mixes_phases = true;  // in one step
  bool pins_replicas = false;
  bool pins_max_batch = false;
  bool pins_max_batch_tokens = false;

  int groups() const { return pool.parallel.dp * pool.parallel.pp; }
  double largest_batch() const { return std::max(1.0, speed.most_sequences / pool.parallel.pp); }

  // The replica's time that a request takes.
  double prefill_s() const { return std::max(1.0, traffic.input * traffic.unshared) * speed.prompt_token_s; }
  double decode_s(double batch) const { return (traffic.output - 1) * speed.token_s(batch) / batch / groups(); }
  double loaded_s(double batch) const { return (traffic.output - 1) * speed.loaded_token_s(batch) / batch / groups(); }
};

// Whether the scenario leaves room for one pool, or for two.
bool may_pool(const Evaluator& evaluator);
bool may_split(const Evaluator& evaluator);

// The layouts that may serve, of those named if any are. The others are rejected in the evaluator.
std::vector<ReplicaConfig> replica_configs(Evaluator& evaluator, const Words& layouts = {});

}  // namespace streamsim
