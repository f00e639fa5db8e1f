#pragma once

#include "config/syntax/node.h"
#include "frontends/replay/kineto/recording.h"

namespace streamsim {

// From the trace, or the folder of traces, that `reference` names.
Recording read_recording(const Node& reference);

}  // namespace streamsim
