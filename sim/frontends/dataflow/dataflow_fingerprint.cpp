#include "frontends/dataflow/dataflow_fingerprint.h"

#include <fmt/core.h>

#include "core/hash.h"
#include "frontends/dataflow/dataflow_rules.h"

namespace streamsim {
namespace {

// Each value goes in after its length, so that neighbours cannot run together.
class Digest {
 public:
  template <class... Values>
  void add(const Values&... values) {
    (add_text(fmt::format("{}", values)), ...);
  }

  void add_list(const auto& values) {
    add(values.size());
    for (const auto& value : values) add(value);
  }

  void add_cost(const TaskCost& cost) {
    add(cost.time.count, cost.work.read.count, cost.work.write.count, cost.work.update.count);
    add_list(cost.work.mma_ops.values);
    add_list(cost.work.vector_ops.values);
  }

  void add_type(const DataflowSpec& program, const std::string& type) {
    add(type);
    if (type.empty()) return;
    add(program.types.at(type).size());
    for (const auto& [name, field] : program.types.at(type)) {
      add(name, name_of(field.dtype));
      add_list(field.shape);
    }
  }

  std::string text() const { return hash_.text(); }

 private:
  void add_text(const std::string& text) { hash_.add(fmt::format("{}:{}", text.size(), text)); }

  Hash hash_;
};

template <class Choice>
std::int64_t code_of(const std::optional<Choice>& choice) {
  return choice ? static_cast<std::int64_t>(*choice) : -2;
}

}  // namespace

std::string fingerprint(const DataflowSpec& program, const Device& device) {
  const DataflowSpec whole = resolved(program);
  Digest digest;
  digest.add(whole.lanes.value_or(device.sms), whole.cluster_size, whole.handoff.value_or(Time{-1}).count,
             whole.tasks.size());
  for (const TaskAxis& axis : whole.tasks) digest.add(axis.name, axis.size);
  for (const Stage& stage : whole.stages) {
    digest.add(name_of(stage.kind), stage.name, stage.from, stage.range, code_of(stage.split), code_of(stage.placement),
               code_of(stage.shape), code_of(stage.shards), code_of(stage.via));
    if (!stage.range.empty()) digest.add_list(whole.ranges.at(stage.range));
    digest.add_type(whole, stage.input);
    digest.add_type(whole, stage.output);
    digest.add_cost(stage.per_task.value_or(TaskCost{}));
    digest.add_cost(stage.per_item.value_or(TaskCost{}));
  }
  return digest.text();
}

}  // namespace streamsim
