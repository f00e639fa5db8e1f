#pragma once

#include "config/syntax/node.h"
#include "core/text.h"
#include "frontends/replay/kineto/recording.h"

namespace streamsim {

// From the trace, or the folder of traces, that `reference` names. A kernel whose name holds one of `comm_names` is
// communication, whatever else it is called.
Recording read_recording(const Node& reference, const Words& comm_names = {});

}  // namespace streamsim
