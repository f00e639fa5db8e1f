#include "study/compare/compare_sweep.h"

#include <algorithm>

#include "core/parallel.h"
#include "study/sweep/sweep.h"

namespace streamsim {
namespace {

ComparedPoint compare_point(const Document& document, const RunOptions& options, const DescribeComparison& describe) {
  try {
    const Scenario scenario = document.scenario();
    const Comparison found = compare(scenario, options);
    return {.single = {.value = found.single.makespan(), .range = found.single.range},
            .multi = {.value = found.multi.makespan(), .range = found.multi.range},
            .speedup = found.speedup(),
            .range = found.speedup_range,
            .schedule = found.multi.outcome.name(),
            .fits = found.multi.memory.fits(),
            .warnings = found.multi.warnings,
            .description = describe ? describe(scenario, found) : ""};
  } catch (const UnsafeProgram& unsafe) {
    document.blame({"schedule.program", "the program is unsafe: " + unsafe.verdict.hazards.front()});
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

}  // namespace

ComparedSweep compare_sweep(const Document& document, const RunOptions& options, const DescribeComparison& describe,
                            const Monitor& monitor) {
  ComparedSweep sweep{sweep_axes(document)};
  sweep.points.resize(combination_count(sweep.axes));
  const Document base = document.without("sweep");
  const RunOptions each{
      .fold = options.fold, .whole_timeline = options.whole_timeline, .finds_largest_batch = describe != nullptr};
  const auto work = [&](std::size_t index) {
    try {
      sweep.points[index] = compare_point(base.with_values(combination(sweep.axes, index)), each, describe);
    } catch (const InputError& error) {
      sweep.points[index].error = error.diagnostic();
    }
  };
  std::size_t done = 0;
  monitor.update(0, sweep.points.size());
  parallel_for(sweep.points.size(), options.jobs, work,
               [&](std::size_t) { monitor.update(++done, sweep.points.size()); });
  if (std::ranges::all_of(sweep.points, [](const ComparedPoint& point) { return point.error.has_value(); }))
    throw InputError(*sweep.points.front().error);
  return sweep;
}

}  // namespace streamsim
