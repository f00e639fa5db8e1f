// Finds the cheapest feasible size of each deployment, by bisection under a growing budget.
#include <algorithm>
#include <bit>

#include "study/plan/deployments.h"

namespace streamsim {
namespace {

// What is known of a deployment's sizes. More replicas are taken never to do worse.
struct SizeBracket {
  const Deployment* deployment;
  int failed;  // the highest
  std::optional<int> passed;
  bool is_simulated = false;

  int top() const { return static_cast<int>(deployment->sizes.size()) - 1; }
  int highest_within(double cost) const {
    return static_cast<int>(std::ranges::upper_bound(deployment->sizes, cost, {}, &DeploymentSize::cost) -
                            deployment->sizes.begin()) -
           1;
  }
};

struct Probe {
  SizeBracket* bracket;
  int size;
};

class ServingSearch {
 public:
  explicit ServingSearch(Evaluator& evaluator)
      : evaluator_(evaluator), spec_(evaluator.spec()), deployments_(deployments_of(evaluator)) {
    for (const Deployment& deployment : deployments_) brackets_.push_back({&deployment, deployment.first - 1});
  }

  void run() {
    grow_until_feasible();
    while (const std::optional<double> best = evaluator_.best())
      if (!try_within(*best)) break;
    if (evaluator_.best())
      widen_frontier();
    else
      find_closest();
    explain();
  }

 private:
  void grow_until_feasible() {
    constexpr double growth = 1.3;
    for (double budget = 0; !evaluator_.best(); try_within(budget)) {
      std::optional<double> cheapest;
      for (const SizeBracket& bracket : brackets_)
        if (bracket.failed < bracket.top())
          cheapest = std::min(cheapest.value_or(HUGE_VAL), bracket.deployment->sizes[bracket.failed + 1].cost);
      if (!cheapest) return;
      budget = std::max(budget, *cheapest) * growth;
    }
  }

  // A deployment with a feasible size is bisected. Any other gets all that the budget buys, so that one failure rules
  // it out.
  bool try_within(double budget) {
    std::vector<Probe> probes;
    for (SizeBracket& bracket : brackets_) {
      const int most = bracket.highest_within(budget);
      const int size = bracket.passed && *bracket.passed <= most ? (bracket.failed + *bracket.passed) / 2 : most;
      if (size > bracket.failed && size != bracket.passed) probes.push_back({&bracket, size});
    }
    probe(probes);
    return !probes.empty();
  }

  void probe(const std::vector<Probe>& probes) {
    std::vector<Combination> candidates;
    for (const auto& [bracket, size] : probes)
      candidates.push_back(bracket->deployment->settings(bracket->deployment->sizes[size]));
    const std::vector<Option> first = evaluator_.confirm(candidates);
    std::vector<bool> holds;
    std::vector<std::size_t> owners;
    candidates.clear();
    for (const Option& option : first) {
      for (const Combination& limits : other_batch_limits(*probes[holds.size()].bracket->deployment, option)) {
        candidates.push_back(joined(option.settings, limits));
        owners.push_back(holds.size());
      }
      holds.push_back(option.rejection == RejectReason::none);
    }
    const std::vector<Option> second = evaluator_.confirm(candidates);
    for (std::size_t i = 0; i < second.size(); ++i)
      if (second[i].rejection == RejectReason::none) holds[owners[i]] = true;

    for (std::size_t i = 0; i < probes.size(); ++i) {
      const auto& [bracket, size] = probes[i];
      bracket->is_simulated = true;
      if (holds[i])
        bracket->passed = std::min(size, bracket->passed.value_or(size));
      else
        bracket->failed = std::max(bracket->failed, first[i].rejection == RejectReason::memory ? bracket->top() : size);
    }
  }

