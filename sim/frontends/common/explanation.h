// Why the two sides of a comparison differ, or why they do not, in sentences.
#pragma once

#include <string>
#include <vector>

#include "frontends/result.h"

namespace streamsim {

// `hints` are the frontend's own reasons, for when nothing is gained.
std::string explain(const ScheduleSpec& schedule, const Comparison& comparison, const Words& hints);

// What the second side saves and what it pays. The terms add up to the difference.
std::string account_of_difference(const Comparison& comparison);

// Why each of these rewrites did not win.
Words reasons_against(const std::vector<Rewrite>& rewrites, const Result& multi);

}  // namespace streamsim
