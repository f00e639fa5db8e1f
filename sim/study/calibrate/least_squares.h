#pragma once

#include <functional>
#include <span>
#include <vector>

namespace streamsim {

using Residuals = std::function<void(std::span<const double> x, std::span<double> residuals)>;

// Levenberg-Marquardt from `start`. There must be at least as many residuals as unknowns. The only user of Eigen.
std::vector<double> least_squares(const Residuals& residuals, std::size_t count, std::vector<double> start);

}  // namespace streamsim
