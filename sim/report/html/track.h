// What the page's timeline shows of one side on one rank: the device's operators, the host's work, and the layers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "report/views.h"

namespace streamsim {

// An operator's run, or the host's time to issue a step of the program.
struct Slice {
  Time start;
  Time end;
  std::uint32_t row = 0;  // in row_names()
  Run run{};              // where there is no step
  const Step* step = nullptr;
  std::optional<std::size_t> cause;  // the slice whose end released it
  bool is_critical = false;
};

struct Stretch {
  Time start;
  Time end;
};

// One micro-batch's way through one layer. Recomputing a layer belongs to its backward pass.
struct LayerPass {
  int layer;
  int micro_batch;
  bool is_backward;
  Stretch time;
};

// Each is in the order of its starts.
struct Track {
  std::vector<Slice> slices;
  std::vector<Stretch> host_waits;  // of any stream, so the device may be busy on another
  std::vector<LayerPass> layers;
};

Words row_names(const Outcome& outcome);  // the host, and then the streams

// A `rank` indexes RankFolding::ranks().
std::size_t count_slices(const Outcome& outcome, int rank);
Track track_of(const Result& result, int rank, std::size_t most_slices);

}  // namespace streamsim
