#pragma once

// Which point of a sweep is best, and by what.

#include <optional>
#include <string>

#include "report/studies/sweep_settings.h"
#include "study/sweep/sweep.h"

namespace streamsim {

// More devices nearly always give more throughput, so points go by price, or else by throughput for each device, or by
// time where they have no tokens. Servers under one load differ little in those, so near ties go to the lower latency.
class SweepRanking {
 public:
  explicit SweepRanking(const Sweep& sweep);

  std::size_t column() const { return column_; }
  std::string title() const;
  std::optional<double> figure_of(const SweepPoint& point) const;

  // Of those that are ok. One that rejects requests has had less to do, and wins only if all do.
  bool is_best(const SweepPoint& point) const { return &point == best_; }
  const SweepPoint* best() const { return best_; }

  std::string status_of(const SweepPoint& point) const;  // also "best", or "rejects 12"
  Page::Tone tone_of(const SweepPoint& point) const;
  std::string answer(const SweepSettings& settings) const;

 private:
  const Sweep& sweep_;
  std::size_t column_;
  bool is_for_each_device_ = false;
  bool wins_a_tie_ = false;
  const SweepPoint* best_ = nullptr;
};

}  // namespace streamsim
