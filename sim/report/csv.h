#pragma once

#include <string>

#include "core/text.h"

namespace streamsim {

// One line. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_row(const Words& cells);

}  // namespace streamsim
