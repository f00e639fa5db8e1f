#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// A section that draws each side on one scale, with a row for each stream of the rank that ends last. It shows the
// middle layer (in training, its last backward pass), or the whole graph where nothing repeats.
std::string text_timelines(const Sides& sides, std::string_view repeat_noun);

}  // namespace streamsim
