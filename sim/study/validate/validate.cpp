#include "study/validate/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "config/syntax/node.h"
#include "core/parallel.h"
#include "frontends/model/spec/model_step.h"
#include "serving/requests.h"

namespace streamsim {
namespace {

// The arrivals stay those that the scenario draws.
void use_lengths(const std::vector<ServedRequest>& lengths, RequestsSpec& spec) {
  std::vector<ServedRequest> requests = make_requests(spec, std::numeric_limits<std::int64_t>::max());
  for (std::size_t index = 0; index < requests.size(); ++index) {
    ServedRequest& request = requests[index];
    request.input_tokens = lengths[index % lengths.size()].input_tokens;
    request.output_tokens = lengths[index % lengths.size()].output_tokens;
    request.prefix_blocks.resize(std::min(std::ssize(request.prefix_blocks), request.input_tokens / spec.block_tokens));
  }
  spec.trace = std::make_shared<const std::vector<ServedRequest>>(std::move(requests));
}

std::pair<Scenario, RunResult> simulate_measured_run(const MeasuredRun& run, int jobs) {
  Scenario scenario = run.document.scenario();
  try {
    if (!run.lengths.empty()) {
      ModelStep step = model_step(scenario);
      use_lengths(run.lengths, step.serving->requests);
      scenario = with_step(std::move(scenario), std::move(step));
    }
  } catch (const ScenarioError& error) {
    run.document.blame(error);
  }
  // A misspelt key counts too, so that its error can suggest the right one.
  const bool wants_largest_batch = std::ranges::any_of(
      run.measured, [](const MeasuredValue& value) { return value.key.find("largest") != std::string::npos; });
  RunResult result =
      answer_or_blame(run.document, scenario, {.jobs = jobs, .finds_largest_batch = wants_largest_batch});
  if (const ServingResult* serving = serving_of(result); serving && serving->completed == 0)
    run.document.blame({"workload", serving->memory.fits() ? "every request is rejected, so there is nothing to score"
                                                           : "the model does not fit, so no request is served"});
  return {std::move(scenario), std::move(result)};
}

double predicted_for(const MeasuredValue& measured, const Metrics& metrics) {
  const auto is_reported = [](const Metric& metric) { return metric.shown != Metric::not_in_json && metric.number(); };
  if (const Metric* found = metrics.find(measured.key); found && is_reported(*found)) return *found->number();
  Words keys;
  std::string hint;
  for (const Metric& metric : metrics) {
    if (!is_reported(metric)) continue;
    const std::string& key = metric.key;
    keys.push_back(key);
    const bool holds_it = ("." + key + ".").find("." + measured.key + ".") != std::string::npos;
    if (holds_it && hint.empty()) hint = fmt::format("; did you mean '{}'?", key);
  }
  if (hint.empty()) hint = suggestion(measured.key, keys);
  throw InputError(measured.where, fmt::format("this run's result has no number {}{}", quote(measured.key),
                                               hint.empty() ? "; 'streamsim run --json' shows its keys" : hint));
}

// What makes a score mean less than it seems to.
void add_caveats(const RunResult& result, ScoredRun& run) {
  constexpr double suspect_ratio = 100;
  const MemoryUse& memory = resources_of(result).memory;
  if (!memory.fits())
    run.warnings.push_back(fmt::format("it is predicted not to fit, at {} of {}; it is scored all the same",
                                       to_text(memory.peak()), to_text(memory.capacity)));
  if (serving_of(result) && serving_of(result)->overloaded)
    run.warnings.emplace_back("it is predicted to be overloaded, so its latencies grow with the count of requests");
  for (const ScoredValue& value : run.values)
    if (*value.predicted > value.measured * suspect_ratio || *value.predicted < value.measured / suspect_ratio)
      run.warnings.push_back(fmt::format("{} is predicted as {:.4g} and measured as {:.4g}; is that in the key's unit?",
                                         value.key, *value.predicted, value.measured));
}

ScoredRun score_run(const MeasuredRun& run, int jobs) {
  ScoredRun scored{.id = run.id, .source = run.source, .warnings = run.warnings};
  for (const MeasuredValue& measured : run.measured) scored.values.push_back({measured.key, measured.value});
  std::pair<Scenario, RunResult> simulated;
  try {
    simulated = simulate_measured_run(run, jobs);
  } catch (const InputError& error) {
    scored.status = RunStatus::refused;
    scored.refusal = error.diagnostic();
    return scored;
  }
  const auto& [scenario, result] = simulated;
  const Metrics metrics = metrics_of(scenario, result);
  for (std::size_t index = 0; index < run.measured.size(); ++index)
    scored.values[index].predicted = predicted_for(run.measured[index], metrics);
  const Resources& resources = resources_of(result);
  if (!resources.memory.fits()) scored.status = RunStatus::does_not_fit;
  add_caveats(result, scored);
  scored.warnings.insert(scored.warnings.end(), resources.warnings.begin(), resources.warnings.end());
  return scored;
}

KeyScore score_of_errors(const std::string& key, std::vector<double> errors) {
  const auto mean = [&] {
    return std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(errors.size());
  };
  const double bias = mean();
  for (double& error : errors) error = std::abs(error);
  std::ranges::sort(errors);
  return {.key = key,
          .count = std::ssize(errors),
          .mean = mean(),
          .median = std::midpoint(errors[(errors.size() - 1) / 2], errors[errors.size() / 2]),
          .worst = errors.back(),
          .bias = bias};
}

// Values under names, which keep the order in which they first came.
template <class Value>
struct GroupsInOrder {
  Words names;
  std::map<std::string, std::vector<Value>> values;

