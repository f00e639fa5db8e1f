#include "study/fit_software/fit_software.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <numeric>
#include <set>

#include "config/extends.h"
#include "config/syntax/emit.h"
#include "frontends/model/spec/read_model_step.h"
#include "study/fit_software/doubt.h"
#include "study/fit_software/simulator.h"

namespace streamsim::fitting {
namespace {

// By the profile that the run names, or else by its phase.
bool is_of_stack(const MeasuredRun& run, const Node* base, Launcher launcher) {
  if (base != nullptr) {
    Node reference = *base;
    reference.key = "software";
    return read_software(reference).launcher == launcher;
  }
  const Node* phase = run.document.find("workload.phase");
  if (launcher == Launcher::none || phase == nullptr) return true;
  return (canonical(phase->text) == "train") == (launcher == Launcher::megatron);
}

std::vector<MeasuredRun> runs_of_stack(const std::vector<MeasuredRun>& runs, const Software& software,
                                       SoftwareFit& fit) {
  std::vector<MeasuredRun> kept;
  Words others;
  for (const MeasuredRun& run : runs) {
    const Node* written = run.document.find("software");
    const Node* base = written != nullptr && !written->is_scalar() ? written->find("extends") : written;
    if (!is_of_stack(run, base, software.launcher)) {
      others.push_back(run.id);
      continue;
    }
    Words& warnings = kept.emplace_back(run).warnings;
    std::error_code ignored;
    if (base && !names_preset(*base, "software") && !std::filesystem::equivalent(path_of(*base), fit.software, ignored))
      warnings.push_back(fmt::format("its profile {} is replaced by {}", quote(base->text), quote(fit.software)));
    for (const Constant& constant : constants_of(software))
      if (written != nullptr && written->find(constant.key))
        warnings.push_back(fmt::format("it gives its own {}, so it says nothing of the profile's", constant.key));
  }
  if (kept.empty())
    throw InputError(
        fmt::format("no run is of the stack of {}; each names another as its 'software', or has a phase "
                    "that this one does not run",
                    quote(fit.software)));
  if (!others.empty())
    fit.warnings.push_back(fmt::format("left out {} of another stack, such as {}", counted(std::ssize(others), "run"),
                                       quote(others.front())));
  return kept;
}

// The same slopes at a new point, with the errors that were simulated there.
LinearModel with_errors(LinearModel model, const std::vector<ScoredRun>& scored, const Point& x) {
  constexpr double lost = 10;
  model.at = x;
  for (Observation& seen : model.observations)
    seen.error = log_error(scored[seen.run].values[seen.value]).value_or(lost);
  return model;
}

// Goes towards the linear model's best point for as far as the simulations bear it out. False where they do not.
bool descend(Simulator& simulator, const std::vector<MeasuredRun>& runs, LinearModel& model,
             std::vector<ScoredRun>& scored) {
  constexpr int tries = 3;
  constexpr double least_gain = 0.05;
  Point x = model.best_point();
  const Scatter scatter = model.scatter(x);
  const double before = model.loss(model.at, scatter);
  for (int attempt = 0; attempt < tries && model.loss(x, scatter) < before - least_gain; ++attempt) {
    std::vector<ScoredRun> there = simulator.score(runs, x);
    if (with_errors(model, there, x).loss(x, scatter) < before) {
      scored = std::move(there);
      model = simulator.linearise(runs, scored, x);
      return true;
    }
    for (std::size_t k = 0; k < x.size(); ++k) x[k] = std::midpoint(x[k], model.at[k]);
  }
  return false;
}

// Near the first run of each phase that the fit could use, and only those that would run.
std::pair<std::vector<Probe>, LinearModel> probe(Simulator& simulator, const std::vector<MeasuredRun>& runs,
                                                 const LinearModel& model, const SoftwareFit& fit) {
  std::vector<Probe> probes;
  std::set<Phase> phases;
  for (const Observation& seen : model.observations) {
    const MeasuredRun& run = runs[seen.run];
    const Scenario scenario = under_profile(run.document, fit.software).scenario();
    if (const ModelStep* step = find_model_step(scenario); step && phases.insert(step->workload.phase).second)
      std::ranges::move(probes_near(run, scenario), std::back_inserter(probes));
  }
  std::vector<MeasuredRun> tried;
  tried.reserve(probes.size());
  for (const Probe& each : probes) tried.push_back(each.run);
  std::vector<ScoredRun> scored = simulator.score(tried, model.at);
  for (ScoredRun& run : scored)
    if (run.status != RunStatus::ok) run.status = RunStatus::refused;
  return {std::move(probes), simulator.linearise(tried, scored, model.at)};
}

// A profile that misses most of what it was fitted to would mislead every later prediction. First tokens scatter too
// widely to count, unless they are all that there is.
void refuse_a_failed_fit(const LinearModel& model, const Validation& after) {
  constexpr double worst_factor = 2;
  std::vector<Observation> seen = model.observations;
  if (!std::ranges::all_of(seen, &Observation::is_first_token))
    std::erase_if(seen, std::mem_fn(&Observation::is_first_token));
  std::ranges::sort(seen, {}, [](const Observation& each) { return std::abs(each.error); });
  if (seen.empty()) return;
  const Observation& middle = seen[(seen.size() - 1) / 2];
  if (std::abs(middle.error) <= std::log(worst_factor)) return;
  const ScoredValue& value = after.runs[middle.run].values[middle.value];
  throw InputError(fmt::format(
      "no profile explains these runs: the best fit is off most of them by over a factor of {}, and gives {:.3g} for "
      "the {} of {}, measured as {:.3g}; check that times are in seconds, and that the scenarios say what was run",
      worst_factor, value.predicted.value_or(0), value.key, quote(after.runs[middle.run].id), value.measured));
}

void add_fit_warnings(const LinearModel& model, SoftwareFit& fit) {
  constexpr double far = 3;
  constexpr double unexplained = 0.15;
  for (std::size_t k = 0; k < model.at.size(); ++k)
    if (const FittedConstant& constant = fit.constants[k]; std::abs(model.at[k]) > far)
      fit.warnings.push_back(
          fmt::format("{} moves from {} to {}, further than machines usually differ; check that the scenarios say what "
                      "was run, and that the device is calibrated",
                      constant.key, constant.text(constant.start), constant.text(constant.fitted)));
  std::set<std::pair<std::size_t, bool>> missed;
  for (const Observation& seen : model.observations) {
    const ScoredValue& value = fit.after.runs[seen.run].values[seen.value];
    const bool is_tail = value.key.ends_with(".p90") || value.key.ends_with(".p99");
    if (!is_tail && std::abs(seen.error) > unexplained && missed.emplace(seen.run, seen.is_first_token).second)
      fit.after.runs[seen.run].warnings.push_back(
          fmt::format("the fit is still more than 15% off {}; a profile's constants do not explain it, so check its "
                      "scenario",
                      seen.is_first_token ? "its time to the first token" : "it"));
  }
}

}  // namespace
}  // namespace streamsim::fitting

