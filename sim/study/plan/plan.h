#pragma once

// Searches the devices and layouts that a scenario leaves open, for the best one that meets its limits.
#include <optional>
#include <string>
#include <vector>

#include "study/plan/option.h"
#include "study/study.h"

namespace streamsim {

// The margin: what becomes of the plan if the times are at the slow end of the winner's range.
struct SlowerKernels {
  double scale = 1;
  Option winner;               // simulated again
  std::optional<Option> best;  // planned again, where the winner no longer holds
  std::string first_token;     // a warning, where that one's own range passes a limit
};

// A change that the scenario leaves open, and that a plan does not make by itself as it may alter the answers' quality
// or needs a draft model.
struct Saving {
  enum Change : std::uint8_t { fp8_cache, drafting };
  Change change = fp8_cache;
  Combination settings;
  std::optional<Option> best;  // with those settings, where it beats the winner
};
constexpr auto saving_names = std::to_array<std::string_view>({"fp8_cache", "drafting"});
constexpr DraftSpec assumed_draft{.depth = 2, .acceptance = 0.7};

struct Plan {
  PlanSpec spec;
  Document document;  // an option's settings on this are its scenario
  std::vector<Option> ranked;
  std::vector<Option> by_device;    // the best on each kind of device alone, best first
  std::vector<Option> unusable;     // a failure of each kind that has none
  std::vector<Option> rejected;     // cheapest first
  std::vector<Option> frontier;     // cheapest first; each is faster than those before it
  LimitedTime latency = step_time;  // of the frontier: that of the limit that binds, if one does
  bool by_price = false;            // else the frontier counts devices
  std::optional<Option> closest;    // where nothing is feasible
  std::optional<Option> rival;      // the nearest to feasible of those that would have won
  std::string binding;              // the limit or resource that keeps a better option out
  std::optional<SlowerKernels> slower;
  std::vector<Saving> savings;
  Words warnings;
};

struct PlanOptions {
  int jobs = 1;
  Describe describe;
  Monitor monitor;  // counts simulations, whose total grows as the search goes on
};

// Throws InputError for a scenario or a plan that is wrong whatever the layout.
Plan make_plan(const Document& document, const PlanOptions& options = {});

struct PlanPoint {
  Combination settings;
  std::optional<Plan> plan;
  Diagnostic error;  // where there is no plan
};

// A plan for each point of the document's `sweep`, which is what the monitor counts. Throws InputError only where no
// point can be planned.
std::vector<PlanPoint> plan_each_point(const Document& document, const PlanOptions& options = {});

}  // namespace streamsim
