#pragma once

#include "cli/commands.h"

namespace streamsim {

Answer plan_scenario(const Arguments& arguments);

}  // namespace streamsim
