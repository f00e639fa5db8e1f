#include "engine/memory.h"

#include <algorithm>

namespace streamsim {
namespace {

struct Lifetime {
  Time start{std::numeric_limits<std::int64_t>::max()};
  Time end{-1};

  bool used() const { return end >= start; }
};

// An input that nothing reads is on every rank.
std::vector<bool> unread_inputs(const TaskGraph& graph) {
  std::vector<bool> unread(graph.allocations().size(), true);
  for (TaskId task = 0; task < graph.size(); ++task)
    for (const BufferUse& use : graph.uses(task)) unread[use.buffer] = false;
  return unread;
}

MemoryProfile profile_on(const Job& job, const Timeline& timeline, int rank, const std::vector<bool>& unread) {
  const std::vector<Allocation>& allocations = job.graph->allocations();
  std::vector<Lifetime> lifetimes(allocations.size());
  for (const Run& run : runs_on(job, timeline, rank)) {
    for (const BufferUse& use : job.graph->uses(run.task)) {
      Lifetime& life = lifetimes[use.buffer];
      life = {std::min(life.start, run.span->start), std::max(life.end, run.span->end)};
    }
  }

  MemoryUse memory{.rank = job.fleet->ranks()[rank].rank};
  if (std::ranges::any_of(lifetimes, &Lifetime::used)) memory.workspace = job.graph->workload().workspace;
  Bytes live;
  std::vector<std::pair<Time, Bytes>> changes;  // sorted, a release comes before a claim of the same instant
  for (BufferId buffer = 0; buffer < allocations.size(); ++buffer) {
    const Allocation& allocation = allocations[buffer];
    if (!lifetimes[buffer].used() && (!unread[buffer] || allocation.storage == Storage::activation)) continue;
    switch (allocation.storage) {
      case Storage::weight: memory.weights += allocation.bytes; break;
      case Storage::state:
      case Storage::kv_cache: memory.kv_cache += allocation.bytes; break;
      case Storage::input: live += allocation.bytes; break;
      case Storage::activation:
        changes.emplace_back(lifetimes[buffer].start, allocation.bytes);
        if (!allocation.is_result) changes.emplace_back(lifetimes[buffer].end, Bytes{} - allocation.bytes);
    }
  }
  std::ranges::sort(changes);
  memory.activations = live;
  MemoryProfile profile{.activations = {{Time{}, live}}};
  for (const auto& [time, bytes] : changes) {
    if (profile.activations.back().first != time) profile.activations.emplace_back(time, live);
    profile.activations.back().second = live += bytes;
    memory.activations = std::max(memory.activations, live);
  }
  profile.use = memory;
  return profile;
}

}  // namespace

MemoryProfile memory_on(const Job& job, const Timeline& timeline, int rank) {
  return profile_on(job, timeline, rank, unread_inputs(*job.graph));
}

std::vector<MemoryUse> memory_of_each(const Job& job, const Timeline& timeline, Bytes capacity) {
  const std::vector<bool> unread = unread_inputs(*job.graph);
  std::vector<MemoryUse> ranks;
  for (int rank = 0; rank < std::ssize(job.fleet->ranks()); ++rank)
    ranks.emplace_back(profile_on(job, timeline, rank, unread).use).capacity = capacity;
  return ranks;
}

MemoryUse fullest(const std::vector<MemoryUse>& ranks) { return std::ranges::max(ranks, {}, &MemoryUse::peak); }

}  // namespace streamsim
