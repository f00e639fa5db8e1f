#pragma once

// One replica's scheduler: which sequences run in each step, and which wait or are preempted for want of KV cache.

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "serving/cache_pool.h"
#include "serving/cache_size.h"
#include "serving/serving_result.h"

namespace streamsim {

// A request on its way through the servers.
struct Sequence {
  RequestRecord* record = nullptr;
  CachePool::Blocks prefix;  // the whole blocks of its prompt, where they may be shared
  std::int64_t made = 0;     // output tokens
  std::int64_t cached = 0;
  std::int64_t in_step = 0;  // new tokens of the step that is running
  std::int64_t room = 0;     // tokens that it has cache for
  std::size_t pinned = 0;    // blocks of `prefix`
  Bytes own;                 // of the cache, besides those
  Time queued_at;
  Time waited;  // in queues

  std::int64_t length() const { return record->input_tokens + made; }
};

// What the replicas of a pool have in common. Limits are for all the dp groups that step together.
struct ReplicaRules {
  std::int64_t max_batch = 1;
  std::int64_t max_batch_tokens = 1;
  std::int64_t max_chunk = 1;
  int stages = 1;
  bool preempts = true;
  bool only_prefills = false;
  Bytes cache;
  CacheCurve curve;
};

// Continuous batching: each step gives the running sequences a token, and fills up with chunks of prompts, first
// come, first served. A pipeline has a batch in flight for each stage.
class Replica {
 public:
  struct Started {
    std::size_t batch;
    Time end;
  };

  Replica(const ReplicaRules& rules, StepTimes& times);

  void enqueue(Sequence sequence, Time now);
  std::optional<Started> start_step(Time now);  // of a batch that is not in flight and has work
  void end_step(std::size_t batch, Time now, std::vector<Sequence>& leaving);

  std::int64_t load() const { return load_; }
  bool is_full() const { return in_flight_ == rules_->stages; }
  PoolUse use(Time makespan) const;

 private:
  struct Batch {
    std::vector<Sequence> running;  // oldest first
    bool in_flight = false;
  };

  StepShape fill(std::vector<Sequence>& running, Time now);
  bool admit(Sequence& sequence, Time now);
  bool make_room(Sequence& sequence, std::int64_t tokens);
  void share_prefix(Sequence& sequence);
  void release(Sequence& sequence);
  void preempt_newest(std::vector<Sequence>& running, Time now);

  const ReplicaRules* rules_;
  StepTimes* times_;
  CachePool cache_;
  std::deque<Sequence> waiting_;
  std::vector<Batch> batches_;
  int in_flight_ = 0;
  std::int64_t load_ = 0;  // sequences, waiting or running
  Time first_stage_free_;
  Time last_end_;
  Time busy_;
  std::int64_t steps_ = 0;
  std::int64_t stepped_sequences_ = 0;
};

}  // namespace streamsim
