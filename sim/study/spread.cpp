#include "study/spread.h"

#include <mutex>

#include "core/parallel.h"

namespace streamsim {

std::vector<std::string> spread(std::size_t count, int jobs, const std::function<std::string(std::size_t)>& work,
                                const OnDone& on_done) {
  std::vector<std::string> results(count);
  std::mutex mutex;
  parallel_for(count, jobs, [&](std::size_t index) {
    results[index] = work(index);
    const std::scoped_lock lock(mutex);
    if (on_done) on_done(index, results[index]);
  });
  return results;
}

}  // namespace streamsim
