#pragma once

#include "core/text.h"
#include "frontends/model/spec/model_step.h"
#include "graph/workload.h"

// What a model's step assumes.
namespace streamsim {

Words caveats_of(const ModelStep& step);

// Memory that no tensor accounts for: libraries' scratch space, and buffers for each kind of rank group.
Bytes workspace_of(const Workload& workload);

}  // namespace streamsim
