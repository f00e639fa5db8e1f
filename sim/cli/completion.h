#pragma once

#include "cli/commands.h"

namespace streamsim {

// A script for the shell that the operand names, written from the tables of commands, flags and presets.
Answer completion_script(const Arguments& arguments);

}  // namespace streamsim
