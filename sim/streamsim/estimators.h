#pragma once

#include "cost/registry.h"
#include "streamsim/streamsim.h"

namespace streamsim {

struct api::Estimators::State {
  Registry registry;
};

}  // namespace streamsim
