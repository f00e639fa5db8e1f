// The scheduler of one dp rank, with its own queue and KV cache: which sequences run in each step, and which wait or
// are preempted for want of cache.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "serving/cache_size.h"
#include "serving/decodes.h"

namespace streamsim {

// What the ranks of a pool have in common.
struct SchedulerRules {
  Software software;
  std::int64_t max_batch = 1;
  std::int64_t max_batch_tokens = 1;
  std::int64_t checked_tokens = 1;  // of a sequence in a decode: one, and any drafts
  int stages = 1;
  bool only_prefills = false;
  Bytes cache;
  CacheCurve curve;
  Bytes host_cache;           // these two are one device's share
  double host_bandwidth = 1;  // in bytes a second
  Time host_ahead;            // that the host needs to prepare a step, while the one before runs
};

// A rank's part of a step.
struct RankStep {
  StepShape shape;
  std::int64_t prompts = 0;
  double loading = 0;  // seconds, of prefixes from host memory
  // For how many tokens of each sequence the same step could repeat, before one ends or the queue or the cache matters.
  std::int64_t steady_for = limits::size;
};

// Continuous batching, first come and first served. A pipeline has a batch in flight for each stage.
class Scheduler {
 public:
  Scheduler(const SchedulerRules& rules, OutputLog& output);

  void enqueue(Sequence sequence, Time now);
  // A sequence whose prompt another pool has read. Its cache may be sent once there is room, and then it is delivered.
  void expect(Sequence sequence, Time now);
  void accept_transfers(Time now, std::vector<Sequence>& accepted);
  void deliver(Sequence sequence, Time now);

  // Only requests that came by `known_by` may join. Each decode is to gain `gain` tokens.
  RankStep plan(std::size_t batch, Time now, Time known_by, std::int64_t gain);
  // After a run of steps, they have gained more than was planned. A sequence that leaves with tokens still to make
  // keeps its cache until it is released.
  void finish(std::size_t batch, const StepRun& run, std::int64_t gain, std::vector<Sequence>& leaving);
  void release(Sequence& sequence);

  std::int64_t load() const { return load_; }
  std::int64_t queued() const { return load_ - running_; }
  const CachePool& cache() const { return cache_; }

 private:
  struct Batch {
    std::vector<Sequence> prompts;  // oldest first
    Decodes decodes;
    std::int64_t gain = 0;  // that the decodes have room for; 0 where they sit this step out
  };

  bool has_place(const Batch& batch) const;
  bool reserve(Sequence& sequence);
  bool admit(Sequence& sequence, RankStep& step);
  void begin(Sequence& sequence, Time now);
  void start_decoding(Batch& batch, Sequence sequence);
  bool plan_decodes(Batch& batch, Time now, std::int64_t gain, RankStep& step);
  void plan_prompts(Batch& batch, Time now, std::optional<Time> known_by, RankStep& step);
  void share_prefix(Sequence& sequence, std::size_t blocks);
  void preempt_newest(Batch& batch, Time now);
  void go_on_or_leave(Batch& batch, Sequence sequence, std::vector<Sequence>& leaving);

  const SchedulerRules* rules_;
  OutputLog* output_;
  CachePool cache_;
  std::deque<Sequence> waiting_;
  std::deque<Sequence> expected_;
  std::deque<Sequence> delivered_;
  std::vector<Batch> batches_;
  std::int64_t load_ = 0;  // sequences, waiting or running
  std::int64_t running_ = 0;
  std::int64_t admitted_ = 0;
};

}  // namespace streamsim