  // Batch limits trade the first token against the later ones, so they can help only where one of those has room.
  std::vector<Combination> other_batch_limits(const Deployment& deployment, const Option& option) const {
    constexpr double within_reach = 1.5;
    if (option.rejection != RejectReason::limit) return {};
    double ttft = 0;
    double tpot = 0;
    for (const Limit& limit : spec_.limits) {
      double& used = is_tpot(limit.metric) ? tpot : ttft;
      used = std::max(used, share(option.performance->times.at(limit.metric), limit.most));
    }
    const Document document = evaluator_.with(option.settings);
    const auto limit = [&](std::size_t pool, const std::string& name, std::int64_t value) -> Combination {
      const std::string key = section_of(deployment.role(pool)) + "." + name;
      if (document.find(key) || document.find("workload." + name)) return {};
      return {setting_of(key, std::max<std::int64_t>(1, value))};
    };
    const std::int64_t tokens = deployment.pools.front().pool.max_batch_tokens;
    const std::size_t last = deployment.pools.size() - 1;
    std::vector<Combination> others;
    if (tpot <= 1 && ttft < within_reach) others = {limit(0, "max_batch_tokens", 2 * tokens)};
    if (ttft <= 1) {
      const Combination chunks = last == 0 ? limit(0, "max_batch_tokens", tokens / 8) : Combination{};
      const ReplicaConfig& decoder = deployment.pools.back();
      const double sequences = decoder.sequences_within(tpot_limit(spec_)) / decoder.pool.parallel.dp;
      const auto batch = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(sequences)));
      others = {chunks};
      if (ttft * within_reach <= 1 && decoder.traffic.rate == 0)
        for (const int part : {1, 4}) others.push_back(joined(chunks, limit(last, "max_batch", batch / part)));
    }
    std::erase_if(others, [](const Combination& limits) { return limits.empty(); });
    return others;
  }

  // For the frontier: tries two of the feasible deployments at the largest size within 1.5 times the best cost.
  void widen_frontier() {
    constexpr std::size_t most = 2;
    std::vector<Combination> candidates;
    for (const SizeBracket& bracket : brackets_) {
      const int size = bracket.highest_within(1.5 * *evaluator_.best());
      if (bracket.passed && size > *bracket.passed && !is_tried(bracket, size) && candidates.size() < most)
        candidates.push_back(bracket.deployment->settings(bracket.deployment->sizes[size]));
    }
    evaluator_.confirm(candidates);
  }

  bool is_tried(const SizeBracket& bracket, int size) const {
    return evaluator_.has_tried(bracket.deployment->settings(bracket.deployment->sizes[size]));
  }

  // The bounds may have ruled out everything, and a bound does not say how near an option comes.
  void find_closest() {
    constexpr std::size_t most = 4;
    if (std::ranges::any_of(brackets_, &SizeBracket::is_simulated)) return;
    std::vector<Probe> probes;
    for (SizeBracket& bracket : brackets_)
      if (bracket.top() >= 0) probes.push_back({&bracket, bracket.top()});
    std::ranges::stable_sort(probes, {}, [](const Probe& each) {
      const Deployment& deployment = *each.bracket->deployment;
      return deployment.bound_rejection == RejectReason::limit
                 ? 1e9 * deployment.pools.back().speed.step_s
                 : deployment.pools[0].prefill_s() / deployment.sizes.back().replicas[0];
    });
    probes.resize(std::min(most, probes.size()));
    probe(probes);
  }

  void explain() {
    for (const SizeBracket& bracket : brackets_) {
      const Deployment& deployment = *bracket.deployment;
      if (bracket.is_simulated) continue;
      if (deployment.first > bracket.top())
        evaluator_.reject(deployment.settings(), deployment.bound_rejection, deployment.bound);
      else
        evaluator_.reject(deployment.settings(deployment.sizes[deployment.first]), RejectReason::outranked,
                          (deployment.bound.empty() ? "" : deployment.bound + ", so ") + "it costs more than the best");
    }
  }

  Evaluator& evaluator_;
  const PlanSpec& spec_;
  std::vector<Deployment> deployments_;
  std::vector<SizeBracket> brackets_;
};

}  // namespace

void search_serving(Evaluator& evaluator) { ServingSearch(evaluator).run(); }

}  // namespace streamsim
