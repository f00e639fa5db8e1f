// Searches the layouts of one step, on each count of devices in order of cost.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "frontends/model/spec/model_step.h"
#include "study/plan/training_search.h"

namespace streamsim {
namespace {

struct Start {
  Combination settings;
  Scenario outline;
  ModelFacts facts;
};

// One of Evaluator::starts(), on some number of devices.
struct Size {
  std::size_t start;
  int devices;
};

// The products with the weights, at the device's peak. The embedding multiplies nothing.
Time least_time(const Start& start, int devices) {
  const auto& step = model_step(start.outline);
  double peak = 1;
  for (const DType dtype : {step.precision.activations, step.precision.base(), DType::bf16})
    peak = std::max(peak, start.outline.cluster.device.matrix[dtype].per_second);
  for (const FormatRule& rule : step.precision.except)
    peak = std::max(peak, start.outline.cluster.device.matrix[rule.format.activations].per_second);
  const auto [width, vocab, slices] = step.model.layer_embedding;
  const auto weights = static_cast<double>(start.facts.active_parameters - 2 * step.model.vocab * step.model.hidden -
                                           width * vocab * slices);
  const double tokens = static_cast<double>(step.workload.batch) * static_cast<double>(step.workload.tokens);
  const double time = (is_training(start.outline) ? 6 : 2) * std::max(0.0, weights) * tokens / peak / devices;
  return from_seconds(std::min(time, 1e6));
}

class StepSearch {
 public:
  // On one of the plan's kinds of device.
  StepSearch(Evaluator& evaluator, std::size_t kind)
      : evaluator_(evaluator), spec_(evaluator.spec()), training_(evaluator) {
    const std::vector<Combination> starts = evaluator.starts();
    for (std::size_t start = 0; start < starts.size(); ++start)
      if (evaluator.kind_of(start) == kind) add_sizes(starts[start]);
  }

  void run() {
    try_round_counts();
    try_counts_between();
  }

 private:
  using Rounds = std::map<double, std::vector<Size>>;  // in the order to try them

  // Sizes of equal cost are tried together, the most promising first. Two more rounds after the last gain fill the
  // frontier.
  void try_round_counts() {
    constexpr int rounds_after = 2;
    const bool tries_all = spec_.phase != Phase::train && spec_.minimize == Objective::step_time;
    int idle_rounds = 0;
    for (const auto& [cost, sizes] : round_) {
      std::vector<LoadedLayout> layouts;
      for (const Size& size : sizes) {
        if (idle_rounds >= rounds_after && !tries_all)
          reject(size, RejectReason::outranked,
                 spec_.minimize == Objective::step_time ? "not tried: fewer devices had stopped gaining"
                                                        : "not tried: it costs more than the best");
        else
          add_round_size(size, cost == round_.rbegin()->first, layouts);
      }
      if (layouts.empty()) continue;
      const std::optional<double> before = evaluator_.best();
      simulate(layouts, spec_.devices || 2 * layouts.front().scenario.cluster.devices > spec_.max_devices);
      idle_rounds = before && evaluator_.best() == before ? idle_rounds + 1 : 0;
    }
  }

  // Any other count may suit the batch, the layers or the experts better. A large or a training step is slow to
  // simulate, and gets only the counts just short of the best one so far.
  void try_counts_between() {
    constexpr int always_tried = 128;
    constexpr double just_short = 0.7;
    constexpr int most_rounds = 160;
    const bool has_leader = evaluator_.leader() != nullptr;
    const int reached = has_leader ? evaluator_.leader()->performance->devices : spec_.max_devices;
    const bool is_timed = spec_.minimize == Objective::step_time;
    int rounds = 0;
    for (const auto& [cost, sizes] : between_) {
      if (rounds == most_rounds || (!is_timed && cost >= evaluator_.best().value_or(HUGE_VAL))) return;
      std::vector<LoadedLayout> layouts;
      for (const Size& size : sizes) {
        const bool is_near = size.devices > (is_timed && has_leader ? 1 : just_short) * reached;
        const bool is_quick = spec_.phase != Phase::train && size.devices <= always_tried;
        const Time least = least_time(starts_[size.start], size.devices);
        const bool may_win = !is_timed || seconds(least) < evaluator_.best().value_or(HUGE_VAL);
        if ((is_near || is_quick) && may_win && !misses_the_limit(least)) add_layouts(size, true, layouts);
      }
      if (layouts.empty()) continue;
      simulate(layouts, false);
      ++rounds;
    }
  }

