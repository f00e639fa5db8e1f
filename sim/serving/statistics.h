#pragma once

// The statistics of a serving run, from its requests' records. serving_summary.h turns them into metrics.

#include <vector>

#include "frontends/model/spec/serving.h"
#include "serving/serving_result.h"

namespace streamsim {

Percentiles percentiles_of(std::vector<Time> times);  // by nearest rank; zeros of none

// All but the pools and the price. `waits` holds each request's time in queues.
ServingResult summarise(std::vector<RequestRecord> requests, const std::vector<Time>& waits, const ServingSpec& spec);

}  // namespace streamsim
