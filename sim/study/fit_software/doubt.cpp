#include "study/fit_software/doubt.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

namespace streamsim::fitting {
namespace {

// How much the runs say of two constants together: the information matrix, without the pull.
std::vector<std::vector<double>> information_of(const LinearModel& model) {
  const std::size_t size = model.constants.size();
  const Scatter scatter = model.scatter(model.at);
  std::vector sums(size, std::vector<double>(size));
  for (const Observation& seen : model.observations) {
    const std::vector<double> slopes = model.slopes(seen);
    const double precision = model.precision(seen, model.at, scatter);
    for (std::size_t row = 0; row < size; ++row)
      for (std::size_t column = 0; column < size; ++column)
        sums[row][column] += precision * slopes[row] * slopes[column];
  }
  return sums;
}

// Each confounded constant joins the one that moves the runs most nearly as it does.
std::vector<Words> confounded_sets(const std::vector<FittedConstant>& constants,
                                   const std::vector<std::vector<double>>& information) {
  constexpr double alike = 0.9;  // a cosine, from which others join too
  std::vector<std::size_t> sets(constants.size());
  std::iota(sets.begin(), sets.end(), 0);
  for (std::size_t k = 0; k < constants.size(); ++k) {
    if (constants[k].evidence != FittedConstant::confounded) continue;
    std::vector<double> cosines(constants.size());
    for (std::size_t other = 0; other < constants.size(); ++other)
      if (other != k && constants[other].evidence != FittedConstant::unseen)
        cosines[other] = std::abs(information[k][other]) / std::sqrt(information[k][k] * information[other][other]);
    const double least = std::min(alike, std::ranges::max(cosines));
    for (std::size_t other = 0; other < constants.size(); ++other)
      if (cosines[other] > 0 && cosines[other] >= least)
        std::ranges::replace(sets, std::size_t{sets[other]}, std::size_t{sets[k]});
  }
  std::map<std::size_t, Words> members;
  for (std::size_t k = 0; k < constants.size(); ++k) members[sets[k]].push_back(constants[k].key);
  std::vector<Words> found;
  for (const auto& [set, keys] : members)
    if (keys.size() > 1) found.push_back(keys);
  return found;
}

// The variance of each time but a first token's, whose range is wide already.
std::vector<double> variances_of(const LinearModel& model, const Covariance& known) {
  std::vector<double> variances;
  for (const Observation& seen : model.observations)
    if (!seen.is_first_token) variances.push_back(known.variance_along(model.slopes(seen)));
  return variances;
}

double worst_deviation(const std::vector<double>& variances) {
  return variances.empty() ? 0 : std::sqrt(std::ranges::max(variances));
}

}  // namespace

// The pull alone leaves a variance of 1. A constant is determined where the runs halve its deviation, and confounded
// where they would say twice as much of it if the others were known.
void describe_constants(const LinearModel& model, SoftwareFit& fit) {
  constexpr double four_in_five = 1.28;
  constexpr double halved = 0.25;
  constexpr double noticeable = 0.1;
  const Covariance known = model.covariance();
  const std::vector<std::vector<double>> information = information_of(model);
  for (std::size_t k = 0; k < model.constants.size(); ++k) {
    const Constant& constant = model.constants[k];
    const double reach = four_in_five * std::sqrt(known.variance_of(k));
    const auto [low, high] =
        std::minmax({constant.value_at(model.at[k] - reach), constant.value_at(model.at[k] + reach)});
    const bool is_shared = 1 / known.variance_of(k) - 1 < information[k][k] / 2;
    FittedConstant::Evidence evidence = FittedConstant::unseen;
    if (known.variance_of(k) <= halved)
      evidence = FittedConstant::determined;
    else if (information[k][k] > noticeable)
      evidence = is_shared ? FittedConstant::confounded : FittedConstant::weak;
    fit.constants.push_back({.key = std::string(constant.key),
                             .is_time = constant.kind == Constant::time,
                             .start = constant.start,
                             .fitted = model.at[k] == 0 ? constant.start : constant.value_at(model.at[k]),
                             .range = {low, high},
                             .evidence = evidence});
  }
  fit.confounded = confounded_sets(fit.constants, information);
  for (const Words& keys : fit.confounded)
    for (const std::string& key : keys)
      std::ranges::find(fit.constants, key, &FittedConstant::key)->evidence = FittedConstant::confounded;
}

void weigh_doubt(const LinearModel& model, const LinearModel& probed, const std::vector<Probe>& probes,
                 SoftwareFit& fit) {
  constexpr double mean_of_a_deviation = 0.8;
  const Covariance known = model.covariance();
  const Scatter scatter = model.scatter(model.at);
  const std::vector<double> open = variances_of(probed, known);
  fit.doubt = std::max(worst_deviation(open), worst_deviation(variances_of(model, known)));
  fit.run_error = std::min(1.0, mean_of_a_deviation * std::hypot(fit.doubt, scatter.usual));
  if (fit.doubt <= Scatter{}.usual) return;

  constexpr double worth_a_run = 0.9;
  double least = worth_a_run * std::reduce(open.begin(), open.end());
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    Covariance then = known;
    for (const Observation& seen : probed.observations)
      if (seen.run == probe) then.observe(probed.slopes(seen), std::pow(scatter.of(seen), -2));
    const std::vector<double> left = variances_of(probed, then);
    const double sum = std::reduce(left.begin(), left.end());
    if (sum >= least) continue;
    least = sum;
    fit.next = probes[probe].advice;
    fit.next->doubt = std::max(worst_deviation(left), worst_deviation(variances_of(model, then)));
  }
}

std::vector<ScoredRun> held_apart(const LinearModel& model, std::vector<ScoredRun> runs) {
  constexpr std::size_t most_folds = 10;
  std::set<std::string> sources;
  for (const Observation& seen : model.observations) sources.insert(runs[seen.run].source);
  const auto fold_of = [&](const Observation& seen) {
    const auto source = static_cast<std::size_t>(std::distance(sources.begin(), sources.find(runs[seen.run].source)));
    return (sources.size() > 1 ? source : seen.run) % most_folds;
  };
  for (std::size_t fold = 0; fold < most_folds; ++fold) {
    LinearModel rest = model;
    if (std::erase_if(rest.observations, [&](const Observation& seen) { return fold_of(seen) == fold; }) == 0) continue;
    if (rest.observations.empty()) return {};
    const Point x = rest.best_point();
    for (const Observation& seen : model.observations) {
      ScoredValue& value = runs[seen.run].values[seen.value];
      if (fold_of(seen) == fold) value.predicted = value.measured * std::exp(model.error(seen, x));
    }
  }
  return runs;
}

}  // namespace streamsim::fitting
