#include "engine/analysis/memory.h"

#include <algorithm>

#include "core/limits.h"

namespace streamsim {
namespace {

constexpr std::uint32_t unused = -1;

// Of a rank's tasks that use a buffer, the one that starts first and the one that ends last.
struct Lifetime {
  std::uint32_t first = unused;
  std::uint32_t last = unused;
};

using Changes = std::vector<std::pair<Time, Bytes>>;

// Tasks are nearly in order of time, where a stable sort is the quicker one.
void put_in_order(Changes& changes) {
  const auto earlier = [](const auto& a, const auto& b) { return a.first < b.first; };
  std::erase_if(changes, [](const auto& change) { return change.second == Bytes{}; });
  if (!std::ranges::is_sorted(changes, earlier)) std::ranges::stable_sort(changes, earlier);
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

  MemoryUse use_on(int rank) {
    MemoryUse memory = everywhere_;
    memory.rank = job_.folding->ranks()[rank].rank;
    find_lifetimes(rank);
    if (!buffers_.empty()) memory.workspace = job_.graph->workload().workspace;
    for (const BufferId buffer : buffers_) {
      const Allocation& allocation = allocations_[buffer];
      const Lifetime life = std::exchange(lifetimes_[buffer], {});
      if (allocation.storage != Storage::activation) {
        account_for(allocation.storage, memory) += allocation.bytes;
        continue;
      }
      claims_[life.first].second += allocation.bytes;
      if (!allocation.is_result) releases_[life.last].second += allocation.bytes;
    }
    put_in_order(claims_);
    put_in_order(releases_);
    // Each micro-batch has inputs of its own, and so do those that were left out.
    if (const MicroBatches& micro_batches = job_.graph->workload().micro_batches; micro_batches.left_out > 0)
      memory.activations +=
          memory.activations.scaled(static_cast<double>(micro_batches.left_out) / micro_batches.built);
    inputs_ = memory.activations;
    for_each_level([&](Time /*time*/, Bytes live) { memory.activations = std::max(memory.activations, live); });
    return memory;
  }

  MemoryProfile profile_on(int rank) {
    MemoryProfile profile{use_on(rank)};
    Changes& levels = profile.activations = {{Time{}, inputs_}};
    for_each_level([&](Time time, Bytes live) {
      if (levels.back().first != time) levels.emplace_back(time, live);
      levels.back().second = live;
    });
    return profile;
  }

 private:
  // Lists the rank's buffers, and gives each of its tasks an empty claim at its start and an empty release at its end.
  void find_lifetimes(int rank) {
    const std::vector<TaskId>& tasks = job_.folding->tasks_of(job_.folding->ranks()[rank].part);
    buffers_.clear();
    claims_.resize(tasks.size());
    releases_.resize(tasks.size());
    for (std::uint32_t index = 0; index < tasks.size(); ++index) {
      const TaskId task = tasks[index];
      const Span& span = timeline_.spans[job_.folding->instance(task, job_.participant_index(task, rank))];
      claims_[index] = {span.start, {}};
      releases_[index] = {span.end, {}};
      for (const BufferUse& use : job_.graph->uses(task)) {
        Lifetime& life = lifetimes_[use.buffer];
        if (life.first == unused) {
          buffers_.push_back(use.buffer);
          life = {index, index};
          continue;
        }
        if (span.start < claims_[life.first].first) life.first = index;
        if (span.end > releases_[life.last].first) life.last = index;
      }
    }
  }

  // What is live after each change. At one instant, releases come before claims.
  void for_each_level(const auto& visit) const {
    Bytes live = inputs_;
    auto release = releases_.begin();
    for (const auto& [time, bytes] : claims_) {
      for (; release != releases_.end() && release->first <= time; ++release)
        visit(release->first, live = live - release->second);
      visit(time, live += bytes);
    }
    for (; release != releases_.end(); ++release) visit(release->first, live = live - release->second);
  }

  const Job& job_;
  const Timeline& timeline_;
  const std::vector<Allocation>& allocations_;
  std::vector<Lifetime> lifetimes_;  // blank between ranks
  MemoryUse everywhere_;

  // Of the latest rank.
  std::vector<BufferId> buffers_;
  Changes claims_;
  Changes releases_;
  Bytes inputs_;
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
    ranks.emplace_back(profiler.use_on(rank)).capacity = capacity;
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
