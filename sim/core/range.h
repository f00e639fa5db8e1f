#pragma once

// An interval that is meant to hold four measurements in five. frontends/ranges.h says where its width comes from.

#include <string>

namespace streamsim {

struct Range {
  double low = 0;
  double high = 0;

  // Errors are taken as normal in the logarithm, where 80% lie within 1.6 times the mean absolute error.
  static Range around(double value, double mean_error);

  // To the last digit that a range of this width supports. One of no width keeps every digit.
  double rounded(double value) const;

  // The range of something that is inversely proportional to this, given the two at one point.
  Range inverse(double product) const { return {product / high, product / low}; }
};

std::string speedup_text(double speedup, const Range& range);  // "1.32x (1.23 to 1.42)"

}  // namespace streamsim
