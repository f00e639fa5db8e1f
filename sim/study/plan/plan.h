#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "scenario/result.h"
#include "study/plan/read_plan.h"

namespace streamsim {

// What a full simulation gave. Plain bytes, since it passes between processes.
struct Reading {
  int devices = 0;
  std::optional<double> price_per_hour;
  std::array<Time, metric_names.size()> times{};
  double tokens_per_s = 0;
  Bytes memory;
  Bytes capacity;
  bool overloaded = false;
  std::int64_t turned_away = 0;  // requests that the model could have served
  std::int64_t completed = 1;

  bool runs() const { return memory <= capacity && !overloaded && turned_away == 0 && completed > 0; }
};

enum class Loss : std::uint8_t { none, impossible, devices, memory, load, limit, outranked };
constexpr auto loss_names =
    std::to_array<std::string_view>({"none", "impossible", "devices", "memory", "load", "limit", "outranked"});

struct Option {
  Combination settings;
  Loss loss = Loss::none;
  std::string reason;
  std::optional<Reading> reading;  // where it was simulated in full
  std::string result;              // as PlanOptions::describe gave it
  Words warnings;
  bool near_tie = false;  // with the best
};

// How much of a limit, or of the memory, an option uses.
struct Strain {
  std::string_view name;
  double share = 0;
};
Strain tightest(const Reading& reading, const PlanSpec& spec);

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
  std::vector<Option> frontier;   // cheapest first; each is faster than those before it
  Metric latency = step_time;     // of the frontier
  bool by_price = false;          // else the frontier counts devices
  std::optional<Option> closest;  // where nothing is feasible
  std::string binding;
  std::optional<SlowerKernels> slower;
};

struct PlanOptions {
  int jobs = 1;
  std::function<std::string(const Scenario&, const Result&)> describe;  // results are too large to keep
};

// Throws InputError for a scenario or a plan that is wrong whatever the layout.
Plan make_plan(const Document& document, const PlanOptions& options = {});

}  // namespace streamsim
