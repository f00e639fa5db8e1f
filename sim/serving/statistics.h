#pragma once

// The statistics of a serving run, from its requests' records. serving_summary.h turns them into metrics.

#include <vector>

#include "frontends/model/spec/serving.h"
#include "serving/output_log.h"

namespace streamsim {

Percentiles percentiles_of(std::vector<Time> times);  // by nearest rank; zeros of none

// How many requests there are, from each time on.
using Levels = std::vector<std::pair<Time, std::int64_t>>;
Levels requests_in_flight(const std::vector<RequestRecord>& requests);
Levels requests_waiting(const std::vector<RequestRecord>& requests);  // for their first step in either pool

// All but the pools and the prices.
ServingResult summarise(std::vector<RequestRecord> requests, const OutputLog& output, const ServingSpec& spec);

}  // namespace streamsim
