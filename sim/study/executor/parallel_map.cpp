#include "study/executor/parallel_map.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "core/parallel.h"
#include "study/executor/world.h"

namespace streamsim {

// A finished task on its way to the other ranks.
struct TaskMessage {
  std::size_t index = 0;
  std::optional<std::string> result;  // none where the task threw

  friend auto fields_of(TaskMessage& message) { return std::tie(message.index, message.result); }
};

namespace {

// Keeps a flag true for a scope.
class ScopedFlag {
 public:
  explicit ScopedFlag(std::atomic<bool>& flag) : flag_(flag) { flag_ = true; }
  ScopedFlag(const ScopedFlag&) = delete;
  ScopedFlag& operator=(const ScopedFlag&) = delete;
  ~ScopedFlag() { flag_ = false; }

 private:
  std::atomic<bool>& flag_;
};

// The tasks are dealt in rounds, each from a scattered rank, so that no rank gets all of one costly value of an axis.
std::vector<std::size_t> share_of(std::size_t count, const World& world) {
  const auto ranks = static_cast<std::size_t>(world.size());
  std::vector<std::size_t> share;
  for (std::size_t round = 0; round * ranks < count; ++round) {
    const std::size_t index = round * ranks + (world.rank() + (round * 0x9e3779b97f4a7c15 >> 40)) % ranks;
    if (index < count) share.push_back(index);
  }
  return share;
}

TaskMessage run_task(const MapTasks& tasks, std::size_t index) {
  try {
    tasks.compute(index);
    return {index, tasks.save(index)};
  } catch (const std::exception&) {
    return {index};
  }
}

// Threads work through this rank's share, while the main one exchanges what is finished with the other ranks.
void run_on_ranks(World& world, const MapTasks& tasks, int jobs) {
  constexpr std::chrono::milliseconds between_exchanges{100};
  world.require_same(std::to_string(tasks.count), "the ranks were given different work");

  const std::vector<std::size_t> share = share_of(tasks.count, world);
  std::mutex mutex;
  std::vector<TaskMessage> outbox;
  std::atomic<bool> is_wanted = true;
  const std::future<void> workers = std::async(std::launch::async, [&] {
    parallel_for(share.size(), jobs, [&](std::size_t i) {
      if (!is_wanted) return;
      TaskMessage message = run_task(tasks, share[i]);
      const std::scoped_lock lock(mutex);
      outbox.push_back(std::move(message));
    });
  });
  const ScopedFlag until_we_leave(is_wanted);
  const auto take_outbox = [&] {
    workers.wait_for(between_exchanges);
    const std::scoped_lock lock(mutex);
    return std::exchange(outbox, {});
  };

  std::vector<std::size_t> failures;
  for (std::size_t received = 0; received < tasks.count;) {
    for (const std::string& bytes : world.all_gather(serialise(take_outbox()))) {
      for (const auto& [index, result] : deserialise<std::vector<TaskMessage>>(bytes)) {
        ++received;
        if (result)
          tasks.load(index, *result);
        else
          failures.push_back(index);
        if (result && world.is_root()) tasks.on_done(index);
      }
    }
  }
  // An exception cannot be sent, so each rank runs the task again to throw it.
  std::ranges::sort(failures);
  for (const std::size_t index : failures) {
    tasks.compute(index);
    if (world.is_root()) tasks.on_done(index);
  }
}

}  // namespace

void run_tasks(const MapTasks& tasks, int jobs) {
  static std::atomic<bool> ranks_are_busy = false;
  World& world = World::instance();
  if (world.size() == 1 || ranks_are_busy) return parallel_for(tasks.count, jobs, tasks.compute, tasks.on_done);
  const ScopedFlag until_we_leave(ranks_are_busy);
  run_on_ranks(world, tasks, jobs);
}

}  // namespace streamsim
