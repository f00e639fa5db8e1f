// Searches the layouts of one step, on each count of devices in order of cost.
#include <fmt/core.h>

#include <algorithm>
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
  explicit StepSearch(Evaluator& evaluator) : evaluator_(evaluator), spec_(evaluator.spec()), training_(evaluator) {}

  // Sizes of equal cost are tried together, the most promising first. Two more rounds after the last gain fill the
  // frontier.
  void run() {
    constexpr int rounds_after = 2;
    const bool trains = spec_.phase == Phase::train;
    const bool tries_all = !trains && spec_.minimize == Objective::step_time;
    const std::map<double, std::vector<Size>> rounds = sizes_by_cost();
    int idle_rounds = 0;
    for (const auto& [cost, sizes] : rounds) {
      std::vector<LoadedLayout> layouts;
      for (const Size& size : sizes) {
        if (idle_rounds >= rounds_after && !tries_all)
          evaluator_.reject(settings_of(size), RejectReason::outranked,
                            spec_.minimize == Objective::step_time ? "not tried: fewer devices had stopped gaining"
                                                                   : "not tried: it costs more than the best");
        else
          add_layouts(size, cost == rounds.rbegin()->first, layouts);
      }
      if (layouts.empty()) continue;
      const std::optional<double> before = evaluator_.best();
      if (trains)
        training_.run(layouts, before ? 2 : 8);
      else
        confirm(layouts);
      idle_rounds = before && evaluator_.best() == before ? idle_rounds + 1 : 0;
    }
  }

 private:
  Combination settings_of(const Size& size) const {
    const Combination& start = starts_[size.start].settings;
    if (evaluator_.with(start).find("cluster.devices")) return start;
    return joined(start, {setting_of("cluster.devices", size.devices)});
  }

  std::map<double, std::vector<Size>> sizes_by_cost() {
    std::map<double, std::vector<Size>> rounds;
    for (const Combination& settings : evaluator_.starts()) {
      const Document document = evaluator_.with(settings);
      const Scenario outline = outline_of(document);
      starts_.push_back({settings, outline, facts_of(model_step(outline).model)});
      for (const int devices : device_counts(document, spec_)) {
        const Size size{starts_.size() - 1, devices};
        const double cost = evaluator_.cost_of(outline.cluster.device, devices);
        if (devices > spec_.max_devices)
          evaluator_.reject(settings_of(size), RejectReason::devices,
                            fmt::format("needs {}, over {}", counted(devices, "device"), spec_.max_devices));
        else
          rounds[spec_.minimize == Objective::step_time ? -cost : cost].push_back(size);
      }
    }
    return rounds;
  }

  // The largest sizes pass the bound on time regardless, to show how near they come.
  void add_layouts(const Size& size, bool is_last, std::vector<LoadedLayout>& layouts) {
    const Start& start = starts_[size.start];
    const Combination sized = settings_of(size);
    const Time least = least_time(start, size.devices);
    const bool is_largest = is_last || 2 * size.devices > spec_.max_devices;
    if (!spec_.limits.empty() && least > spec_.limits[0].most && !is_largest)
      return evaluator_.reject(sized, RejectReason::limit,
                               fmt::format("its arithmetic alone takes {} at the devices' peak, over {}",
                                           to_text(least), to_text(spec_.limits[0].most)));
    const std::vector<Combination> found = step_layouts(evaluator_.with(start.settings), start.outline, size.devices);
    if (found.empty())
      evaluator_.reject(sized, RejectReason::impossible,
                        fmt::format("no layout with the pinned keys uses {}", counted(size.devices, "device")));
    for (const Combination& layout : found) {
      const Combination settings = joined(sized, layout);
      if (std::optional<Scenario> scenario = evaluator_.load(settings))
        layouts.push_back({size.start, settings, std::move(*scenario), start.facts});
    }
  }

  // A step of inference is cheap enough to simulate every layout whose weights fit.
  void confirm(const std::vector<LoadedLayout>& layouts) {
    std::vector<Combination> candidates;
    for (const LoadedLayout& layout : layouts) {
      if (const auto failure = why_it_cannot_load(layout.scenario, layout.facts))
        evaluator_.reject(layout.settings, failure->rejection, failure->reason);
      else
        candidates.push_back(layout.settings);
    }
    evaluator_.confirm(candidates);
  }

  Evaluator& evaluator_;
  const PlanSpec& spec_;
  TrainingSearch training_;
  std::vector<Start> starts_;
};

}  // namespace

void search_steps(Evaluator& evaluator) { StepSearch(evaluator).run(); }

}  // namespace streamsim
