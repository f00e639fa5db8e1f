#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/text.h"
#include "study/executor/mpi/transport.h"

namespace streamsim {

// The processes that share one question: this one alone, until it joins those that a launcher started with it.
// Only the main thread may talk to the others.
class World {
 public:
  static World& instance();  // MPI allows one in a process

  void join();  // does nothing unless a launcher started several ranks
  void leave() { transport_.reset(); }

  int rank() const { return transport_ ? transport_->rank() : 0; }
  int size() const { return transport_ ? transport_->size() : 1; }
  bool leads() const { return rank() == 0; }

  // The message of each rank. Throws where a rank has come to settle() instead, so that none waits for ever.
  Words exchange(const std::string& message);

  // Every rank's last word: the report of its failure, if any. Returns that of the job.
  std::optional<std::string> settle(const std::optional<std::string>& failure);

 private:
  Words gather(char tag, const std::string& message);

  std::unique_ptr<Transport> transport_;
  std::optional<std::string> failure_;  // that all ranks know of
};

}  // namespace streamsim
