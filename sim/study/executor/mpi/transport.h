#pragma once

#include <string>
#include <vector>

namespace streamsim {

// All that is asked of MPI. It lives in a module of its own, so that a plain start loads none of MPI's libraries.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  virtual std::vector<std::string> all_gather(const std::string& message) = 0;
};

}  // namespace streamsim

// Initialises MPI, which ends when the transport is deleted.
extern "C" streamsim::Transport* streamsim_open_transport();
