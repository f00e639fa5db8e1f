#pragma once

// The statistics of a serving run, from its requests' records. serving_summary.h turns them into metrics.

#include <vector>

#include <map>
#include "frontends/model/spec/serving.h"
#include "serving/serving_result.h"

namespace streamsim {

Percentiles percentiles_of(std::vector<Time> times);  // by nearest rank; zeros of none

// Counts the gaps between tokens, of which there are billions, in bins that are half a percent wide.
class GapHistogram {
 public:
  void add(Time gap, std::int64_t count);
  Percentiles percentiles() const;

 private:
  struct Bin {
    double count = 0;
    double seconds = 0;
  };
  std::map<int, Bin> bins_;
};

// How many requests are between their arrival and `until`, from each time on.
std::vector<std::pair<Time, std::int64_t>> requests_before(Time RequestRecord::* until,
                                                           const std::vector<RequestRecord>& requests);

// All but the pools, the gaps and the prices.
ServingResult summarise(std::vector<RequestRecord> requests, const ServingSpec& spec);

}  // namespace streamsim
