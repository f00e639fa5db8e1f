#include <algorithm>
#include <bit>
#include <cmath>

#include "study/plan/plan_ladders.h"

namespace streamsim {
namespace {

// What is known of a ladder's rungs. More replicas are taken never to do worse.
struct Climb {
  const Ladder* ladder;
  int failed;  // the highest
  std::optional<int> passed;
  bool is_simulated = false;

  int top() const { return static_cast<int>(ladder->rungs.size()) - 1; }
  int highest_within(double cost) const {
    return static_cast<int>(std::ranges::upper_bound(ladder->rungs, cost, {}, &Rung::cost) - ladder->rungs.begin()) - 1;
  }
};

struct Attempt {
  Climb* climb;
  int rung;
};

class ServingSearch {
 public:
  explicit ServingSearch(Ledger& ledger) : ledger_(ledger), spec_(ledger.spec()), ladders_(ladders_of(ledger)) {
    for (const Ladder& ladder : ladders_) climbs_.push_back({&ladder, ladder.first - 1});
  }

  void run() {
    climb_until_one_holds();
    while (const std::optional<double> best = ledger_.best())
      if (!try_within(*best)) break;
    if (ledger_.best())
      widen_frontier();
    else
      find_closest();
    explain();
  }

 private:
  void climb_until_one_holds() {
    constexpr double growth = 1.3;
    for (double budget = 0; !ledger_.best(); try_within(budget)) {
      std::optional<double> cheapest;
      for (const Climb& climb : climbs_)
        if (climb.failed < climb.top())
          cheapest = std::min(cheapest.value_or(HUGE_VAL), climb.ladder->rungs[climb.failed + 1].cost);
      if (!cheapest) return;
      budget = std::max(budget, *cheapest) * growth;
    }
  }

  // A ladder that has held is bisected. Any other gets all that the budget buys, so that one failure rules it out.
  bool try_within(double budget) {
    std::vector<Attempt> attempts;
    for (Climb& climb : climbs_) {
      const int most = climb.highest_within(budget);
      const int rung = climb.passed && *climb.passed <= most ? (climb.failed + *climb.passed) / 2 : most;
      if (rung > climb.failed && rung != climb.passed) attempts.push_back({&climb, rung});
    }
    attempt(attempts);
    return !attempts.empty();
  }

  void attempt(const std::vector<Attempt>& attempts) {
    std::vector<Combination> candidates;
    for (const auto& [climb, rung] : attempts)
      candidates.push_back(climb->ladder->settings(climb->ladder->rungs[rung]));
    const std::vector<Option> first = ledger_.confirm(candidates);
    std::vector<bool> holds;
    std::vector<std::size_t> owners;
    candidates.clear();
    for (const Option& option : first) {
      for (const Combination& limits : other_batch_limits(*attempts[holds.size()].climb->ladder, option)) {
        candidates.push_back(joined(option.settings, limits));
        owners.push_back(holds.size());
      }
      holds.push_back(option.loss == Loss::none);
    }
    const std::vector<Option> second = ledger_.confirm(candidates);
    for (std::size_t i = 0; i < second.size(); ++i)
      if (second[i].loss == Loss::none) holds[owners[i]] = true;

    for (std::size_t i = 0; i < attempts.size(); ++i) {
      const auto& [climb, rung] = attempts[i];
      climb->is_simulated = true;
      if (holds[i])
        climb->passed = std::min(rung, climb->passed.value_or(rung));
      else
        climb->failed = std::max(climb->failed, first[i].loss == Loss::memory ? climb->top() : rung);
    }
  }

  // Batch limits trade the first token against the later ones, so they can help only where one of those has room.
  std::vector<Combination> other_batch_limits(const Ladder& ladder, const Option& option) const {
    constexpr double within_reach = 1.5;
    if (option.loss != Loss::limit) return {};
    double ttft = 0;
    double tpot = 0;
    for (const Limit& limit : spec_.limits) {
      double& used = is_tpot(limit.metric) ? tpot : ttft;
      used = std::max(used, share(option.reading->times.at(limit.metric), limit.most));
    }
    const Document document = ledger_.with(option.settings);
    const auto limit = [&](std::size_t pool, const std::string& name, std::int64_t value) -> Combination {
      const std::string key = section_of(ladder.duty(pool)) + "." + name;
      if (document.find(key) || document.find("workload." + name)) return {};
      return {setting_of(key, std::max<std::int64_t>(1, value))};
    };
    const std::int64_t tokens = ladder.pools.front().pool.max_batch_tokens;
    const std::size_t last = ladder.pools.size() - 1;
    std::vector<Combination> others;
    if (tpot <= 1 && ttft < within_reach) others = {limit(0, "max_batch_tokens", 2 * tokens)};
    if (ttft <= 1) {
      const Combination chunks = last == 0 ? limit(0, "max_batch_tokens", tokens / 8) : Combination{};
      const ReplicaConfig& decoder = ladder.pools.back();
      const double sequences = decoder.sequences_within(tpot_limit(spec_)) / decoder.pool.parallel.dp;
      const auto batch = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(sequences)));
      others = {chunks};
      if (ttft * within_reach <= 1 && decoder.traffic.rate == 0)
        for (const int part : {1, 4}) others.push_back(joined(chunks, limit(last, "max_batch", batch / part)));
    }
    std::erase_if(others, [](const Combination& limits) { return limits.empty(); });
    return others;
  }

  // What half as much again would buy, in the ladders that have held.
  void widen_frontier() {
    constexpr std::size_t most = 2;
    std::vector<Combination> candidates;
    for (const Climb& climb : climbs_) {
      const int rung = climb.highest_within(1.5 * *ledger_.best());
      if (climb.passed && rung > *climb.passed && !is_tried(climb, rung) && candidates.size() < most)
        candidates.push_back(climb.ladder->settings(climb.ladder->rungs[rung]));
    }
    ledger_.confirm(candidates);
  }

  bool is_tried(const Climb& climb, int rung) const {
    return ledger_.has_tried(climb.ladder->settings(climb.ladder->rungs[rung]));
  }

  // The bounds may have ruled out everything, and a bound does not say how near an option comes.
  void find_closest() {
    constexpr std::size_t most = 4;
    if (std::ranges::any_of(climbs_, &Climb::is_simulated)) return;
    std::vector<Attempt> attempts;
    for (Climb& climb : climbs_)
      if (climb.top() >= 0) attempts.push_back({&climb, climb.top()});
    std::ranges::stable_sort(attempts, {}, [](const Attempt& each) {
      const Ladder& ladder = *each.climb->ladder;
      return ladder.bound_loss == Loss::limit ? 1e9 * ladder.pools.back().pace.step_s
                                              : ladder.pools[0].prefill_s() / ladder.rungs.back().replicas[0];
    });
    attempts.resize(std::min(most, attempts.size()));
    attempt(attempts);
  }

  void explain() {
    for (const Climb& climb : climbs_) {
      const Ladder& ladder = *climb.ladder;
      if (climb.is_simulated) continue;
      if (ladder.first > climb.top())
        ledger_.reject(ladder.settings(), ladder.bound_loss, ladder.bound);
      else
        ledger_.reject(ladder.settings(ladder.rungs[ladder.first]), Loss::outranked,
                       (ladder.bound.empty() ? "" : ladder.bound + ", so ") + "it costs more than the best");
    }
  }

  Ledger& ledger_;
  const PlanSpec& spec_;
  std::vector<Ladder> ladders_;
  std::vector<Climb> climbs_;
};

}  // namespace

void search_serving(Ledger& ledger) { ServingSearch(ledger).run(); }

}  // namespace streamsim
