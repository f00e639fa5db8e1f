#pragma once

// Every key of a scenario. The loader accepts these and no others, and the JSON Schema is printed from them.
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace streamsim {

struct Section;

// How a value may be written: as a scalar, as one of some words, or as a map of a section's keys.
struct Form {
  // clang-format off
  enum class Scalar : std::uint8_t {
    none, text, flag, count, number, time, size, bandwidth, op_rate, frequency, routing,
    preset,  // a name or a path
  };
  // Maps whose keys come from the table of operator kinds, from the kernel models, or from the whole scenario.
  enum class Table : std::uint8_t { none, op, calibration, axes };
  // clang-format on

  Scalar scalar = Scalar::none;
  std::span<const std::string_view> words;
  const Section* section = nullptr;
  Table table = Table::none;
  bool may_be_list = false;
  bool may_be_by_dtype = false;
  int name_levels = 0;  // how many maps with keys of the user's own lie around it
};

struct Key {
  std::string_view name;
  Form form;
  std::string_view meaning;
};

struct Section {
  std::string_view name;
  std::span<const Key> keys;
  std::array<const Section*, 3> parts{};  // whose keys it takes as well; some may be null

  const Key* find(std::string_view key) const;

  void for_each_key(const auto& visit) const {
    for (const Key& key : keys) visit(key);
    for (const Section* part : parts)
      if (part != nullptr) part->for_each_key(visit);
  }
};

namespace keys {

extern const Section scenario, cluster, network, straggler, device, memory, tier, sustained, software, timing,
    operator_timing, schedule, streams, rewrites, stream_step, barrier_step, rewrites_step, plan, plan_limits, replay;

extern const Section model, latent, linear, mamba, experts, precision, workload, step, draft, serving, requests,
    lengths, goals, pools, pool, parallel;

extern const Section graph, input, repeat, any_operator, group, work, dataflow, field, stage, task_cost;
extern const Section of_kinds;  // each kind of operator takes those that KindInfo::keys names

}  // namespace keys
}  // namespace streamsim
