#pragma once

#include "cli/commands.h"

namespace streamsim {

Answer sweep_scenario(const Arguments& arguments);

}  // namespace streamsim
