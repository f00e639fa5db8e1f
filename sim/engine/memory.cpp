#include "engine/memory.h"

#include <algorithm>

namespace streamsim {
namespace {

struct Lifetime {
  Time start{std::numeric_limits<std::int64_t>::max()};
  Time end{-1};

  bool used() const { return end >= start; }
};

Bytes& account_for(Storage storage, MemoryUse& memory) {
  switch (storage) {
    case Storage::weight: return memory.weights;
    case Storage::kv_cache:
    case Storage::state: return memory.kv_cache;
    case Storage::gradient: return memory.gradients;
    case Storage::optimizer: return memory.optimizer;
    default: return memory.activations;
  }
}

class Ledger {
 public:
  // An input that nothing reads is on every rank.
  Ledger(const Job& job, const Timeline& timeline)
      : job_(job), timeline_(timeline), allocations_(job.graph->allocations()), lifetimes_(allocations_.size()) {
    std::vector<bool> is_used(allocations_.size());
    for (TaskId task = 0; task < job.graph->size(); ++task)
      for (const BufferUse& use : job.graph->uses(task)) is_used[use.buffer] = true;
    for (BufferId buffer = 0; buffer < allocations_.size(); ++buffer)
      if (!is_used[buffer] && allocations_[buffer].storage != Storage::activation)
        account_for(allocations_[buffer].storage, everywhere_) += allocations_[buffer].bytes;
  }

  MemoryProfile profile_on(int rank) {
    MemoryUse memory = everywhere_;
    memory.rank = job_.fleet->ranks()[rank].rank;
    std::vector<std::pair<Time, Bytes>> changes;  // sorted, a release comes before a claim of the same instant
    for (const BufferId buffer : buffers_used_on(rank)) {
      const Allocation& allocation = allocations_[buffer];
      const Lifetime life = std::exchange(lifetimes_[buffer], {});
      memory.workspace = job_.graph->workload().workspace;
      if (allocation.storage != Storage::activation) {
        account_for(allocation.storage, memory) += allocation.bytes;
      } else if (allocation.bytes > Bytes{}) {
        changes.emplace_back(life.start, allocation.bytes);
        if (!allocation.is_result) changes.emplace_back(life.end, Bytes{} - allocation.bytes);
      }
    }
    std::ranges::stable_sort(changes);  // quicker than sort on what is nearly in order
    Bytes live = memory.activations;
    MemoryProfile profile{.activations = {{Time{}, live}}};
    for (const auto& [time, bytes] : changes) {
      if (profile.activations.back().first != time) profile.activations.emplace_back(time, live);
      profile.activations.back().second = live += bytes;
      memory.activations = std::max(memory.activations, live);
    }
    profile.use = memory;
    return profile;
  }

 private:
  std::vector<BufferId> buffers_used_on(int rank) {
    std::vector<BufferId> buffers;
    for (const Run& run : runs_on(job_, timeline_, rank)) {
      for (const BufferUse& use : job_.graph->uses(run.task)) {
        Lifetime& life = lifetimes_[use.buffer];
        if (!life.used()) buffers.push_back(use.buffer);
        life = {std::min(life.start, run.span->start), std::max(life.end, run.span->end)};
      }
    }
    return buffers;
  }

  const Job& job_;
  const Timeline& timeline_;
  const std::vector<Allocation>& allocations_;
  std::vector<Lifetime> lifetimes_;  // blank between ranks
  MemoryUse everywhere_;
};

}  // namespace

MemoryProfile memory_on(const Job& job, const Timeline& timeline, int rank) {
  return Ledger(job, timeline).profile_on(rank);
}

std::vector<MemoryUse> memory_of_each(const Job& job, const Timeline& timeline, Bytes capacity) {
  Ledger ledger(job, timeline);
  std::vector<MemoryUse> ranks;
  for (int rank = 0; rank < std::ssize(job.fleet->ranks()); ++rank)
    ranks.emplace_back(ledger.profile_on(rank).use).capacity = capacity;
  return ranks;
}

MemoryUse fullest(const std::vector<MemoryUse>& ranks) { return std::ranges::max(ranks, {}, &MemoryUse::peak); }

}  // namespace streamsim
