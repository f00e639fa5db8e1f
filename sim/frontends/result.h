#pragma once

// What simulating one step gives, whatever its source. What only one source has is in its Summary.

#include <memory>
#include <optional>
#include <vector>

#include "core/range.h"
#include "core/text.h"
#include "engine/analysis/breakdown.h"
#include "engine/analysis/critical_path.h"
#include "engine/analysis/memory.h"
#include "schedule/search/search.h"

namespace streamsim {

class Summary;

struct RunOptions {
  int jobs = 1;
  bool fold = true;                 // equal ranks, and micro-batches that repeat
  bool whole_timeline = false;      // for an output that shows every operator: only ranks are folded
  bool finds_largest_batch = true;  // which may take a few more builds of the step
};

// What a step and a serving run both have.
struct Resources {
  MemoryUse memory;  // of the fullest rank
  std::optional<double> price_per_hour;
  Words warnings;
};

struct Result : Resources {
  Outcome outcome;
  std::vector<Candidate> candidates;  // as they were tried
  std::vector<Rewrite> allowed_rewrites;
  Fusion fusion = Fusion::none;
  Time serial_makespan;
  Time lower_bound;

  Breakdown breakdown;  // these three are of timeline.last_rank
  Totals totals;
  SyncCounts syncs;
  std::vector<MemoryUse> memories;  // by simulated rank
  std::vector<PathStep> critical_path;

  Range range;  // of the makespan, in seconds

  std::shared_ptr<const Summary> summary;

  Time makespan() const { return outcome.timeline.makespan; }
  double gap() const { return share(makespan() - lower_bound, lower_bound); }
  Rank last_rank() const { return outcome.last_rank(); }
  const RankProgram& last_program() const;
};

// Analyses the chosen timeline. The frontend then adds its summary.
Result result_of(const Setup& setup, Choice choice, const RunOptions& options);

// The same for a frontend whose graph the common search schedules.
Result search_result(const Setup& setup, const SearchSpace& space, const RunOptions& options);

constexpr double largest_slowdown_tried = 10;

struct Comparison {
  Result single;
  Result multi;  // holds the candidates

  // How many times slower compute would have to run beside communication for the gain to vanish. Empty where there is
  // no gain, or no such slowdown.
  std::optional<double> break_even_slowdown;

  Range speedup_range;

  double speedup() const { return multi.makespan() == Time{} ? 1 : share(single.makespan(), multi.makespan()); }
};

}  // namespace streamsim
