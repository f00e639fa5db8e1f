#pragma once

#include <cstddef>
#include <functional>

namespace streamsim {

// Calls body(0) to body(count - 1) on up to `jobs` threads, and `on_done` after each, one call at a time. Once either
// throws, no more start. Rethrows the failure of the lowest index, so that neither results nor errors depend on the
// thread count.
void parallel_for(std::size_t count, int jobs, const std::function<void(std::size_t)>& body,
                  const std::function<void(std::size_t)>& on_done = {});

}  // namespace streamsim
