#include "report/studies/sweep_ranking.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/format.h"
#include "report/studies/sweep.h"

namespace streamsim {
namespace {

bool rejects(const SweepPoint& point) { return point.figure("rejected") > 0; }

// A server has two, and a given factor on either counts the same.
double slowness_of(const SweepPoint& point) {
  constexpr double instant = 1e-12;
  if (const std::optional<double> first = point.figure("ttft_p99_s"))
    return *first * std::max(instant, point.figure("tpot_p99_s").value_or(0));
  return point.figure("makespan_s").value_or(0);
}

}  // namespace

SweepRanking::SweepRanking(const Sweep& sweep) : sweep_(sweep), column_(sweep_column("makespan_s")) {
  bool is_priced = true;
  std::set<std::optional<double>> devices;
  for (const SweepPoint& point : sweep.points) {
    if (point.figure("tokens_per_s")) column_ = sweep_column("tokens_per_s");
    if (point.status != PointStatus::ok) continue;
    is_priced &= point.figure("price_per_million_tokens") > 0;
    devices.insert(point.figure("devices"));
  }
  if (!devices.empty() && is_priced) column_ = sweep_column("price_per_million_tokens");
  is_for_each_device_ = column_ == sweep_column("tokens_per_s") && devices.size() > 1;

  const double sign = column_ == sweep_column("tokens_per_s") ? -1 : 1;
  const auto rank = [&](const SweepPoint& point) { return std::pair(rejects(point), sign * *figure_of(point)); };
  for (const SweepPoint& point : sweep.points)
    if (point.status == PointStatus::ok && figure_of(point) && (!best_ || rank(point) < rank(*best_))) best_ = &point;
  if (best_ == nullptr) return;

  constexpr double tie = 0.01;
  const SweepPoint& leader = *best_;
  for (const SweepPoint& point : sweep.points)
    if (point.status == PointStatus::ok && figure_of(point) && rejects(point) == rejects(leader) &&
        std::abs(*figure_of(point) - *figure_of(leader)) <= tie * *figure_of(leader) &&
        slowness_of(point) < slowness_of(*best_))
      best_ = &point;
  wins_a_tie_ = best_ != &leader;
}

std::string SweepRanking::title() const {
  return fmt::format("{}{}", sweep_columns()[column_].title, is_for_each_device_ ? " for each device" : "");
}

std::optional<double> SweepRanking::figure_of(const SweepPoint& point) const {
  const std::optional<double> figure = point.figures[column_];
  return figure && is_for_each_device_ ? *figure / std::max(1.0, point.figure("devices").value_or(1)) : figure;
}

std::string SweepRanking::status_of(const SweepPoint& point) const {
  Words parts;
  if (is_best(point)) parts.emplace_back("best");
  if (point.status == PointStatus::ok && rejects(point))
    parts.push_back("rejects " + rounded(*point.figure("rejected")));
  return parts.empty() ? std::string(name_of(point.status)) : join(parts);
}

Page::Tone SweepRanking::tone_of(const SweepPoint& point) const {
  if (is_best(point)) return Page::Tone::best;
  return point.status == PointStatus::ok && !rejects(point) ? Page::Tone::plain : Page::Tone::failed;
}

std::string SweepRanking::answer(const SweepSettings& settings) const {
  if (best_ == nullptr) return "No point both fits and keeps up with its load.";
  const std::string figure = figure_text(column_, figure_of(*best_));
  std::string merit = "shortest time is " + figure;
  if (column_ == sweep_column("tokens_per_s"))
    merit = fmt::format("highest throughput is {} tokens/s{}", figure, is_for_each_device_ ? " for each device" : "");
  if (column_ == sweep_column("price_per_million_tokens"))
    merit = fmt::format("lowest price is {} for a million output tokens", figure);
  if (wins_a_tie_) merit += " (figures within 1% tie, and the lowest latency wins)";
  const std::int64_t rejecting = std::ranges::count_if(
      sweep_.points, [](const SweepPoint& point) { return point.status == PointStatus::ok && rejects(point); });
  const std::int64_t feasible = sweep_.count(PointStatus::ok);
  if (rejects(*best_))
    return fmt::format("No point serves every request. Of those that serve some, the {}, with {}.", merit,
                       settings.label(best_->index));
  return fmt::format("{} of {} are feasible, and the {}, with {}.{}", with_commas(feasible - rejecting),
                     counted(std::ssize(sweep_.points), "point"), merit, settings.label(best_->index),
                     rejecting > 0 ? fmt::format(" Requests are rejected at {} more.", with_commas(rejecting)) : "");
}

}  // namespace streamsim
