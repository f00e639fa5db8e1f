#include "api/streamsim.h"

#include <fmt/core.h>

#include <mutex>

#include "api/estimators.h"
#include "config/syntax/emit.h"
#include "report/json/json.h"
#include "report/studies/plan.h"
#include "report/studies/sweep.h"
#include "scenario/document.h"
#include "study/answer.h"
#include "study/compare/compare.h"

namespace streamsim {
namespace {

// Turns the errors of every layer into the one that is promised.
template <class Action>
auto reported(const Action& action) {
  try {
    return action();
  } catch (const DiagnosticError& error) {
    throw api::Error(full_text(error.diagnostic()));
  } catch (const UnsafeProgram& unsafe) {
    throw api::Error(InputError("the program is unsafe: " + join(unsafe.verdict.hazards, " ")).what());
  }
}

api::Percentiles exported(const Percentiles& times) {
  return {seconds(times.mean), seconds(times.p50), seconds(times.p90), seconds(times.p99)};
}

api::Result exported(const Scenario& scenario, const RunResult& found, Detail detail) {
  const Metrics metrics = metrics_of(scenario, found);
  const auto figure = [&](std::string_view key) { return metrics.number(key).value_or(0); };
  const Resources& resources = resources_of(found);
  api::Result result{.makespan_s = figure("makespan_s"),
                     .lower_bound_s = figure("lower_bound_s"),
                     .compute_s = figure("breakdown.compute_s"),
                     .comm_s = figure("breakdown.comm_s"),
                     .exposed_comm_s = figure("breakdown.exposed_comm_s"),
                     .peak_memory_bytes = resources.memory.peak().count,
                     .fits = resources.memory.fits(),
                     .warnings = resources.warnings,
                     .json = json_report(scenario, found, detail)};
  if (const std::optional<double> tokens = metrics.number("tokens_per_s")) result.tokens_per_s = *tokens;
  if (const ServingResult* served = serving_of(found))
    result.serving = {.ttft = exported(served->ttft),
                      .tpot = exported(served->tpot),
                      .output_tokens_per_s = served->output_tokens_per_s,
                      .completed = served->completed,
                      .rejected = served->rejected,
                      .overloaded = served->overloaded};
  return result;
}

api::Comparison exported(const Scenario& scenario, const Comparison& found, Detail detail) {
  return {exported(scenario, found.single, detail), exported(scenario, found.multi, detail), found.speedup(),
          json_report(scenario, found, detail)};
}

Detail detail_of(const api::Options& options) {
  return options.list_operators ? Detail::every_operator : Detail::summary;
}

// Gives `study` the document with the options' estimators in it.
template <class Estimators, class Study>
auto studied(const Document& document, const std::shared_ptr<Estimators>& estimators, const api::Options& options,
             const Study& study) {
  constexpr int most_jobs = 1024;
  const auto registry = std::make_shared<Registry>(estimators ? estimators->registry : Registry{});
  if (options.is_cancelled)
    registry->checkpoint = [&] {
      if (options.is_cancelled()) throw api::Cancelled("the run was cancelled");
    };
  return reported([&] {
    if (options.jobs < 1 || options.jobs > most_jobs)
      throw InputError(fmt::format("jobs must be from 1 to {}, not {}", most_jobs, options.jobs));
    return study(document.with_registry(registry), options);
  });
}

// `study` is answer or compare.
template <auto study>
auto simulated(const Document& document, const api::Options& options) {
  const Scenario scenario = document.scenario();
  if (options.list_operators && is_serving(scenario))
    throw InputError("list_operators is for one step, and cannot go with 'phase: serve'");
  try {
    return exported(scenario, study(scenario, {.jobs = options.jobs, .whole_timeline = options.list_operators}),
                    detail_of(options));
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

// A study keeps only the description of each result, so the typed ones are kept here, by that text.
class KeptResults {
 public:
  Describe keeping(Describe describe, Detail detail) {
    return [this, describe = std::move(describe), detail](const Scenario& scenario, const RunResult& found) {
      std::string description = describe(scenario, found);
      api::Result result = exported(scenario, found, detail);
      const std::scoped_lock lock(mutex_);
      results_.emplace(description, std::move(result));
      return description;
    };
  }

  api::Point point(const Combination& settings, const std::string& description) const {
    api::Point point;
    for (const Setting& setting : settings) point.settings[setting.key] = to_json(setting.value);
    if (const auto found = results_.find(description); found != results_.end()) point.result = found->second;
    return point;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, api::Result> results_;
};

api::Sweep swept(const Document& document, const api::Options& options) {
  KeptResults kept;
  SweepOptions asked{.jobs = options.jobs, .whole_timeline = options.list_operators};
  asked.describe = kept.keeping(describe_point(detail_of(options)), detail_of(options));
  asked.monitor.on_progress = options.on_progress;
  const Sweep found = run_sweep(document, asked);
  if (found.count(PointStatus::error) == std::ssize(found.points)) throw InputError(found.points.front().error.value());
  api::Sweep sweep{.json = sweep_json(found)};
  for (const SweepPoint& point : found.points) {
    sweep.points.push_back(kept.point(combination(found.axes, point.index), point.description));
    if (point.error) sweep.points.back().error = full_text(*point.error);
  }
  return sweep;
}

api::Plan planned(const Document& document, const api::Options& options) {
  if (options.list_operators) throw InputError("list_operators cannot go with a plan");
  if (document.find("sweep"))
    document.blame({"sweep", "plan() answers one question; give each point's settings to with()"});
  KeptResults kept;
  PlanOptions asked{.jobs = options.jobs};
  asked.describe = kept.keeping(describe_option, Detail::summary);
  asked.monitor.on_progress = options.on_progress;
  const Plan found = make_plan(document, asked);
  api::Plan plan{.warnings = found.warnings, .json = json_report(found)};
  for (const Option& option : found.ranked) plan.ranked.push_back(kept.point(option.settings, option.description));
  if (!found.ranked.empty()) plan.winner = found.document.with_values(found.ranked.front().settings).to_yaml();
  return plan;
}

}  // namespace

namespace api {

std::string version() { return STREAMSIM_VERSION; }

struct Scenario::State {
  Document document;
};

Scenario::Scenario(State state) : state_(std::make_shared<const State>(std::move(state))) {}

Scenario Scenario::from_file(const std::string& path, const std::vector<std::string>& settings) {
  return Scenario(State{reported([&] { return Document({.path = path, .settings = settings}); })});
}

Scenario Scenario::from_text(const std::string& yaml_or_json, const std::vector<std::string>& settings) {
  return Scenario(State{reported([&] { return Document::from_text(yaml_or_json, settings); })});
}

Scenario Scenario::with(const std::vector<std::string>& settings) const {
  return Scenario(State{reported([&] { return state_->document.with(settings); })});
}

Result Scenario::run(const Options& options) const {
  return studied(state_->document, options.estimators.state_, options, simulated<answer>);
}

Comparison Scenario::compare(const Options& options) const {
  return studied(state_->document, options.estimators.state_, options, simulated<streamsim::compare>);
}

Sweep Scenario::sweep(const Options& options) const {
  return studied(state_->document, options.estimators.state_, options, swept);
}

Plan Scenario::plan(const Options& options) const {
  return studied(state_->document, options.estimators.state_, options, planned);
}

}  // namespace api
}  // namespace streamsim
