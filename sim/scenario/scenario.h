#pragma once

// A scenario as typed values: a source of work, and the setup that it runs under.

#include <memory>
#include <string>

#include "frontends/frontend.h"
#include "schedule/setup.h"

namespace streamsim {

struct ModelStep;

struct Scenario : Setup {
  std::string name;
  std::shared_ptr<const Frontend> frontend;
};

// Serving and planning are for models alone, so they look behind the frontend.
const ModelStep* find_model_step(const Scenario& scenario);  // null for any other source
const ModelStep& model_step(const Scenario& scenario);
Scenario with_step(Scenario scenario, ModelStep step);
bool is_training(const Scenario& scenario);
bool is_serving(const Scenario& scenario);

}  // namespace streamsim
