#pragma once

#include "api/streamsim.h"
#include "cost/registry.h"

namespace streamsim {

struct api::Estimators::State {
  Registry registry;
};

}  // namespace streamsim
