#pragma once

// What sweeps, plans and validation share. Each is a function from a Document to a typed result, which prints nothing
// and writes no file.
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>

#include "scenario/document.h"
#include "study/answer.h"

namespace streamsim {

class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the study was cancelled") {}
};

// Lets a caller watch and stop a study. The callbacks are called before the first simulation and after each one: one
// call at a time, on any of the study's threads. Either may be left empty.
struct Monitor {
  std::function<void(std::size_t done, std::size_t total)> on_progress;
  std::function<bool()> is_cancelled;  // true lets the running simulations end, and the study then throws Cancelled

  void update(std::size_t done, std::size_t total) const {
    if (on_progress) on_progress(done, total);
    if (is_cancelled && is_cancelled()) throw Cancelled();
  }
};

// A Result holds a whole timeline, so a study keeps only a few figures of each, and what this makes of the rest.
using Describe = std::function<std::string(const Scenario&, const RunResult&)>;

// As answer(), but whatever stops the scenario is thrown as an InputError at its place in the document.
RunResult answer_or_blame(const Document& document, const Scenario& scenario, const RunOptions& options);

}  // namespace streamsim
