#pragma once

// Numbers as people read them.

#include <string>
#include <vector>

namespace streamsim {

std::string rounded(double amount);  // three digits, or the whole number
std::string percent(double fraction);
std::string dollars(double amount);

// The rows to show of a long list of pipeline stages: those at its two ends.
std::vector<std::size_t> rows_at_the_ends(std::size_t count);

}  // namespace streamsim
