#include "core/range.h"

#include <fmt/core.h>

#include <cmath>

namespace streamsim {

Range Range::around(double value, double mean_error) {
  const double factor = std::exp(1.6 * mean_error);
  return {value / factor, value * factor};
}

// The half-width keeps one digit, or two where its first is 1 or 2.
double Range::rounded(double value) const {
  const double half_width = (high - low) / 2;
  if (half_width <= 0) return value;
  const double step = std::pow(10, std::floor(std::log10(half_width / 3)));
  return std::round(value / step) * step;
}

std::string speedup_text(double speedup, const Range& range) {
  if (range.high - range.low < 0.001) return fmt::format("{:.3f}x", speedup);
  const int digits = range.high - range.low < 0.02 ? 3 : range.high - range.low < 0.6 ? 2 : 1;
  return fmt::format("{1:.{0}f}x ({2:.{0}f} to {3:.{0}f})", digits, speedup, range.low, range.high);
}

}  // namespace streamsim
