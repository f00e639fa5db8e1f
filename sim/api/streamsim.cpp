#include "api/streamsim.h"

#include <fmt/core.h>

#include "api/estimators.h"
#include "report/json/json.h"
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

// `study` is answer or compare.
template <auto study, class Estimators>
auto studied(const Document& document, const std::shared_ptr<Estimators>& estimators, const api::Options& options) {
  constexpr int most_jobs = 1024;
  return reported([&] {
    if (options.jobs < 1 || options.jobs > most_jobs)
      throw InputError(fmt::format("jobs must be from 1 to {}, not {}", most_jobs, options.jobs));
    const Scenario scenario = document.scenario({estimators, estimators ? &estimators->registry : nullptr});
    if (options.list_operators && is_serving(scenario))
      throw InputError("list_operators is for one step, and cannot go with 'phase: serve'");
    try {
      return exported(scenario, study(scenario, {.jobs = options.jobs, .whole_timeline = options.list_operators}),
                      options.list_operators ? Detail::every_operator : Detail::summary);
    } catch (const ScenarioError& error) {
      document.blame(error);
    }
  });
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
  return studied<answer>(state_->document, options.estimators.state_, options);
}

Comparison Scenario::compare(const Options& options) const {
  return studied<streamsim::compare>(state_->document, options.estimators.state_, options);
}

}  // namespace api
}  // namespace streamsim
