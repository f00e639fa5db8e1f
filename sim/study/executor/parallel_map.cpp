#include "study/executor/parallel_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <sstream>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "study/executor/world.h"

namespace streamsim {
namespace {

using PointWork = std::function<std::string(std::size_t)>;

// Holds a flag up while it lives.
class Raised {
 public:
  explicit Raised(std::atomic<bool>& flag) : flag_(flag) { flag_ = true; }
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = false; }

 private:
  std::atomic<bool>& flag_;
};

Words on_threads(std::size_t count, int jobs, const PointWork& work, const OnDone& on_done) {
  Words results(count);
  std::mutex mutex;
  std::atomic<bool> is_wanted = true;
  parallel_for(count, jobs, [&](std::size_t index) {
    if (!is_wanted) return;
    results[index] = work(index);
    const std::scoped_lock lock(mutex);
    if (!on_done || !is_wanted) return;
    try {
      on_done(index, results[index]);
    } catch (...) {
      is_wanted = false;
      throw;
    }
  });
  return results;
}

// Each round of the deal starts at a scattered rank, so that no rank gets all of one costly value of an axis.
std::vector<std::size_t> share_of(std::size_t count, const World& world) {
  const auto ranks = static_cast<std::size_t>(world.size());
  std::vector<std::size_t> share;
  for (std::size_t round = 0; round * ranks < count; ++round) {
    const std::size_t index = round * ranks + (world.rank() + (round * 0x9e3779b97f4a7c15 >> 40)) % ranks;
    if (index < count) share.push_back(index);
  }
  return share;
}

// "INDEX SUCCEEDED LENGTH:RESULT"
std::string attempt(const PointWork& work, std::size_t index) {
  try {
    const std::string result = work(index);
    return fmt::format("{} 1 {}:{}", index, result.size(), result);
  } catch (const std::exception&) {
    return fmt::format("{} 0 0:", index);
  }
}

// Threads work through this rank's share, while the main one trades what is finished with the other ranks.
Words on_ranks(World& world, std::size_t count, int jobs, const PointWork& work, const OnDone& on_done) {
  constexpr std::chrono::milliseconds between_trades{100};
  const Words counts = world.exchange(std::to_string(count));
  if (std::ranges::count(counts, counts.front()) != world.size())
    throw InputError("the ranks were given different work");

  const std::vector<std::size_t> share = share_of(count, world);
  std::mutex mutex;
  std::string outbox;
  std::atomic<bool> is_wanted = true;
  const std::future<void> workers = std::async(std::launch::async, [&] {
    parallel_for(share.size(), jobs, [&](std::size_t i) {
      const std::string record = is_wanted ? attempt(work, share[i]) : "";
      const std::scoped_lock lock(mutex);
      outbox += record;
    });
  });
  const Raised until_we_leave(is_wanted);
  const auto take_outbox = [&] {
    workers.wait_for(between_trades);
    const std::scoped_lock lock(mutex);
    return std::exchange(outbox, {});
  };

  Words results(count);
  std::vector<std::size_t> failures;
  for (std::size_t received = 0; received < count;) {
    std::istringstream records(join(world.exchange(take_outbox()), ""));
    bool succeeded = false;
    for (std::size_t index = 0, length = 0; records >> index >> succeeded >> length; ++received) {
      results.at(index).resize(length);
      records.ignore().read(results[index].data(), std::ssize(results[index]));
      if (!succeeded) failures.push_back(index);
      if (succeeded && on_done && world.leads()) on_done(index, results[index]);
    }
  }
  // An exception cannot travel, so each rank meets it again for itself.
  std::ranges::sort(failures);
  for (const std::size_t index : failures) {
    results[index] = work(index);
    if (on_done && world.leads()) on_done(index, results[index]);
  }
  return results;
}

}  // namespace

Words spread(std::size_t count, int jobs, const PointWork& work, const OnDone& on_done) {
  static std::atomic<bool> ranks_are_busy = false;
  World& world = World::instance();
  if (world.size() == 1 || ranks_are_busy) return on_threads(count, jobs, work, on_done);
  const Raised until_we_leave(ranks_are_busy);
  return on_ranks(world, count, jobs, work, on_done);
}

}  // namespace streamsim
