#pragma once

#include <string>
#include <variant>

#include "config/axes.h"
#include "scenario/document.h"
#include "scenario/simulate.h"

namespace streamsim {

struct Simulated {
  Scenario scenario;
  Result result;
};

// A point that ran, or the reason why it could not, in one line.
using PointOutcome = std::variant<Simulated, std::string>;

// The combinations under a document's `sweep` key. Points may run on any thread.
class Sweep {
 public:
  explicit Sweep(const Document& document);

  const Axes& axes() const { return axes_; }
  std::size_t size() const { return combination_count(axes_); }

  PointOutcome run(std::size_t point, const RunOptions& options) const;

  // Throws the whole report of a point that cannot run, with its source line.
  Simulated simulate(std::size_t point, const RunOptions& options) const;

 private:
  Axes axes_;
  Document base_;
};

}  // namespace streamsim
