#pragma once

// Turns a Chakra trace into a workload: a call of one operator for each task, with its stream, in the order of issue.

#include <cstdint>
#include <map>
#include <memory>

#include "cost/timing_model.h"
#include "frontends/chakra/chakra_trace.h"
#include "graph/workload.h"

namespace streamsim {

struct ChakraSpec {
  std::shared_ptr<const ChakraTrace> trace;
  bool prices_transfers = true;
};

// How many tasks took their times from where.
struct ChakraCounts {
  std::int64_t recorded_kernels = 0;
  std::int64_t priced_kernels = 0;
  std::int64_t recorded_transfers = 0;
  std::int64_t priced_transfers = 0;
  std::int64_t scaled_transfers = 0;  // of the priced, those with a comm_scale
  // By block: the errors of the collectives that were priced with ranks that have no file, and so are given a time.
  std::map<std::size_t, double> errors;
  Words warnings;  // of the cost table, where it is replaced to hold those
};

// The order of issue depends on the streams: one that suits several leaves ranks waiting for each other on one.
enum class ChakraStreams : std::uint8_t { recorded, one };

Workload chakra_workload(const ChakraSpec& spec, ChakraStreams streams, const TimingModel& timing,
                         ChakraCounts& counts);

}  // namespace streamsim
