#include "study/executor/world.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "core/error.h"

namespace streamsim {
namespace {

constexpr char working = 'w';
constexpr char finished = 'd';
constexpr char failed = 'f';

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started yet
long launched_ranks() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (!size) size = std::getenv("PMI_SIZE");
  if (!size && std::getenv("PMIX_RANK") != nullptr) size = std::getenv("SLURM_STEP_NUM_TASKS");
  return size ? std::strtol(size, nullptr, 10) : 1;
}

std::unique_ptr<Transport> open_transport() {
  Words causes;
  // In a build folder, and once installed.
  for (const char* path : {"$ORIGIN/streamsim_mpi.so", "$ORIGIN/../lib/streamsim/streamsim_mpi.so"}) {
    void* module = dlopen(path, RTLD_NOW | RTLD_GLOBAL);  // MPI's own plugins need its symbols
    if (void* open = module ? dlsym(module, "streamsim_open_transport") : nullptr)
      return std::unique_ptr<Transport>(reinterpret_cast<decltype(&streamsim_open_transport)>(open)());
    causes.emplace_back(dlerror());
  }
  throw InputError(fmt::format(
      "several ranks need streamsim_mpi.so; install the package streamsim-mpi, or Open MPI and build again ({})",
      join(causes, "; ")));
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

World& World::instance() {
  static World world;
  return world;
}

void World::join() {
  const long launched = launched_ranks();
  if (launched <= 1) return;
  transport_ = open_transport();
  if (size() != launched)
    throw InputError(
        fmt::format("the launcher started {} ranks, but MPI sees {}; use the mpirun of the MPI that "
                    "streamsim was built with",
                    launched, size()));
}

Words World::gather(char tag, const std::string& message) {
  Words messages = transport_ ? transport_->all_gather(tag + message) : Words{tag + message};
  const auto tag_of = [](const std::string& each) { return each.front(); };
  if (const auto first = std::ranges::find(messages, failed, tag_of); first != messages.end())
    failure_ =
        first->substr(1) + (first == messages.begin() ? "" : fmt::format("\n(on rank {})", first - messages.begin()));
  else if (std::ranges::count(messages, tag, tag_of) != size())
    failure_ = InputError("the ranks were given different work").what();
  for (std::string& each : messages) each.erase(0, 1);
  return messages;
}

Words World::all_gather(const std::string& message) {
  Words messages = failure_ ? Words{} : gather(working, message);
  if (failure_) throw std::runtime_error(*failure_);
  return messages;
}

void World::require_same(const std::string& text, const std::string& cause) {
  if (std::ranges::count(all_gather(text), text) != size()) throw InputError(cause);
}

std::optional<std::string> World::finish(const std::optional<std::string>& failure) {
  if (!transport_) return failure;
  if (!failure_) gather(failure ? failed : finished, failure.value_or(""));
  return failure_;
}

}  // namespace streamsim
