#pragma once

// The layouts that a plan tries. A key that the scenario writes keeps its value, and gets no setting.

#include "frontends/model/spec/model_step.h"
#include "study/plan/evaluator.h"
#include "study/plan/plan.h"

namespace streamsim {

// The model and the device that the settings name, whatever their layout. Throws InputError.
Scenario outline_of(const Document& document);

// For one step on exactly this many devices. `dp` is what the others leave. With `only_even`, it must divide a training
// step's batch; the other layouts are of use only to tell the user why they cannot run.
std::vector<Combination> step_layouts(const Document& document, const Scenario& outline, int devices,
                                      bool only_even = false);

// The counts that a step may be spread over, in rising order.
struct DeviceCounts {
  std::vector<int> round;  // 1, 3, 5 or 7 times a power of two, times the pinned degrees
  std::vector<int> between;
};
DeviceCounts device_counts(const Document& document, const PlanSpec& spec);

// For one replica of a server, as keys under `section`.
std::vector<Combination> replica_layouts(const Document& document, const Scenario& outline, const std::string& section);

// A way to run a training layout.
struct TrainingVariant {
  std::int64_t micro_batch;
  Recompute recompute;
  Sharding sharding;
  Pipeline pipeline;
  int vpp;

  ModelStep applied_to(ModelStep step) const;
  Combination settings(const ModelStep& written) const;
};

std::vector<TrainingVariant> training_variants_of(const Document& document, const ModelStep& step);

// The least that the fullest device holds of weights and, in training, of gradients and the optimiser's state.
Bytes least_state(const ModelStep& step, const ModelFacts& facts);

// Why a layout could not even load its weights, which takes no simulation to tell.
struct LoadFailure {
  RejectReason rejection;
  std::string reason;
};
std::optional<LoadFailure> why_it_cannot_load(const Scenario& scenario, const ModelFacts& facts);

}  // namespace streamsim
