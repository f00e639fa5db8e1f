#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// What the path's time goes to, and its steps: all of them, or a stretch from the middle of a long one.
std::string critical_path_section(const Side& side, Detail detail);

}  // namespace streamsim
