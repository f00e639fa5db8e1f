#include "study/pareto/curve_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "study/plan/trial.h"

namespace streamsim {
namespace {

TokenRates rates_of(const Option& option) {
  const SteadyRates& steady = *option.performance->steady;
  return {steady.tokens_per_s_per_user, steady.tokens_per_s_per_device};
}

class CurveSearch {
 public:
  CurveSearch(Evaluator& evaluator, std::vector<OperatingPoint> points)
      : evaluator_(evaluator), spec_(evaluator.spec()), starts_(evaluator.starts()), open_(std::move(points)) {}

  std::vector<Option> run() && {
    const int rounds = spec_.limits.empty() ? 6 : 10;
    for (int round = 0; round < rounds; ++round) simulate(most_promising());
    add_clients_while_they_gain();
    return unbeaten_among(without_near_ties());
  }

 private:
  struct Lesson {
    OperatingPoint point;
    TokenRates simulated;
  };

  struct Found {
    OperatingPoint point;
    Option option;
  };

  // The estimates level off where the front end should be full, and the simulation may get there later.
  void add_clients_while_they_gain() {
    constexpr double growth = 1.25;
    constexpr double gain = 1.02;
    for (double reached = 0; !found_.empty();) {
      const Found& top =
          *std::ranges::max_element(found_, {}, [](const Found& each) { return rates_of(each.option).per_device; });
      if (top.point.is_split() || is_paced(top.point) || rates_of(top.option).per_device < gain * reached) return;
      reached = rates_of(top.option).per_device;
      const auto next = std::ranges::find_if(open_, [&](const OperatingPoint& point) {
        return point.decode == top.point.decode && point.clients >= growth * top.point.clients;
      });
      if (next == open_.end()) return;
      const OperatingPoint point = *next;
      open_.erase(next);
      simulate({point});
    }
  }

  // More load on the same deployment that gains next to nothing only lengthens its queue.
  std::vector<Option> without_near_ties() {
    constexpr double gain = 1.01;
    std::ranges::stable_sort(found_, {}, [](const Found& each) { return each.point.clients; });
    std::vector<Found> kept;
    for (Found& each : found_) {
      const auto does_as_well = [&](const Found& lighter) {
        return lighter.point.prefill == each.point.prefill && lighter.point.decode == each.point.decode &&
               lighter.point.replicas == each.point.replicas && comes_within(gain, lighter, rates_of(each.option));
      };
      if (std::ranges::none_of(kept, does_as_well)) kept.push_back(std::move(each));
    }
    std::vector<Option> options;
    for (Found& each : kept) options.push_back(std::move(each.option));
    return options;
  }

  static bool comes_within(double factor, const Found& found, const TokenRates& rates) {
    const TokenRates own = rates_of(found.option);
    return factor * own.per_user >= rates.per_user && factor * own.per_device >= rates.per_device;
  }

  // By the nearest simulated point with the same decode layout. One with another prefill layout counts as further.
  TokenRates corrected(const OperatingPoint& point) const {
    TokenRates rates = point.estimate;
    double least = HUGE_VAL;
    for (const auto& [other, simulated] : lessons_) {
      if (other.decode != point.decode) continue;
      const double ratio = other.estimate.per_user / point.estimate.per_user;
      const double distance = std::max(ratio, 1 / ratio) * (other.prefill == point.prefill ? 1 : 2);
      if (distance >= least) continue;
      least = distance;
      rates = {point.estimate.per_user * simulated.per_user / other.estimate.per_user,
               point.estimate.per_device * simulated.per_device / other.estimate.per_device};
    }
    return rates;
  }

  bool is_worth_trying(const TokenRates& rates) const {
    constexpr double gain = 1.03;
    const std::optional<Time> tpot = spec_.tpot_limit();
    if (tpot && !lessons_.empty() && rates.per_user * seconds(*tpot) < 1) return false;
    return std::ranges::none_of(found_, [&](const Found& each) { return comes_within(gain, each, rates); });
  }

  // Takes them out of those that are open.
  std::vector<OperatingPoint> most_promising() {
    constexpr double band = 1.12;  // of speeds for a user
    struct Leader {
      std::size_t index = 0;
      double merit = 0;
    };
    std::map<int, Leader, std::greater<>> leaders;
    for (std::size_t index = 0; index < open_.size(); ++index) {
      const TokenRates rates = corrected(open_[index]);
      // Of two that do equally well, the smaller is easier to run, and quicker to simulate.
      const double merit = rates.per_device * std::sqrt(rates.per_user) / std::pow(open_[index].clients, 0.01);
      Leader& leader = leaders[static_cast<int>(std::floor(std::log(rates.per_user) / std::log(band)))];
      if (merit > leader.merit && is_worth_trying(rates)) leader = {index, merit};
    }
    std::vector<OperatingPoint> chosen;
    double most = 0;
    for (const auto& [speed, leader] : leaders) {
      // The fastest is tried whatever the limit, to show how near the frontier comes.
      const std::optional<Time> tpot = spec_.tpot_limit();
      if (tpot && !chosen.empty() && std::pow(band, speed + 1) * seconds(*tpot) < 1) break;
      if (leader.merit == 0 || corrected(open_[leader.index]).per_device <= most) continue;
      most = corrected(open_[leader.index]).per_device;
      chosen.push_back(open_[leader.index]);
      open_[leader.index].clients = 0;
    }
    std::erase_if(open_, [](const OperatingPoint& point) { return point.clients == 0; });
    return chosen;
  }

