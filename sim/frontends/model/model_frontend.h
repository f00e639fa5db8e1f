#pragma once

// One step of a transformer, under a scenario's `model`, `workload` and `parallel`. A workload of requests is read here
// too, but serving/ runs it, as many such steps.

#include <memory>
#include <optional>
#include <string>

#include "frontends/frontend.h"
#include "frontends/model/spec/model_step.h"

namespace streamsim {

class Fields;

class ModelFrontend : public Frontend {
 public:
  explicit ModelFrontend(ModelStep step) : step_(std::move(step)) {}
  static std::shared_ptr<const Frontend> read(const Fields& scenario, Setup& setup);

  const ModelStep& step() const { return step_; }

  std::string name() const override { return step_.model.name; }
  Result simulate(const Setup& setup, const RunOptions& options) const override;
  std::optional<Job> job(const Setup& setup, const RunOptions& options) const override;

 private:
  ModelStep step_;
};

Result simulate_step(const Setup& setup, const ModelStep& step, const RunOptions& options = {});

// It refers to the setup and the step.
SearchSpace model_space(const Setup& setup, const ModelStep& step, const MicroBatches& micro_batches = {});

}  // namespace streamsim
