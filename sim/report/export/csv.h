#pragma once

#include <string>

#include "core/text.h"

namespace streamsim {

// One line. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string csv_row(const Words& cells);

// The cells of a line that csv_row wrote.
Words csv_cells(std::string_view line);

}  // namespace streamsim
