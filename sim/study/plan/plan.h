#pragma once

// Searches the devices and layouts that a scenario leaves open, for the best one that meets its limits.
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "study/plan/read_plan.h"
#include "study/study.h"

namespace streamsim {

// What a full simulation gave.
struct Performance {
  int devices = 0;
  std::optional<double> price_per_hour;
  std::array<Time, limited_time_names.size()> times{};
  double tokens_per_s = 0;
  Bytes memory;
  Bytes capacity;
  bool overloaded = false;
  std::int64_t turned_away = 0;  // requests that the model could have served
  std::int64_t completed = 1;

  bool runs() const { return memory <= capacity && !overloaded && turned_away == 0 && completed > 0; }
};

enum class RejectReason : std::uint8_t { none, impossible, devices, memory, load, limit, outranked };
constexpr auto reject_reason_names =
    std::to_array<std::string_view>({"none", "impossible", "devices", "memory", "load", "limit", "outranked"});

// One combination of settings, and what became of it.
struct Option {
  Combination settings;
  RejectReason rejection = RejectReason::none;
  std::string reason;                      // the rejection, in words
  std::optional<Performance> performance;  // where it was simulated in full
  std::string description;                 // from PlanOptions::describe
  Words warnings;
  bool near_tie = false;  // with the best
};

// How much of a limit, or of the memory, an option uses.
struct LimitUse {
  std::string_view name;
  double share = 0;
};
LimitUse tightest(const Performance& performance, const PlanSpec& spec);

constexpr double kernel_slowdown = 1.15;

struct SlowerKernels {
  Option winner;               // simulated again
  std::optional<Option> best;  // planned again, where the winner no longer holds
};

struct Plan {
  PlanSpec spec;
  Document document;  // an option's settings on this are its scenario
  std::vector<Option> ranked;
  std::vector<Option> rejected;
  std::vector<Option> frontier;     // cheapest first; each is faster than those before it
  LimitedTime latency = step_time;  // of the frontier
  bool by_price = false;            // else the frontier counts devices
  std::optional<Option> closest;    // where nothing is feasible
  std::string binding;              // the limit or resource that keeps a better option out
  std::optional<SlowerKernels> slower;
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
