#pragma once

// Simulates the operating point that promises most at each speed for a user. Each result corrects the estimates of the
// points like it, which may bring others to the front, so this takes a few rounds.
#include "study/pareto/operating_points.h"

namespace streamsim {

// These two give options that no other beats in both rates, the slowest for a user first.
std::vector<Option> search_curve(Evaluator& evaluator, std::vector<OperatingPoint> points);
std::vector<Option> unbeaten_among(std::vector<Option> options);

}  // namespace streamsim
