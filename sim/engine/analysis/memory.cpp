#include "engine/analysis/memory.h"

#include <algorithm>

#include "core/limits.h"

namespace streamsim {
namespace {

constexpr std::uint32_t unused = -1;

// Which of a rank's runs starts first among those that use a buffer, and which ends last.
struct Lifetime {
  std::uint32_t first = unused;
  std::uint32_t last = unused;
};

using Changes = std::vector<std::pair<Time, Bytes>>;

// Runs are nearly in order, where a stable sort is the quicker one.
void put_in_order(Changes& changes) {
  const auto earlier = [](const auto& a, const auto& b) { return a.first < b.first; };
  std::erase_if(changes, [](const auto& change) { return change.second == Bytes{}; });
  if (!std::ranges::is_sorted(changes, earlier)) std::ranges::stable_sort(changes, earlier);
}

// What is live after each instant that changes it.
Changes levels(Bytes live, Changes claims, Changes releases) {
  put_in_order(claims);
  put_in_order(releases);
  Changes levels{{Time{}, live}};
  levels.reserve(claims.size() + releases.size() + 1);
  for (auto claim = claims.begin(), release = releases.begin(); claim != claims.end() || release != releases.end();) {
    const bool frees = claim == claims.end() || (release != releases.end() && release->first <= claim->first);
    const auto [time, bytes] = frees ? *release++ : *claim++;
    if (levels.back().first != time) levels.emplace_back(time, live);
    levels.back().second = live = frees ? live - bytes : live + bytes;
  }
  return levels;
}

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

class MemoryProfiler {
 public:
  // An input that nothing reads is on every rank.
  MemoryProfiler(const Job& job, const Timeline& timeline)
      : job_(job), timeline_(timeline), allocations_(job.graph->allocations()), lifetimes_(allocations_.size()) {
    std::vector<char> is_used(allocations_.size());
    for (TaskId task = 0; task < job.graph->size(); ++task)
      for (const BufferUse& use : job.graph->uses(task)) is_used[use.buffer] = true;
    for (BufferId buffer = 0; buffer < allocations_.size(); ++buffer)
      if (!is_used[buffer] && allocations_[buffer].storage != Storage::activation)
        account_for(allocations_[buffer].storage, everywhere_) += allocations_[buffer].bytes;
  }

  MemoryProfile profile_on(int rank) {
    MemoryUse memory = everywhere_;
    memory.rank = job_.folding->ranks()[rank].rank;
    const std::vector<Run> runs = runs_on(job_, timeline_, rank);
    Changes claims(runs.size());
    Changes releases(runs.size());
    for (const BufferId buffer : buffers_used_by(runs)) {
      const Allocation& allocation = allocations_[buffer];
      const Lifetime life = std::exchange(lifetimes_[buffer], {});
      memory.workspace = job_.graph->workload().workspace;
      if (allocation.storage != Storage::activation) {
        account_for(allocation.storage, memory) += allocation.bytes;
        continue;
      }
      claims[life.first] = {runs[life.first].span->start, claims[life.first].second + allocation.bytes};
      if (!allocation.is_result)
        releases[life.last] = {runs[life.last].span->end, releases[life.last].second + allocation.bytes};
    }
    MemoryProfile profile{.activations = levels(memory.activations, std::move(claims), std::move(releases))};
    for (const auto& [time, live] : profile.activations) memory.activations = std::max(memory.activations, live);
    profile.use = memory;
    return profile;
  }

 private:
  std::vector<BufferId> buffers_used_by(const std::vector<Run>& runs) {
    std::vector<BufferId> buffers;
    for (std::uint32_t run = 0; run < runs.size(); ++run) {
      for (const BufferUse& use : job_.graph->uses(runs[run].task)) {
        Lifetime& life = lifetimes_[use.buffer];
        if (life.first == unused) {
          buffers.push_back(use.buffer);
          life = {run, run};
          continue;
        }
        if (runs[run].span->start < runs[life.first].span->start) life.first = run;
        if (runs[run].span->end > runs[life.last].span->end) life.last = run;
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
  return MemoryProfiler(job, timeline).profile_on(rank);
}

void for_each_profile(const Job& job, const Timeline& timeline,
                      const std::function<void(int rank, const MemoryProfile&)>& visit) {
  MemoryProfiler profiler(job, timeline);
  for (int rank = 0; rank < std::ssize(job.folding->ranks()); ++rank) visit(rank, profiler.profile_on(rank));
}

std::vector<MemoryUse> memory_of_each(const Job& job, const Timeline& timeline, Bytes capacity) {
  MemoryProfiler profiler(job, timeline);
  std::vector<MemoryUse> ranks;
  for (int rank = 0; rank < std::ssize(job.folding->ranks()); ++rank)
    ranks.emplace_back(profiler.profile_on(rank).use).capacity = capacity;
  return ranks;
}

MemoryUse fullest(const std::vector<MemoryUse>& ranks) { return std::ranges::max(ranks, {}, &MemoryUse::peak); }

double room_to_grow(const std::vector<MemoryUse>& ranks) {
  double factor = limits::size;
  for (const MemoryUse& memory : ranks) {
    const Bytes growing = memory.kv_cache + memory.activations;
    if (growing > Bytes{}) factor = std::min(factor, share(memory.headroom() + growing, growing));
  }
  return std::max(0.0, factor);
}

}  // namespace streamsim
