#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "core/text.h"
#include "support/scenarios.h"

namespace streamsim::testing {

// Steps of four layers. Each case is made from its seed, which GoogleTest prints on failure.
class RandomStep : public ::testing::TestWithParam<int> {
 protected:
  int draw(int choices) { return static_cast<int>(random_() % choices); }
  std::string any_of(const Words& choices) { return choices[draw(static_cast<int>(choices.size()))]; }

  Settings inference() {
    const bool has_experts = draw(2) == 0;
    const std::string model = has_experts ? any_of({"mixtral-8x7b", "qwen3-30b-a3b", "deepseek-v2-lite"})
                                          : any_of({"llama-3.2-1b", "qwen3-0.6b", "phi-4"});
    Words layouts{"tp: 1", "tp: 2",        "tp: 2, dp: 3", "tp: 2, sequence_parallel: true",
                  "cp: 2", "pp: 2, tp: 2", "pp: 4",        "pp: 2, dp: 2"};
    if (has_experts)
      layouts.insert(layouts.end(), {"tp: 2, ep: 2", "ep: 4", "ep: 4, pp: 2", "ep: 4, cp: 2"});
    else
      layouts.insert(layouts.end(), {"mlp_tp: 2", "tp: 2, lm_head_tp: 1"});
    const std::string layout = any_of(layouts);
    Words work{
        any_of({"phase: prefill, tokens: 500", "phase: prefill, tokens: 64, context: 900",
                "phase: decode, context: 700", "phase: decode, context: 300, draft: {depth: 2, acceptance: 0.5}"}),
        fmt::format("batch: {}", 1 + draw(12))};
    if (has_experts) work.push_back("routing: " + any_of({"uniform", "balanced", "power_law_1.2"}));
    if (layout.find("pp") != std::string::npos && draw(2) == 0)
      work.push_back("micro_batch: " + any_of({"1", "3", "8"}));
    return {fmt::format("model={{extends: {}, layers: 4}}", model), fmt::format("parallel={{{}}}", layout),
            fmt::format("workload={{{}}}", join(work)), "fusion=" + any_of({"none", "basic", "reorder"})};
  }

  Settings training() {
    return {
        "model={extends: qwen3-0.6b, layers: 4}",
        fmt::format("parallel={{{}, sharding: {}}}",
                    any_of({"dp: 4", "tp: 2, dp: 2", "tp: 4, dp: 4, sequence_parallel: true", "tp: 2, pp: 2, dp: 2"}),
                    any_of({"none", "zero1", "zero2"})),
        fmt::format("workload={{phase: train, batch: 4, tokens: {}}}", 256 << draw(5)),
        "software=" + any_of({"megatron", "pytorch"})};
  }

  // What the step holds whatever its batch, and this many times the rest.
  static std::string cap_for(const MemoryUse& memory, double factor) {
    const Bytes growing = memory.kv_cache + memory.activations;
    return fmt::format("schedule.memory_cap={} B", (memory.peak() - growing + growing.scaled(factor)).count);
  }

  static Scenario with(Settings settings, const Settings& more) {
    settings.insert(settings.end(), more.begin(), more.end());
    return qwen_scenario(settings);
  }

 private:
  std::mt19937 random_{static_cast<unsigned>(GetParam())};
};

}  // namespace streamsim::testing
