#pragma once

#include "api/streamsim.h"
#include "cost/registry.h"

namespace streamsim {

struct api::Estimators::State {
  Registry registry;
};

StackedEstimator stacked_estimator(std::string name, std::function<api::Answer(const api::Operator&)> ask);

}  // namespace streamsim
