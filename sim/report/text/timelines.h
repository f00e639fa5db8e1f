#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// A section that draws each side on one scale, with a row for each stream of the rank that ends last. It shows their
// excerpt: in training, the last backward pass of a layer.
std::string text_timelines(const Sides& sides);

}  // namespace streamsim
