#pragma once

// Reads a scenario's `cluster`, `timing` and `schedule`. It takes two steps, as the work may set the cluster's size.

#include <optional>

#include "config/fields.h"
#include "schedule/setup.h"

namespace streamsim {

class SetupReader {
 public:
  // Reads the timing, which may define kinds of operator. A scenario with no cluster is refused.
  SetupReader(const Fields& scenario, Setup& setup);

  std::optional<int> devices() const { return devices_; }  // where the scenario states them
  int devices_for_stragglers() const;

  // The interconnect must join `joined` of the devices.
  void finish(int devices, int joined);
  void finish(int devices) { finish(devices, devices); }

 private:
  const Fields& scenario_;
  Setup& setup_;
  const Node& cluster_;
  std::optional<int> devices_;
  Node device_;
};

// The device's own `timing`, and then the scenario's.
void read_timings(const Node& device, const Fields& scenario, TimingSpec& timing);

}  // namespace streamsim