  bool misses_the_limit(Time time) const { return !spec_.limits.empty() && time > spec_.limits[0].most; }

  void reject(const Size& size, RejectReason rejection, std::string reason) {
    evaluator_.reject(settings_of(size), Hardware().add(starts_[size.start].outline.cluster.device, size.devices),
                      rejection, std::move(reason));
  }

  Combination settings_of(const Size& size) const {
    const Combination& start = starts_[size.start].settings;
    if (evaluator_.with(start).find("cluster.devices")) return start;
    return joined(start, {setting_of("cluster.devices", size.devices)});
  }

  void add_sizes(const Combination& settings) {
    const Document document = evaluator_.with(settings);
    const Scenario outline = outline_of(document);
    starts_.push_back({settings, outline, facts_of(model_step(outline).model)});
    const auto add = [&](int devices, Rounds& rounds) {
      const Size size{starts_.size() - 1, devices};
      const double cost = evaluator_.cost_of(outline.cluster.device, devices);
      if (devices > spec_.max_devices)
        reject(size, RejectReason::devices,
               fmt::format("needs {}, over {}", counted(devices, "device"), spec_.max_devices));
      else
        rounds[spec_.minimize == Objective::step_time ? -cost : cost].push_back(size);
    };
    const DeviceCounts counts = device_counts(document, spec_);
    for (const int devices : counts.round) add(devices, round_);
    for (const int devices : counts.between) add(devices, between_);
  }

  // The largest sizes pass the bound on time regardless, to show how near they come.
  void add_round_size(const Size& size, bool is_last, std::vector<LoadedLayout>& layouts) {
    const Time least = least_time(starts_[size.start], size.devices);
    const bool is_largest = is_last || 2 * size.devices > spec_.max_devices;
    if (misses_the_limit(least) && !is_largest)
      reject(size, RejectReason::limit,
             fmt::format("its arithmetic alone takes {} at the devices' peak, over {}", to_text(least),
                         to_text(spec_.limits[0].most)));
    else if (!add_layouts(size, false, layouts))
      reject(size, RejectReason::impossible,
             fmt::format("no layout with the pinned keys uses {}", counted(size.devices, "device")));
  }

  // Whether the size has any.
  bool add_layouts(const Size& size, bool only_even, std::vector<LoadedLayout>& layouts) {
    const Start& start = starts_[size.start];
    const std::vector<Combination> found =
        step_layouts(evaluator_.with(start.settings), start.outline, size.devices, only_even);
    for (const Combination& layout : found) {
      const Combination settings = joined(settings_of(size), layout);
      if (auto scenario = evaluator_.load(settings, Hardware().add(start.outline.cluster.device, size.devices)))
        layouts.push_back({size.start, settings, std::move(*scenario), start.facts});
    }
    return !found.empty();
  }

  // A step of inference is cheap enough to simulate every layout whose weights fit.
  void simulate(const std::vector<LoadedLayout>& layouts, bool shows_nearest) {
    if (spec_.phase == Phase::train) return training_.run(layouts, evaluator_.best() ? 2 : 8, shows_nearest);
    std::vector<Combination> candidates;
    for (const LoadedLayout& layout : layouts) {
      if (const auto failure = why_it_cannot_load(layout.scenario, layout.facts))
        evaluator_.reject(layout.settings, hardware_of(layout.scenario), failure->rejection, failure->reason);
      else
        candidates.push_back(layout.settings);
    }
    evaluator_.confirm(candidates);
  }

  Evaluator& evaluator_;
  const PlanSpec& spec_;
  TrainingSearch training_;
  std::vector<Start> starts_;
  Rounds round_;
  Rounds between_;
};

}  // namespace

void search_steps(Evaluator& evaluator) {
  for (std::size_t kind = 0; kind < evaluator.kinds(); ++kind) {
    evaluator.count_best_from(evaluator.tried_count());
    StepSearch(evaluator, kind).run();
  }
  evaluator.count_best_from(0);
}

}  // namespace streamsim
