#include <fmt/core.h>

#include <algorithm>

#include "config/quantities.h"
#include "config/values.h"
#include "cost/registry.h"
#include "frontends/common/sections.h"

namespace streamsim {
namespace {

// What the map leaves out stays as it was, so that a scenario adds to what its device says.
void read_operator_timing(const Node& node, TimingSpec& timing) {
  const Fields fields(node, keys::operator_timing);
  const std::string kind = canonical(node.key);
  const bool defines = fields.find("new") != nullptr && as_flag(fields.need("new"));
  Node name = node.derived(Node::Kind::scalar, node.key);
  name.offset = node.key_offset;
  if (!defines && std::ranges::count(new_kinds(timing), kind) == 0) read_kind(name, new_kinds(timing));
  if (defines && std::ranges::count(operator_kinds(), kind, &KindInfo::name) > 0)
    refuse(name, fmt::format("{} is not a new kind", quote(kind)));

  OperatorTiming& entry = timing.operators[kind];
  entry.is_new = entry.is_new || defines;
  DType dtype = DType::bf16;
  fields.read("dtype", dtype, as_dtype);
  if (const Sizes work = read_work(fields, dtype); std::holds_alternative<Work>(work)) {
    entry.work = std::get<Work>(work);
    entry.time.reset();
  } else if (const Node* unused = fields.find("dtype")) {
    refuse(*unused, "'dtype' here is that of mma_ops and vector_ops, and neither is given");
  }
  fields.read("time", entry.time, as_time);
  fields.read("scale", entry.scale, as_amount);
}

}  // namespace

Words new_kinds(const TimingSpec& timing) {
  Words kinds = timing.registry ? timing.registry->new_kinds() : Words{};
  for (const auto& [kind, entry] : timing.operators)
    if (entry.is_new) kinds.push_back(kind);
  return kinds;
}

void read_timing(const Node& node, TimingSpec& timing) {
  const Fields fields(node, keys::timing);
  fields.read("estimator", timing.estimator, one_of<CostModel>(estimator_names));
  fields.read("contention", timing.contention, one_of<Contention>(contention_names));
  if (const Node* operators = fields.find("operators"))
    for (const Node& entry : as_map(*operators)) read_operator_timing(entry, timing);
}

}  // namespace streamsim
