#include "serving/output_log.h"

#include <algorithm>
#include <cmath>

namespace streamsim {
namespace {

// Calls `visit` with each bin that the stretch touches, and the length that they have in common. All is counted in
// bins.
void for_each_bin(double start, double end, auto visit) {
  for (auto bin = static_cast<std::size_t>(start); static_cast<double>(bin) < end; ++bin)
    visit(bin, std::min(end, static_cast<double>(bin + 1)) - std::max(start, static_cast<double>(bin)));
}

}  // namespace

void GapHistogram::add(Time gap, std::int64_t count) {
  constexpr double bins_in_a_factor_of_e = 200;
  Bin& bin = bins_[static_cast<int>(bins_in_a_factor_of_e * std::log1p(gap.real()))];
  bin.count += static_cast<double>(count);
  bin.seconds += static_cast<double>(count) * seconds(gap);
}

Percentiles GapHistogram::percentiles() const {
  Bin all;
  for (const auto& [place, bin] : bins_) all = {all.count + bin.count, all.seconds + bin.seconds};
  const auto at = [&](double share) {
    double below = 0;
    for (const auto& [place, bin] : bins_)
      if ((below += bin.count) >= share * all.count) return from_seconds(bin.seconds / bin.count);
    return Time{};
  };
  return {from_seconds(all.seconds / std::max(1.0, all.count)), at(0.5), at(0.9), at(0.99)};
}

void TokensOverTime::add(Time start, Time end, std::int64_t tokens) {
  for (; seconds(end) >= width_s_ * static_cast<double>(bins_.size()); width_s_ *= 2)
    for (std::size_t bin = 0; bin < bins_.size(); ++bin)
      bins_.at(bin) = 2 * bin < bins_.size() ? bins_.at(2 * bin) + bins_.at(2 * bin + 1) : 0;
  const double first = seconds(start) / width_s_;
  const double last = seconds(end) / width_s_;
  for_each_bin(first, last, [&](std::size_t bin, double length) {
    bins_.at(bin) += static_cast<double>(tokens) * length / (last - first);
  });
}

double TokensOverTime::between(double start_s, double end_s) const {
  double sum = 0;
  for_each_bin(start_s / width_s_, end_s / width_s_,
               [&](std::size_t bin, double length) { sum += bins_.at(bin) * length; });
  return sum;
}

}  // namespace streamsim
