#pragma once

// Runs every combination of the values under a document's `sweep` key.
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/axes.h"
#include "core/text.h"
#include "study/study.h"
#include "study/sweep/columns.h"

namespace streamsim {

struct SweepPoint {
  std::size_t index = 0;  // of its combination of the axes
  PointStatus status = PointStatus::error;
  std::vector<std::optional<double>> figures = decltype(figures)(sweep_columns().size());
  Words warnings;
  std::optional<Diagnostic> error;  // why it could not run
  std::string description;          // from SweepOptions::describe

  std::optional<double> figure(std::string_view column) const { return figures.at(sweep_column(column)); }

  // A server's result has 0 for what it never did, which would read as the best time of all.
  void drop_unserved_figures();
};

struct Sweep {
  Axes axes;
  std::vector<SweepPoint> points;  // every one, in order

  std::int64_t count(PointStatus status) const;
  Words warnings() const;  // each once
};

struct SweepOptions {
  int jobs = 1;
  bool fold = true;
  bool whole_timeline = false;
  Describe describe;
  std::vector<SweepPoint> saved;                    // by an earlier run, and not run again; rank 0's list counts
  std::function<void(const SweepPoint&)> on_point;  // as each new one ends, one call at a time
  Monitor monitor;
};

// Both throw InputError where there is nothing to sweep. A point that cannot run throws nothing: it has an error.
Axes sweep_axes(const Document& document);
Sweep run_sweep(const Document& document, const SweepOptions& options = {});

}  // namespace streamsim
