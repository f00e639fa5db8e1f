#pragma once

#include <optional>
#include <string>

#include "frontends/model/spec/model_step.h"

namespace streamsim {

// A checkpoint's scales cannot be cut. Names a weight that the layout would cut inside a block, and what to do instead.
std::optional<std::string> unloadable_shard(const ModelStep& step);

}  // namespace streamsim
