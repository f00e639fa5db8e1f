#pragma once

// The rewritings of a graph that the search tries.

#include <cstdint>
#include <vector>

#include "engine/job.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

struct Variant {
  Rewrites rewrites;
  bool tries_transports = true;  // fewer SMs, and other backends
};

// Splits of the batch, chunks and fused collectives, after the graph as it is written. Some may not apply to it. A
// trial of these is cheap, so the budget does not limit them.
std::vector<Variant> inference_variants(const ScheduleSpec& schedule, const std::vector<Rewrite>& allowed,
                                        std::int64_t trials = 0);

// The other transports that this rewriting could overlap on. A faster transport alone is no gain from a second stream,
// so there are none for the graph as it is written.
std::vector<Backend> backends_to_try(const Job& job, const Rewrites& rewrites);

// Smaller numbers of SMs to give to communication: it slows down, and takes less from the compute beside it.
std::vector<int> comm_sms_to_try(const TimingModel& timing, Effort effort);

}  // namespace streamsim
