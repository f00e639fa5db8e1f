#pragma once

// The `plan` section of a scenario: what to minimise, the limits, and what may vary.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "config/axes.h"
#include "config/keys.h"
#include "frontends/model/spec/model_step.h"
#include "scenario/document.h"

namespace streamsim {

enum class Objective : std::uint8_t { devices, price, step_time };
constexpr auto objective_names = std::to_array<std::string_view>({"devices", "price", "step_time"});

// The times that a plan can limit.
constexpr auto limited_time_names = std::to_array<std::string_view>(
    {"step_time", "ttft_mean", "ttft_p50", "ttft_p90", "ttft_p99", "tpot_mean", "tpot_p50", "tpot_p90", "tpot_p99"});
using LimitedTime = std::size_t;  // an index into limited_time_names
constexpr LimitedTime step_time = 0;
constexpr LimitedTime ttft_p50 = 2;
constexpr LimitedTime ttft_p99 = 4;
constexpr LimitedTime tpot_mean = 5;
constexpr LimitedTime tpot_p99 = 8;
constexpr bool is_tpot(LimitedTime metric) { return metric > ttft_p99; }

struct Limit {
  LimitedTime metric;
  Time most;
};

struct PlanSpec {
  Phase phase = Phase::prefill;
  Objective minimize = Objective::devices;
  std::vector<Limit> limits;
  int max_devices = 1;
  int spare_replicas = 0;           // of each pool
  std::optional<int> devices;       // where the scenario pins them
  std::vector<Node> device_types;   // empty where it pins the device
  Axes vary;                        // without the keys that it pins
  std::vector<std::string> pinned;  // keys that the plan would have varied

  std::optional<Time> ttft_limit() const;  // these two are the tightest of their kind
  std::optional<Time> tpot_limit() const;
};

namespace keys {
extern const Section plan, plan_limits;
}

// From the document's `plan`, which may be left out.
PlanSpec read_plan(const Document& document);

// Of what the document says that a plan will not do.
Words warnings_on(const PlanSpec& spec, const Document& document);

}  // namespace streamsim
