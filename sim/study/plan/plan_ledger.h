#pragma once

#include <cstring>
#include <exception>
#include <span>
#include <type_traits>

#include "study/plan/plan.h"

namespace streamsim {

Setting setting_of(std::string key, std::string_view value);
Setting setting_of(std::string key, std::int64_t value);
Combination joined(Combination first, const Combination& second);

// spread() carries strings, and all ranks run the same program.
template <class Plain>
std::string packed(const std::vector<Plain>& values) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Plain)};
}

template <class Plain>
std::vector<Plain> unpacked(std::string_view bytes) {
  std::vector<Plain> values(bytes.size() / sizeof(Plain));
  if (!values.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(Plain));
  return values;
}

// Judges options by full simulation, and keeps what became of each.
class Ledger {
 public:
  Ledger(Document document, PlanSpec spec, PlanOptions options, double slowdown = 1)
      : document_(std::move(document)), spec_(std::move(spec)), options_(std::move(options)), slowdown_(slowdown) {}

  const PlanSpec& spec() const { return spec_; }
  int jobs() const { return options_.jobs; }
  Document with(const Combination& settings) const { return document_.with_values(settings); }

  // Nothing, and a rejection, for settings that cannot run.
  std::optional<Scenario> load(const Combination& settings);

  // Each combination of plan.vary, on each device type.
  std::vector<Combination> starts() const;

  double cost_of(const Device& device, int devices) const;  // their price where that is minimised, else their count
  double objective_of(const Reading& reading) const;
  std::optional<double> best() const;  // of the feasible options so far

  bool has_tried(const Combination& settings) const;

  void reject(Combination settings, Loss loss, std::string reason);
  std::vector<Option> confirm(const std::vector<Combination>& candidates);

  // Throws the first mistake if no option could even be loaded.
  const std::vector<Option>& tried() const;

 private:
  Scenario scenario_of(const Document& document) const;
  std::string simulated(const Combination& settings) const;
  void judge(Option& option) const;

  Document document_;
  PlanSpec spec_;
  PlanOptions options_;
  double slowdown_;
  std::vector<Option> tried_;
  std::exception_ptr first_mistake_;
  bool has_loaded_ = false;
};

void search_steps(Ledger& ledger);  // training, prefill and decode
void search_serving(Ledger& ledger);

// What `work` gives, or why the scenario would not let it, as one text that can pass between processes.
std::string attempt(const std::function<std::string()>& work);

struct Attempted {
  bool failed;
  std::string_view body;  // the reason, or else what the work gave
};
Attempted outcome_of(std::string_view text);

}  // namespace streamsim