namespace streamsim {

std::string FittedConstant::text(double value) const { return fitting::value_text(value, is_time); }

SoftwareFit fit_software(const std::string& software, const std::vector<MeasuredRun>& all_runs, int jobs,
                         const Monitor& monitor) {
  constexpr int most_rounds = 4;
  constexpr std::size_t usual_rounds = 3;
  constexpr std::size_t usual_probes = 5;
  SoftwareFit fit{.software = software};
  const Software start = load_software(software);
  const std::vector<MeasuredRun> runs = fitting::runs_of_stack(all_runs, start, fit);
  const std::vector<fitting::Constant> constants = fitting::constants_of(start);
  fitting::Simulator simulator(software, constants, jobs, monitor,
                               (usual_rounds * runs.size() + usual_probes) * (constants.size() - 1));

  const fitting::Point origin(constants.size());
  std::vector<ScoredRun> scored = simulator.score(runs, origin);
  fit.before = validation_of(scored);
  fitting::LinearModel model = simulator.linearise(runs, scored, origin);
  if (model.observations.empty())
    throw InputError(
        "no constant of the profile changes any measured value, so there is nothing to fit; measure times or rates, "
        "under an estimator other than 'ideal'");
  for (int round = 0; round < most_rounds; ++round)
    if (!fitting::descend(simulator, runs, model, scored)) break;

  fit.after = validation_of(scored);
  fitting::refuse_a_failed_fit(model, fit.after);
  if (std::vector<ScoredRun> apart = fitting::held_apart(model, std::move(scored)); !apart.empty())
    fit.held_apart = validation_of(std::move(apart));
  fitting::describe_constants(model, fit);
  const auto [probes, probed] = fitting::probe(simulator, runs, model, fit);
  fitting::weigh_doubt(model, probed, probes, fit);
  fitting::add_fit_warnings(model, fit);
  return fit;
}

std::string profile_file(const std::string& extends, const SoftwareFit& fit) {
  const std::int64_t runs = std::ssize(fit.after.runs) - fit.after.count(RunStatus::refused);
  std::string text = fmt::format("# Fitted to {} by 'streamsim calibrate --software'.\nextends: {}\n",
                                 counted(runs, "run"), to_inline(reference_to("software", extends)));
  for (const FittedConstant& constant : fit.constants)
    if (constant.fitted != constant.start)
      text += fmt::format("{}: {}  # likely from {} to {}\n", constant.key, constant.text(constant.fitted),
                          constant.text(constant.range.low), constant.text(constant.range.high));
  return text + fmt::format("run_error: {:.2g}  # what the runs leave open, for the ranges\n", fit.run_error);
}

}  // namespace streamsim
