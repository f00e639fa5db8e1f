#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/text.h"
#include "study/executor/mpi/transport.h"

namespace streamsim {

// The processes that share one study: this one alone, until it joins those that a launcher started with it.
// Only the main thread may talk to the others.
class World {
 public:
  static World& instance();  // MPI allows one in a process

  void join();  // does nothing unless a launcher started several ranks
  void leave() { transport_.reset(); }

  int rank() const { return transport_ ? transport_->rank() : 0; }
  int size() const { return transport_ ? transport_->size() : 1; }
  bool is_root() const { return rank() == 0; }

  // The message of each rank. Throws where a rank has called finish() instead, so that none waits for ever.
  Words all_gather(const std::string& message);

  // Throws InputError, with this cause, unless every rank gives the same text.
  void require_same(const std::string& text, const std::string& cause);

  // Every rank calls this last, with the text of its failure if it had one. Returns that of the whole job.
  std::optional<std::string> finish(const std::optional<std::string>& failure);

 private:
  Words gather(char tag, const std::string& message);

  std::unique_ptr<Transport> transport_;
  std::optional<std::string> failure_;  // that all ranks know of
};

}  // namespace streamsim
