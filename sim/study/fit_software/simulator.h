#pragma once

// Simulates runs under the profile at any point of a fit.

#include <string>
#include <vector>

#include "study/fit_software/estimate.h"
#include "study/validate/validate.h"

namespace streamsim::fitting {

class Simulator {
 public:
  // `expected` is about how many simulations there will be, for the monitor.
  Simulator(std::string software, std::vector<Constant> constants, int jobs, Monitor monitor, std::size_t expected)
      : software_(std::move(software)),
        constants_(std::move(constants)),
        jobs_(jobs),
        monitor_(std::move(monitor)),
        expected_(expected) {}

  std::vector<ScoredRun> score(const std::vector<MeasuredRun>& runs, const Point& x);

  // From the runs' scores at `x`, and one more simulation for each constant that a run can depend on. Values that none
  // moves, such as sizes, are left out.
  LinearModel linearise(const std::vector<MeasuredRun>& runs, const std::vector<ScoredRun>& scored, const Point& x);

 private:
  MeasuredRun moved_to(MeasuredRun run, const Point& x) const;
  std::vector<ScoredRun> simulate(const std::vector<MeasuredRun>& runs);

  std::string software_;
  std::vector<Constant> constants_;
  int jobs_;
  Monitor monitor_;
  std::size_t expected_;
  std::size_t done_ = 0;
};

// The keys that the run writes beside the name of its profile stay, and win over `values`.
Document under_profile(const Document& run, const std::string& software,
                       const std::vector<std::pair<std::string_view, std::string>>& values = {});

// The logarithm of the prediction over the measurement, where there is one.
std::optional<double> log_error(const ScoredValue& value);

}  // namespace streamsim::fitting
