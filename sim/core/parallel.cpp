#include "core/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace streamsim {

void parallel_for(std::size_t count, int jobs, const std::function<void(std::size_t)>& body,
                  const std::function<void(std::size_t)>& on_done) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  bool on_done_threw = false;
  const auto work = [&] {
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        body(index);
        if (!on_done) continue;
        const std::scoped_lock lock(mutex);
        if (std::exchange(on_done_threw, true)) return;
        on_done(index);
        on_done_threw = false;
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;  // every lower index has been taken already
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min<std::size_t>(count, jobs); ++i) helpers.emplace_back(work);
    work();
  }
  for (const std::exception_ptr& failure : failures)
    if (failure) std::rethrow_exception(failure);
}

}  // namespace streamsim
