// The rewritings of a graph that the search tries.
#pragma once

#include <cstdint>
#include <vector>

#include "cost/timing_model.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

struct Variant {
  Rewrites rewrites;
  bool tries_fewer_sms = true;
};

// Splits of the batch, chunks and fused collectives, after the graph as it is written. Some may not apply to it. A
// trial of these is cheap, so the budget does not limit them.
std::vector<Variant> inference_variants(const ScheduleSpec& schedule, const std::vector<Rewrite>& allowed,
                                        std::int64_t trials = 0);

// Smaller numbers of SMs to give to communication: it slows down, and takes less from the compute beside it.
std::vector<int> comm_sms_to_try(const TimingModel& timing, Effort effort);

}  // namespace streamsim