  // Clients all start at once, and their first prompts queue. So a limit on the first token needs arrivals at a rate.
  bool is_paced(const OperatingPoint& point) const {
    return spec_.ttft_limit() && (!point.decode->traffic.is_trace || point.decode->traffic.rate > 0);
  }

  Combination load_of(const OperatingPoint& point, double least_count) const {
    constexpr double requests_each = 8;
    const Traffic& traffic = point.decode->traffic;
    const double count = std::max(least_count, requests_each * std::round(point.clients));
    const auto setting = [](const std::string& key, const std::string& value) {
      return setting_of("workload.requests." + key, value);
    };
    Combination load;
    if (!traffic.is_trace) load.push_back(setting("count", fmt::format("{:.0f}", count)));
    if (!is_paced(point))
      load.push_back(setting("concurrency", fmt::format("{:.0f}", std::round(point.clients))));
    else if (traffic.is_trace)
      load.push_back(setting("rate_scale", fmt::format("{:.3g}", point.rate / traffic.rate)));
    else
      load.push_back(setting("rate", fmt::format("{:.3g}/s", point.rate)));
    return load;
  }

  Combination settings_of(const OperatingPoint& point, double least_count) const {
    Combination all = joined(starts_[point.prefill->start], point.prefill->settings);
    if (!point.is_split()) return joined(std::move(all), load_of(point, least_count));
    if (!point.prefill->pins_replicas)
      all.push_back(setting_of(section_of(PoolRole::prefill) + ".replicas", point.replicas[0]));
    all = joined(std::move(all), point.decode->settings);
    if (!point.decode->pins_replicas)
      all.push_back(setting_of(section_of(PoolRole::decode) + ".replicas", point.replicas[1]));
    return joined(std::move(all), load_of(point, least_count));
  }

  // Near saturation a queue takes thousands of requests to reach its length, so such a point is run again for longer.
  std::vector<Option> options_at(const std::vector<OperatingPoint>& points) {
    constexpr double long_run = 6000;
    constexpr double near_the_limit = 0.4;
    std::vector<Combination> candidates;
    for (const OperatingPoint& point : points) candidates.push_back(settings_of(point, is_paced(point) ? 1000 : 100));
    std::vector<Option> options = evaluator_.confirm(candidates);
    candidates.clear();
    std::vector<std::size_t> doubted;
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!is_paced(points[i]) || points[i].decode->traffic.is_trace || !options[i].is_feasible() ||
          misses_of(*options[i].performance, spec_).queue < near_the_limit)
        continue;
      doubted.push_back(i);
      candidates.push_back(settings_of(points[i], long_run));
    }
    std::vector<Option> longer = evaluator_.confirm(candidates);
    for (std::size_t i = 0; i < doubted.size(); ++i) options[doubted[i]] = std::move(longer[i]);
    return options;
  }

  void simulate(const std::vector<OperatingPoint>& points) {
    const std::vector<Option> options = options_at(points);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const OperatingPoint& point = points[i];
      const std::optional<Performance>& performance = options[i].performance;
      if (!performance || !performance->has_room()) {
        const bool is_of_prefill =
            performance && performance->load.cache_tokens[0] <= performance->load.cache_tokens[1];
        std::erase_if(open_, [&](const OperatingPoint& other) {
          return is_of_prefill ? other.prefill == point.prefill : other.decode == point.decode;
        });
        continue;
      }
      if (performance->steady && performance->steady->tokens_per_s_per_user > 0) {
        lessons_.push_back({point, rates_of(options[i])});
        if (options[i].is_feasible()) found_.push_back({point, options[i]});
      }
      rule_out(point, misses_of(*performance, spec_));
    }
  }

  void rule_out(const OperatingPoint& point, const Misses& misses) {
    std::erase_if(open_, [&](const OperatingPoint& other) {
      return (misses.queue > 1 && other.prefill == point.prefill && other.pressure >= 0.95 * point.pressure &&
              other.replicas[0] <= 2 * point.replicas[0]) ||
             (misses.tpot > 1 && other.decode == point.decode &&
              other.estimate.per_user <= 1.02 * point.estimate.per_user);
    });
  }

  Evaluator& evaluator_;
  const PlanSpec& spec_;
  std::vector<Combination> starts_;
  std::vector<OperatingPoint> open_;
  std::vector<Lesson> lessons_;
  std::vector<Found> found_;
};

}  // namespace

std::vector<Option> unbeaten_among(std::vector<Option> options) {
  std::ranges::stable_sort(options, {}, [](const Option& option) {
    return std::pair(-rates_of(option).per_user, -rates_of(option).per_device);
  });
  std::vector<Option> unbeaten;
  for (Option& option : options)
    if (unbeaten.empty() || rates_of(option).per_device > rates_of(unbeaten.back()).per_device)
      unbeaten.push_back(std::move(option));
  std::ranges::reverse(unbeaten);
  return unbeaten;
}

std::vector<Option> search_curve(Evaluator& evaluator, std::vector<OperatingPoint> points) {
  return CurveSearch(evaluator, std::move(points)).run();
}

}  // namespace streamsim
