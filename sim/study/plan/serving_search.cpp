// Finds the cheapest feasible deployment of a server, by branch and bound. The deployment that is expected to cost
// least grows until it is feasible, and is then bisected. Each other one gets all the replicas that the best cost buys,
// so that one failure rules it out, or says which of its pools must have more of them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "study/plan/trial.h"

namespace streamsim {
namespace {

constexpr double just_below = 1 - 1e-9;

struct Probe {
  Deployment* deployment;
  ReplicaCounts counts;
};

class ServingSearch {
 public:
  ServingSearch(Evaluator& evaluator, std::vector<Deployment> deployments)
      : evaluator_(evaluator), spec_(evaluator.spec()), deployments_(std::move(deployments)) {}

  // With `finds_ties`, a few other deployments of the best cost are found too.
  void run(double to_beat, bool finds_ties) {
    to_beat_ = to_beat;
    finds_ties_ = finds_ties;
    for (std::vector<Probe> probes = next_probes(); !probes.empty(); probes = next_probes()) simulate(probes);
  }

  // Goes on with the deployments of one pool alone, for the cheapest of them, although two pools may cost less.
  void run_pooled() {
    only_pooled_ = true;
    run(HUGE_VAL, false);
  }

  // Shows what more money would buy or, with nothing feasible, how near the plan can come.
  void show_alternatives() {
    if (evaluator_.best())
      widen_frontier(*evaluator_.best());
    else if (std::ranges::all_of(deployments_, [](const Deployment& each) { return each.simulated.empty(); }))
      find_closest();
  }

  // There are too many pairs to list, unless they are all that there is.
  void explain() {
    for (const Deployment& deployment : deployments_)
      if (deployment.simulated.empty() && deployment.pools.size() == deployments_.front().pools.size())
        explain(deployment);
  }

 private:
  // What a deployment may cost and still be of interest.
  struct Budget {
    double pooled;
    double split;

    double of(const Deployment& deployment) const {
      return std::min(deployment.pools.size() == 1 ? pooled : split, deployment.passed.value_or(HUGE_VAL) * just_below);
    }
  };

  double best_pooled() const {
    double best = HUGE_VAL;
    for (const Option& option : evaluator_.tried())
      if (option.is_feasible() && option.is_pooled())
        best = std::min(best, evaluator_.objective_of(*option.performance));
    return best;
  }

  // One pool is simpler to run, so the user should see it whenever it costs no more.
  Budget budget() const {
    constexpr int most_tied = 2;
    if (only_pooled_) return {best_pooled() * just_below, 0};
    const std::optional<double> best = evaluator_.best();
    const double to_win = best.value_or(to_beat_) * just_below;
    if (!best || !finds_ties_) return {to_win, to_win};
    const auto tied = std::ranges::count_if(
        deployments_, [&](const Deployment& each) { return each.passed && *each.passed * just_below <= *best; });
    return {*best, tied < most_tied ? *best : to_win};
  }

  ReplicaCounts next_counts(const Deployment& deployment, double budget) const {
    const ReplicaCounts least = deployment.least(!deployment.passed);
    if (deployment.passed) budget = std::min(budget, (deployment.cost(least) + *deployment.passed) / 2);
    if (std::isinf(budget)) budget = deployment.cost(deployment.expected());
    return deployment.grown(least, budget, spec_.max_devices);
  }

  // Those that can lower the best cost go first, as that makes the other probes smaller. Probes that share a pool wait
  // for each other's lesson.
  std::vector<Probe> next_probes() {
    const Budget allowed = budget();
    const std::size_t at_once = evaluator_.best() && !only_pooled_ ? 4 : 1;
    std::vector<std::pair<double, Deployment*>> open;
    for (Deployment& deployment : deployments_)
      if (deployment.allows(deployment.least(!deployment.passed), allowed.of(deployment), spec_.max_devices))
        open.emplace_back(deployment.passed ? -1 : deployment.cost(deployment.expected()), &deployment);
    std::ranges::stable_sort(open, {}, [](const auto& each) { return each.first; });
    std::vector<Probe> probes;
    std::set<const PoolChoice*> busy;
    for (const auto& [order, deployment] : open) {
      if (probes.size() == at_once || (open.front().first < 0 && order >= 0)) break;
      if (std::ranges::any_of(deployment->pools, [&](const PoolChoice* pool) { return busy.contains(pool); })) continue;
      busy.insert(deployment->pools.begin(), deployment->pools.end());
      probes.push_back({deployment, next_counts(*deployment, allowed.of(*deployment))});
    }
    return probes;
  }

  void simulate(const std::vector<Probe>& probes) {
    const auto trials = evaluator_.map<SizeTrial>(
        probes.size(), [&](std::size_t i) { return run_trial(evaluator_, *probes[i].deployment, probes[i].counts); });
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const auto& [deployment, counts] = probes[i];
      const auto& [trial, error] = trials[i];
      deployment->simulated.insert(counts);
      if (error) {
        evaluator_.reject(deployment->settings(counts), deployment->hardware(counts), RejectReason::impossible,
                          error->cause);
        deployment->failed[0] = deployment->pools[0]->most;
        continue;
      }
      const Combination settings = joined(deployment->settings(counts), settings_of(*deployment, trial.limits));
      const bool holds = evaluator_.record(settings, {trial.evaluation}).is_feasible();
      if (holds) deployment->passed = std::min(deployment->cost(counts), deployment->passed.value_or(HUGE_VAL));
      learn(probes[i], holds ? std::array<Shortage, 2>{} : shortages_of(*deployment, trial, spec_));
    }
  }

