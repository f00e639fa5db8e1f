// When tokens came out, and the gaps between them. There are billions, so both are counted in bins.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "serving/serving_result.h"

namespace streamsim {

// Its bins are half a percent wide.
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

// Its bins double in width whenever the run outgrows them.
class TokensOverTime {
 public:
  void add(Time start, Time end, std::int64_t tokens);  // which are spread evenly over the steps that made them
  double between(double start_s, double end_s) const;

 private:
  std::array<double, 4096> bins_{};
  double width_s_ = 1e-6;
};

struct OutputLog {
  GapHistogram gaps;
  TokensOverTime tokens;
};

}  // namespace streamsim
