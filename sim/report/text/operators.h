#pragma once

#include <string>

#include "report/views.h"

namespace streamsim {

// The operators of the rank that ends last, summed over layers and batch parts, the costliest first. A comparison
// takes both columns from the rank that ends last on one stream.
std::string operator_table(const Result& result);
std::string operator_table(const Comparison& comparison);

// Sections with every operator on every simulated rank, and the stream program.
std::string operator_listing(const Side& side);

}  // namespace streamsim
