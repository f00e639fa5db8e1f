#pragma once

// Shares a study's simulations among threads and, under an MPI launcher, among ranks. Results are serialised only
// when they pass between ranks.
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "study/executor/serialise.h"

namespace streamsim {

// A parallel_map without its result type. Each function acts on the result with that index.
struct MapTasks {
  std::size_t count = 0;
  std::function<void(std::size_t)> compute;
  std::function<std::string(std::size_t)> save;
  std::function<void(std::size_t, std::string_view)> load;
  std::function<void(std::size_t)> on_done;
};
void run_tasks(const MapTasks& tasks, int jobs);

// Gives work(0) to work(count - 1), in order. Every rank must make the same calls, and gets all the results.
// `on_done` is called on rank 0 as results come in, one call at a time, and stops the rest by throwing. The failure
// of the lowest index is rethrown. A call from inside `work` stays on its own rank.
template <class Value>
std::vector<Value> parallel_map(std::size_t count, int jobs, const std::function<Value(std::size_t)>& work,
                                const std::function<void(const Value&)>& on_done) {
  std::vector<Value> results(count);
  run_tasks({.count = count,
             .compute = [&](std::size_t i) { results[i] = work(i); },
             .save = [&](std::size_t i) { return serialise(results[i]); },
             .load = [&](std::size_t i, std::string_view bytes) { results.at(i) = deserialise<Value>(bytes); },
             .on_done = [&](std::size_t i) { on_done(results[i]); }},
            jobs);
  return results;
}

}  // namespace streamsim
