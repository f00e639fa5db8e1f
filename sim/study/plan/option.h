#pragma once

// An option of a plan: the settings that make it, the devices that it takes, and what its simulation gave.
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/text.h"
#include "study/answer.h"
#include "study/plan/read_plan.h"

namespace streamsim {

struct DeviceCount {
  std::string name;
  int count = 0;
  std::optional<double> price_per_hour;  // of one

  friend auto fields_of(DeviceCount& devices) {
    auto& [name, count, price_per_hour] = devices;
    return std::tie(name, count, price_per_hour);
  }
};

// The devices of an option, by kind.
struct Hardware {
  std::vector<DeviceCount> kinds;

  Hardware& add(const Device& device, int count);
  int devices() const;
  std::optional<double> price_per_hour() const;  // where every kind has one

  friend auto fields_of(Hardware& hardware) { return std::tie(hardware.kinds); }
};
Hardware hardware_of(const Scenario& scenario);

// Where the requests of a serving run spent their time, which tells what a failing deployment is short of.
struct ServerLoad {
  double kept_up = 1;   // the rate served over the rate offered
  double running = 0;   // sequences on a dp rank of the pool that decodes, on average
  double queued_s = 0;  // these three are means: before the prompt is read, while it is, and in any queue after that
  double prefill_s = 0;
  double held_up_s = 0;
  double front_end_busy = 0;
  Time usual_gap;                              // between two tokens
  std::array<double, 2> peak_cache{};          // these two are by pool
  std::array<std::int64_t, 2> cache_tokens{};  // of the longest sequence

  bool front_end_is_full() const { return front_end_busy > 0.8; }
};

// What a full simulation gave. A server's times are with its spare replicas lost, and its devices include them.
struct Performance {
  int devices = 0;
  std::optional<double> price_per_hour;
  std::array<Time, limited_time_names.size()> times{};
  double tokens_per_s = 0;
  double slow_end = 1;              // the high end of the time's range, as a factor on it
  double first_token_slow_end = 1;  // the same of the mean first token, whose range is wider
  Bytes memory;
  Bytes capacity;
  bool overloaded = false;
  std::int64_t turned_away = 0;  // requests that the model could have served
  std::int64_t completed = 1;
  std::int64_t submitted = 1;
  ServerLoad load;
  std::optional<SteadyRates> steady;

  bool has_room() const { return memory <= capacity && turned_away == 0; }
  bool runs() const { return has_room() && !overloaded && completed > 0; }
};
Performance performance_of(const Scenario& scenario, const RunResult& result);

enum class RejectReason : std::uint8_t { none, impossible, devices, memory, load, limit, outranked };
constexpr auto reject_reason_names =
    std::to_array<std::string_view>({"none", "impossible", "devices", "memory", "load", "limit", "outranked"});

// One combination of settings, and what became of it.
struct Option {
  Combination settings;
  RejectReason rejection = RejectReason::none;
  std::string reason;                      // the rejection, in words
  Hardware hardware;                       // empty where the settings do not say; the least, where they leave it open
  std::optional<Performance> performance;  // where it was simulated in full
  Words layouts;                           // of a server's pools, as Evaluator::layout_of names them
  std::string description;                 // from PlanOptions::describe
  Words launch;                            // command lines, of the options that a plan recommends
  Words warnings;
  bool near_tie = false;  // with the best

  bool is_feasible() const { return rejection == RejectReason::none; }
  bool is_pooled() const { return layouts.size() == 1; }
};

// Gives a simulated option its rejection and the reason, if it has any.
void judge(Option& option, const PlanSpec& spec);

// How much of a limit, or of the memory, an option uses.
struct LimitUse {
  std::string_view name;
  double share = 0;
};
LimitUse tightest(const Performance& performance, const PlanSpec& spec);

}  // namespace streamsim
