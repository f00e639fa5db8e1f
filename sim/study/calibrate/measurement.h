#pragma once

#include <optional>
#include <string>

#include "core/error.h"
#include "graph/graph.h"

namespace streamsim {

// One timed kernel or collective.
struct Measurement {
  // For a kernel timed while a second stream all-reduces, or on one rank copies, this many bytes.
  struct Beside {
    Bytes bytes;
    Time alone;
  };

  OpKind kind = OpKind::custom;
  Sizes sizes;
  int ranks = 1;
  int nodes = 0;  // over which the ranks are spread evenly; 0 where they fill the device's own nodes
  std::optional<Bandwidth> network;
  std::optional<Beside> beside;
  Time time;
  std::string device;  // as its table names it, if it does
  std::string stack;   // whose kernel it is; empty for those of the device's own calibration
  std::string shape;   // the same for rows that differ only in format or routing, which are held apart together
  Location where;
};

}  // namespace streamsim
