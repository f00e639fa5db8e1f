#pragma once

#include <string>

#include "core/page.h"

namespace streamsim {

// One file that needs no network. It ends with the version of the program.
std::string html(const Page& page);

}  // namespace streamsim
