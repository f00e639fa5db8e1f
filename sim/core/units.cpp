#include "core/units.h"

#include <fmt/core.h>

#include <cmath>
#include <initializer_list>

#include "core/error.h"

namespace streamsim {
namespace {

std::string in_largest_unit(double value, double step, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= step && unit + 1 != units.end(); ++unit) value /= step;
  return value < 1e4 ? fmt::format("{:.4g} {}", value, *unit) : fmt::format("{:.0f} {}", value, *unit);
}

}  // namespace

void throw_overflow() {
  throw ScenarioError("", "the scenario is too large to count: a time passes 106 days, or a size passes 8 EiB");
}

std::int64_t checked_round(double value) {
  if (std::isnan(value) || std::abs(value) >= 9.2e18) throw_overflow();
  // As std::llround, which is several times slower.
  const auto whole = static_cast<std::int64_t>(value);
  const double rest = value - static_cast<double>(whole);
  return whole + static_cast<int>(rest >= 0.5) - static_cast<int>(rest <= -0.5);
}

std::string to_text(Time time) {
  return time.count == 0 ? "0 s" : in_largest_unit(time.real() / 1e3, 1e3, {"ns", "us", "ms", "s"});
}

std::string to_text(Bytes bytes) { return in_largest_unit(bytes.real(), 1024, {"B", "KiB", "MiB", "GiB", "TiB"}); }

std::string to_text(Bandwidth bandwidth) {
  return in_largest_unit(bandwidth.per_second / 1e6, 1e3, {"MB/s", "GB/s", "TB/s"});
}

std::string to_text(OpRate rate) { return in_largest_unit(rate.per_second / 1e9, 1e3, {"GFLOP/s", "TFLOP/s"}); }

}  // namespace streamsim
