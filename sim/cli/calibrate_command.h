#pragma once

#include "cli/commands.h"

namespace streamsim {

Answer calibrate_device(const Arguments& arguments);

}  // namespace streamsim
