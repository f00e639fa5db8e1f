#pragma once

#include "cli/commands.h"

namespace streamsim {

Answer validate_runs(const Arguments& arguments);

}  // namespace streamsim
