#include "study/sweep/sweep.h"

#include <algorithm>
#include <set>

#include "study/executor/parallel_map.h"
#include "study/executor/world.h"

namespace streamsim {

static auto fields_of(SweepPoint& point) {
  auto& [index, status, figures, warnings, error, description] = point;
  return std::tie(index, status, figures, warnings, error, description);
}

namespace {

SweepPoint run_point(const Document& base, const Axes& axes, std::size_t index, const RunOptions& options,
                     const Describe& describe) {
  try {
    const Document document = base.with_values(combination(axes, index));
    const Scenario scenario = document.scenario();
    const RunResult result = answer_or_blame(document, scenario, options);
    SweepPoint point{.index = index, .status = status_of(result), .warnings = resources_of(result).warnings};
    Metrics metrics = metrics_of(scenario, result);
    metrics.add({"devices", scenario.cluster.devices});
    std::ranges::transform(sweep_columns(), point.figures.begin(),
                           [&](const SweepColumn& column) { return column.in(metrics); });
    point.drop_unserved_figures();
    if (describe) point.description = describe(scenario, result);
    return point;
  } catch (const InputError& error) {
    return {.index = index, .error = error.diagnostic()};
  } catch (const std::logic_error& error) {
    return {.index = index, .error = Diagnostic{.severity = Severity::internal_error, .cause = error.what()}};
  }
}

std::vector<SweepPoint> saved_on_root(const std::vector<SweepPoint>& saved) {
  World& world = World::instance();
  return world.size() == 1 ? saved : deserialise<std::vector<SweepPoint>>(world.all_gather(serialise(saved)).front());
}

}  // namespace

void SweepPoint::drop_unserved_figures() {
  if (!figure("rejected")) return;
  const bool served = figure("tokens_per_s") > 0;
  for (std::size_t column = 0; column < figures.size(); ++column)
    if (sweep_columns()[column].unit == SweepColumn::Unit::seconds && (!served || figures[column] == 0))
      figures[column].reset();
  if (!served) figures[sweep_column("tokens_per_s")].reset();
}

std::int64_t Sweep::count(PointStatus status) const { return std::ranges::count(points, status, &SweepPoint::status); }

Words Sweep::warnings() const {
  Words distinct;
  std::set<std::string_view> seen;
  for (const SweepPoint& point : points)
    for (const std::string& warning : point.warnings)
      if (seen.insert(warning).second) distinct.push_back(warning);
  return distinct;
}

Axes sweep_axes(const Document& document) {
  const Node* map = document.find("sweep");
  Axes axes = map ? read_axes(*map) : Axes{};
  if (axes.empty())
    document.blame({"sweep", "there is nothing to sweep; write 'sweep: {workload.batch: [1, 8, 64]}', with any keys"});
  return axes;
}

Sweep run_sweep(const Document& document, const SweepOptions& options) {
  Sweep sweep{sweep_axes(document)};
  sweep.points.resize(combination_count(sweep.axes));
  std::vector<bool> is_saved(sweep.points.size());
  for (const SweepPoint& point : saved_on_root(options.saved)) {
    sweep.points.at(point.index) = point;
    is_saved[point.index] = true;
  }
  std::vector<std::size_t> missing;
  for (std::size_t index = 0; index < is_saved.size(); ++index)
    if (!is_saved[index]) missing.push_back(index);

  const Document base = document.without("sweep");
  const int spare_threads = options.jobs / static_cast<int>(std::max<std::size_t>(1, missing.size()));
  const RunOptions each{.jobs = std::max(1, spare_threads),
                        .fold = options.fold,
                        .whole_timeline = options.whole_timeline,
                        .finds_largest_batch = options.describe != nullptr};  // no column has it
  const auto work = [&](std::size_t i) { return run_point(base, sweep.axes, missing[i], each, options.describe); };
  std::size_t done = 0;
  const auto on_done = [&](const SweepPoint& point) {
    if (options.on_point) options.on_point(point);
    options.monitor.update(++done, missing.size());
  };
  options.monitor.update(0, missing.size());
  for (SweepPoint& point : parallel_map<SweepPoint>(missing.size(), options.jobs, work, on_done))
    sweep.points[point.index] = std::move(point);
  return sweep;
}

}  // namespace streamsim
