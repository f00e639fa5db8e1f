#pragma once

// Why the two sides of a comparison differ, or why they do not, in sentences.

#include <string>
#include <vector>

#include "frontends/result.h"

namespace streamsim {

// `hints` are the frontend's own reasons, for when nothing is gained.
std::string explain(const ScheduleSpec& schedule, const Comparison& comparison, const Words& hints);

// A time that sets the sides apart: two digits, unless the comparison is exact.
std::string about(Time time, const Comparison& comparison);

// What the second side saves and what it pays. The terms add up to the difference.
std::string account_of_difference(const Comparison& comparison);

// Why each of these rewrites did not win.
Words reasons_against(const std::vector<Rewrite>& rewrites, const Result& multi);

}  // namespace streamsim
