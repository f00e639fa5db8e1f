#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

namespace streamsim {

using OnDone = std::function<void(std::size_t index, const std::string& result)>;

// Calls work(0) to work(count - 1) on `jobs` threads and, under an MPI launcher, over the ranks. Every rank must make
// the same calls, and gets all results in order. `on_done` is called on rank 0 as results come in, one call at a
// time. The failure of the lowest index is rethrown. A call from inside `work` stays on its own rank.
std::vector<std::string> spread(std::size_t count, int jobs, const std::function<std::string(std::size_t)>& work,
                                const OnDone& on_done = {});

}  // namespace streamsim
