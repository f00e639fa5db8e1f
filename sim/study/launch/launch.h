#pragma once

// The command lines that start a scenario on real hardware. docs/launch.md says which key becomes which flag.

#include "core/text.h"
#include "scenario/scenario.h"

namespace streamsim {

// Lines for bash: servers of vLLM, SGLang or TensorRT-LLM, or a run of Megatron-LM. Those that start with '#' say where
// to run the next, or what of the scenario no flag gives. Empty for a source other than a whole model, and where the
// software has no launcher for the phase.
Words launch_lines(const Scenario& scenario);

}  // namespace streamsim