  static void learn(const Probe& probe, const std::array<Shortage, 2>& shortages) {
    constexpr double least_growth = 1.15;
    for (std::size_t i = 0; i < probe.deployment->pools.size(); ++i) {
      PoolChoice& pool = *probe.deployment->pools[i];
      const int count = probe.counts.at(i);
      const auto& [is_short, beside_any, factor] = shortages.at(i);
      if (!is_short) {
        pool.expected = std::min<double>(pool.expected, count);
        continue;
      }
      const double enough = std::min<double>(count * std::max(least_growth, factor), pool.most + 1);
      pool.expected = std::max(pool.expected, enough);
      int& too_few = beside_any ? pool.failed : probe.deployment->failed.at(i);
      too_few = std::max(too_few, std::isinf(factor) ? pool.most : count);
    }
  }

  void widen_frontier(double best) {
    for (Deployment& deployment : deployments_) {
      if (!deployment.passed || *deployment.passed * just_below > best) continue;
      const ReplicaCounts counts = deployment.grown(deployment.least(false), 1.5 * best, spec_.max_devices);
      if (deployment.allows(counts, HUGE_VAL, spec_.max_devices) && deployment.cost(counts) * just_below > best &&
          !deployment.simulated.contains(counts))
        simulate({{&deployment, counts}});
      return;
    }
  }

  // The bounds have ruled out everything, and a bound does not say how near an option comes.
  void find_closest() {
    constexpr std::size_t most = 3;
    std::vector<Probe> probes;
    for (Deployment& deployment : deployments_) {
      const ReplicaCounts fewest = deployment.least(false);
      if (deployment.allows(fewest, HUGE_VAL, spec_.max_devices))
        probes.push_back({&deployment, deployment.grown(fewest, HUGE_VAL, spec_.max_devices)});
    }
    std::ranges::stable_sort(probes, {}, [](const Probe& probe) {
      const PoolChoice& first = *probe.deployment->pools.front();
      const PoolChoice& last = *probe.deployment->pools.back();
      return std::pair(last.bound_rejection == RejectReason::limit ? last.config.speed.lone_token_s : 0,
                       std::max(first.expected / probe.counts[0],
                                last.expected / probe.counts.at(probe.deployment->pools.size() - 1)));
    });
    probes.resize(std::min(most, probes.size()));
    simulate(probes);
  }

  void explain(const Deployment& deployment) {
    const auto reject = [&](const ReplicaCounts& counts, RejectReason rejection, const std::string& reason) {
      evaluator_.reject(deployment.settings(counts), deployment.hardware(counts), rejection, reason);
    };
    const ReplicaCounts fewest{deployment.pools.front()->fewest, deployment.pools.back()->fewest};
    if (!deployment.allows(fewest, HUGE_VAL, spec_.max_devices))
      return reject(fewest, RejectReason::devices,
                    fmt::format("needs {}, over {}", counted(deployment.hardware(fewest).devices(), "device"),
                                spec_.max_devices));
    const PoolChoice& bounded =
        *deployment.pools[deployment.pools.back()->bound_reason.empty() ? 0 : deployment.pools.size() - 1];
    const ReplicaCounts least = deployment.least(true);
    if (deployment.allows(least, HUGE_VAL, spec_.max_devices))
      reject(least, RejectReason::outranked,
             (bounded.bound_reason.empty() ? "" : bounded.bound_reason + ", so ") + "it costs no less than the best");
    else if (!bounded.bound_reason.empty())
      reject(bounded.bound_rejection == RejectReason::limit ? fewest
                                                            : deployment.grown(fewest, HUGE_VAL, spec_.max_devices),
             bounded.bound_rejection, bounded.bound_reason);
  }

  Evaluator& evaluator_;
  const PlanSpec& spec_;
  std::vector<Deployment> deployments_;
  double to_beat_ = HUGE_VAL;
  bool finds_ties_ = false;
  bool only_pooled_ = false;
};

std::vector<PoolChoice> pool_choices(Evaluator& evaluator, const Words& layouts) {
  std::vector<PoolChoice> choices;
  for (ReplicaConfig& config : replica_configs(evaluator, layouts))
    choices.emplace_back(std::move(config), evaluator.spec());
  return choices;
}

}  // namespace

void search_serving(Evaluator& evaluator) {
  std::vector<PoolChoice> choices = pool_choices(evaluator, {});
  std::vector<ServingSearch> searches;
  for (std::size_t kind = 0; kind < evaluator.kinds(); ++kind) {
    evaluator.count_best_from(evaluator.tried_count());
    ServingSearch& search = searches.emplace_back(evaluator, deployments_on(kind, choices, evaluator));
    search.run(HUGE_VAL, true);
    search.show_alternatives();
  }
  evaluator.count_best_from(0);
  // Two kinds of device are more trouble than one, so they must cost less.
  ServingSearch(evaluator, mixed_deployments(choices, evaluator)).run(HUGE_VAL, false);
  for (ServingSearch& search : searches) {
    search.run_pooled();
    search.explain();
  }
}

void search_best_serving(Evaluator& evaluator, double to_beat, const Words& layouts) {
  std::vector<PoolChoice> choices = pool_choices(evaluator, layouts);
  std::vector<Deployment> deployments = mixed_deployments(choices, evaluator);
  for (std::size_t kind = 0; kind < evaluator.kinds(); ++kind)
    std::ranges::move(deployments_on(kind, choices, evaluator), std::back_inserter(deployments));
  ServingSearch(evaluator, std::move(deployments)).run(to_beat, false);
}

}  // namespace streamsim
