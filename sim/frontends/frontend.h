#pragma once

// A frontend is a source of work: a model, a hand-written graph, a dataflow program or a replayed trace. Each has a
// folder with its spec, its keys, its builder, its search space and its Summary, and a row in
// scenario/read_scenario.cpp. The layers below see only graphs and jobs.

#include <optional>
#include <string>

#include "frontends/result.h"
#include "schedule/setup.h"

namespace streamsim {

class Frontend {
 public:
  virtual ~Frontend() = default;

  virtual std::string name() const = 0;  // the report's title, where the scenario gives none

  // Throws ScenarioError for work that cannot run, and UnsafeProgram.
  virtual Result simulate(const Setup& setup, const RunOptions& options) const = 0;

  // The job whose operators `schedule.program` names. Empty where only a search can settle what they are.
  virtual std::optional<Job> job(const Setup& setup, const RunOptions& options) const = 0;

  virtual bool takes_rewrites() const { return true; }
};

}  // namespace streamsim
