#include "study/fit_software/simulator.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "config/axes.h"
#include "config/extends.h"
#include "frontends/model/spec/model_step.h"

namespace streamsim::fitting {
namespace {

// Of the logarithm of a cost. A smaller one would measure how requests happen to fall into steps.
constexpr double nudge = 0.25;

// The front end changes the gaps between tokens only by chance, as it shifts requests from one step to another.
bool can_depend(bool trains, const std::string& key, const Constant& constant) {
  if (constant.runs == Constant::serving)
    return key.starts_with("serving.") && !key.starts_with("serving.tpot_s") && !key.starts_with("serving.itl_s");
  return constant.runs == Constant::all || (constant.runs == Constant::training) == trains;
}

// A figure that falls as costs rise is a rate.
Observation with_slopes(Observation seen, const std::vector<double>& slopes, const std::vector<double>& steps) {
  seen.sign = std::reduce(slopes.begin(), slopes.end()) < 0 ? -1 : 1;
  for (std::size_t k = 0; k < slopes.size(); ++k)
    seen.shares.push_back(std::expm1(seen.sign * slopes[k] * steps[k]) / std::expm1(steps[k]));
  return seen;
}

// A benchmark has a dozen figures, but says only two things: how long a first token takes, and how long the others.
// Tails count for less, since they hang on how the requests happened to arrive.
void share_weights(std::vector<Observation>& observations, const std::vector<ScoredRun>& scored) {
  std::map<std::pair<std::size_t, bool>, double> totals;
  for (Observation& seen : observations) {
    const std::string& key = scored[seen.run].values[seen.value].key;
    seen.is_first_token = key.find("ttft") != std::string::npos;
    seen.weight = key.ends_with(".p90") || key.ends_with(".p99") ? 0.25 : 1;
    totals[{seen.run, seen.is_first_token}] += seen.weight;
  }
  for (Observation& seen : observations) seen.weight /= std::max(1.0, totals.at({seen.run, seen.is_first_token}));
}

}  // namespace

std::optional<double> log_error(const ScoredValue& value) {
  if (value.predicted.value_or(0) <= 0) return {};
  return std::log(*value.predicted / value.measured);
}

Document under_profile(const Document& run, const std::string& software,
                       const std::vector<std::pair<std::string_view, std::string>>& values) {
  const Node* written = run.find("software");
  Node profile = written != nullptr && written->is_map() ? *written : Node{.kind = Node::Kind::map};
  profile.put("extends", reference_to("software", software));
  for (const auto& [key, text] : values)
    if (!profile.find(key)) profile.put(key, {.kind = Node::Kind::scalar, .text = text});
  return run.with_values({{"software", std::move(profile)}});
}

MeasuredRun Simulator::moved_to(MeasuredRun run, const Point& x) const {
  std::vector<std::pair<std::string_view, std::string>> values;
  for (std::size_t k = 0; k < x.size(); ++k)
    if (const Constant& constant = constants_[k]; x[k] != 0)
      values.emplace_back(constant.key, value_text(constant.value_at(x[k]), constant.kind == Constant::time));
  run.document = under_profile(run.document, software_, values);
  return run;
}

std::vector<ScoredRun> Simulator::simulate(const std::vector<MeasuredRun>& runs) {
  const std::size_t before = std::exchange(done_, done_ + runs.size());
  const auto report = [&](std::size_t done, std::size_t) {
    monitor_.update(before + done, std::max(expected_, done_));
  };
  return score_runs(runs, jobs_, {report});
}

std::vector<ScoredRun> Simulator::score(const std::vector<MeasuredRun>& runs, const Point& x) {
  std::vector<MeasuredRun> moved;
  moved.reserve(runs.size());
  for (const MeasuredRun& run : runs) moved.push_back(moved_to(run, x));
  return simulate(moved);
}

LinearModel Simulator::linearise(const std::vector<MeasuredRun>& runs, const std::vector<ScoredRun>& scored,
                                 const Point& x) {
  std::vector<double> steps(x.size());
  for (std::size_t k = 0; k < x.size(); ++k)
    steps[k] = x[k] + nudge / constants_[k].width > constants_[k].highest() ? -nudge : nudge;
  std::vector<MeasuredRun> nudged;
  std::vector<bool> trains(runs.size());
  std::vector<std::map<std::size_t, std::size_t>> places(runs.size());  // in `nudged`, by run and constant
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (scored[run].status == RunStatus::refused) continue;
    trains[run] = is_training(under_profile(runs[run].document, software_).scenario());
    for (std::size_t k = 0; k < x.size(); ++k) {
      const auto depends = [&](const MeasuredValue& value) {
        return can_depend(trains[run], value.key, constants_[k]);
      };
      if (std::ranges::none_of(runs[run].measured, depends)) continue;
      Point moved = x;
      moved[k] += steps[k] / constants_[k].width;
      places[run][k] = nudged.size();
      nudged.push_back(moved_to(runs[run], moved));
    }
  }
  const std::vector<ScoredRun> results = simulate(nudged);

  LinearModel model{constants_, x};
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (std::size_t value = 0; value < scored[run].values.size(); ++value) {
      const std::optional<double> error = log_error(scored[run].values[value]);
      if (!error) continue;
      std::vector<double> slopes(x.size());
      for (const auto& [k, place] : places[run])
        if (can_depend(trains[run], scored[run].values[value].key, constants_[k]))
          slopes[k] = (log_error(results[place].values[value]).value_or(*error) - *error) / steps[k];
      if (std::ranges::any_of(slopes, [](double slope) { return slope != 0; }))
        model.observations.push_back(with_slopes({.run = run, .value = value, .error = *error}, slopes, steps));
    }
  }
  share_weights(model.observations, scored);
  return model;
}

}  // namespace streamsim::fitting
