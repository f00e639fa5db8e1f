#include "study/fit_software/constants.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace streamsim::fitting {
namespace {

// The limits of a speed and of passes are those of the profile's reader, and a time ends far beyond any real host.
constexpr double slowest = 0.05;
constexpr double fastest = 2;
constexpr double fewest_passes = 0.1;
constexpr double most_passes = 10;
constexpr double longest_in_usual = 200;

double position_of(const Constant& constant, double value) {
  const double cost = constant.kind == Constant::speed ? constant.start / value
                                                       : (value + constant.usual) / (constant.start + constant.usual);
  return std::log(cost) / constant.width;
}

}  // namespace

double Constant::value_at(double x) const {
  const double cost = std::exp(width * std::clamp(x, lowest(), highest()));
  if (kind == speed) return start / cost;
  const double value = (start + usual) * cost - usual;
  return value < 1e-6 * usual ? 0 : value;
}

double Constant::lowest() const {
  return std::min(0.0, position_of(*this, std::array{0.0, fastest, fewest_passes}.at(kind)));
}

double Constant::highest() const {
  return std::max(0.0, position_of(*this, std::array{longest_in_usual * usual, slowest, most_passes}.at(kind)));
}

// Hosts differ by several times, and kernels and links by less.
std::vector<Constant> constants_of(const Software& software) {
  constexpr double speed_width = 0.4;
  std::vector<Constant> constants{
      {"host_time", Constant::time, Constant::all, seconds(software.host_time), 1, 1e-3},
      {"sequence_time", Constant::time, Constant::inference, seconds(software.sequence_time), 0.7, 10e-6},
      {"kernel_launch_time", Constant::time, Constant::all, seconds(software.kernel_launch_time), 0.5, 5e-6},
      {"attention_speed", Constant::speed, Constant::all, software.attention_speed, speed_width},
      {"collective_speed", Constant::speed, Constant::all, software.collective_speed, speed_width},
      {"pointwise_passes", Constant::passes, Constant::all, software.pointwise_passes, speed_width},
      {"frontend_time", Constant::time, Constant::serving, seconds(software.frontend_time), 0.5, 1e-3},
      {"request_time", Constant::time, Constant::serving, seconds(software.request_time), 0.8, 5e-3},
      {"routing_time", Constant::time, Constant::training, seconds(software.routing_time), 0.6, 0.5e-3},
      {"readback_time", Constant::time, Constant::training, seconds(software.readback_time), 0.6, 0.3e-3}};
  if (software.replica_speed)
    constants.push_back({"replica_speed", Constant::speed, Constant::training, *software.replica_speed, speed_width});
  if (software.dispatch_speed)
    constants.push_back({"dispatch_speed", Constant::speed, Constant::all, *software.dispatch_speed, speed_width});
  return constants;
}

std::string value_text(double value, bool is_time) {
  if (!is_time) return fmt::format("{:.3g}", value);
  if (value >= 0.9995) return fmt::format("{:.3g} s", value);
  return value >= 1e-4 ? fmt::format("{:.3g} ms", value * 1e3) : fmt::format("{:.3g} us", value * 1e6);
}

}  // namespace streamsim::fitting