  void add(const std::string& name, Value value) {
    if (!values.contains(name)) names.push_back(name);
    values[name].push_back(value);
  }
};

std::vector<KeyScore> scores_of_runs(const std::vector<const ScoredRun*>& runs) {
  GroupsInOrder<double> errors;
  for (const ScoredRun* run : runs)
    for (const ScoredValue& value : run->values)
      if (value.predicted) errors.add(value.key, *value.error());
  std::vector<KeyScore> scores;
  for (const std::string& key : errors.names) scores.push_back(score_of_errors(key, errors.values.at(key)));
  return scores;
}

}  // namespace

std::int64_t Validation::count(RunStatus status) const { return std::ranges::count(runs, status, &ScoredRun::status); }

Validation validate(const std::vector<MeasuredRun>& runs, int jobs, const Monitor& monitor) {
  return validation_of(score_runs(runs, jobs, monitor));
}

std::vector<ScoredRun> score_runs(const std::vector<MeasuredRun>& runs, int jobs, const Monitor& monitor) {
  if (runs.empty()) return {};
  std::vector<ScoredRun> scored(runs.size());
  const int jobs_each = std::max(1, jobs / static_cast<int>(runs.size()));
  std::size_t done = 0;
  monitor.update(0, runs.size());
  parallel_for(
      runs.size(), jobs, [&](std::size_t i) { scored[i] = score_run(runs[i], jobs_each); },
      [&](std::size_t) { monitor.update(++done, runs.size()); });
  return scored;
}

Validation validation_of(std::vector<ScoredRun> runs) {
  if (runs.empty()) throw InputError("there are no runs to validate");
  Validation validation{std::move(runs)};
  if (validation.count(RunStatus::refused) == std::ssize(validation.runs))
    throw InputError(*validation.runs.front().refusal);

  std::vector<const ScoredRun*> all;
  GroupsInOrder<const ScoredRun*> sources;
  for (const ScoredRun& run : validation.runs) {
    all.push_back(&run);
    sources.add(run.source, &run);
  }
  validation.scores = scores_of_runs(all);
  for (const std::string& source : sources.names)
    validation.by_source.push_back({source, scores_of_runs(sources.values.at(source))});
  return validation;
}

}  // namespace streamsim
