#include "scenario/scenario.h"

#include "frontends/model/model_frontend.h"

namespace streamsim {

const ModelStep* find_model_step(const Scenario& scenario) {
  const auto* model = dynamic_cast<const ModelFrontend*>(scenario.frontend.get());
  return model ? &model->step() : nullptr;
}

const ModelStep& model_step(const Scenario& scenario) {
  return dynamic_cast<const ModelFrontend&>(*scenario.frontend).step();
}

Scenario with_step(Scenario scenario, ModelStep step) {
  scenario.frontend = std::make_shared<ModelFrontend>(std::move(step));
  return scenario;
}

bool is_training(const Scenario& scenario) {
  const ModelStep* step = find_model_step(scenario);
  return step != nullptr && step->workload.phase == Phase::train;
}

bool is_serving(const Scenario& scenario) {
  const ModelStep* step = find_model_step(scenario);
  return step != nullptr && step->serving.has_value();
}

}  // namespace streamsim
