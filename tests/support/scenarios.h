#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenario/simulate.h"

namespace streamsim::testing {

using Settings = std::vector<std::string>;

// 1000 TFLOP/s, 2 TB/s of memory, 100 GB/s among 8 devices and 50 GB/s beyond, with no latency.
extern const std::string plain_device;

// A graph on the plain device, timed ideally with no contention and no sync overhead. `graph` is the YAML of that
// section, in flow style.
Scenario graph_scenario(const std::string& graph, const Settings& settings = {});

// "a; b:20=all_reduce a" is a 10 us compute operator, and a 20 us collective that reads it.
std::string timed_graph(const std::string& text);

Result run_graph(const std::string& graph, const Settings& settings = {});
Result run_timed(const std::string& text, const Settings& settings = {});

// A prefill of Qwen3-32B on 8 H100s.
Scenario qwen_scenario(const Settings& settings = {});

struct Placed {
  double start_us;
  double end_us;
  std::string stream;
  Cost cost;
};

std::map<std::string, Placed> placed_on(const Result& result, Rank rank = 0);
double in_us(Time time);

// The message of the ScenarioError that running the scenario throws.
std::string refusal(const Scenario& scenario);

}  // namespace streamsim::testing
