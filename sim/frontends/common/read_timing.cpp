#include "frontends/common/read_timing.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/key_forms.h"
#include "cost/registry.h"
#include "frontends/common/read_sizes.h"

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
  fields.fill(entry);
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key timing_keys[] = {
  {"estimator", choice(estimator_names), into<&TimingSpec::estimator>,
   "`ideal` runs at data-sheet peaks with no launch cost"},
  {"contention", choice(contention_names), into<&TimingSpec::contention>,
   "Whether operators that run together [slow each other](timing.md#contention)"},
  {"operators", named(map(operator_timing)), custom,
   "[Overrides](timing.md#overrides) by kind of operator. They take the [work keys](scenarios.md#work) too"}};
constexpr Section timing{"timing", timing_keys};

constexpr Key operator_timing_keys[] = {
  {"new", flag, custom, "Defines a kind of this name, which a graph may then use", "`false`"},
  {"time", time, into<&OperatorTiming::time>, "Replaces the estimate", "Estimated"},
  {"scale", number, into<&OperatorTiming::scale>, "Multiplies the time"}};
constexpr Section operator_timing{"operator_timing", operator_timing_keys, {&work}};

}  // namespace keys
// clang-format on

Words new_kinds(const TimingSpec& timing) {
  Words kinds = timing.registry ? timing.registry->new_kinds() : Words{};
  for (const auto& [kind, entry] : timing.operators)
    if (entry.is_new) kinds.push_back(kind);
  return kinds;
}

void read_timing(const Node& node, TimingSpec& timing) {
  const Fields fields(node, keys::timing);
  fields.fill(timing);
  if (const Node* operators = fields.find("operators"))
    for (const Node& entry : as_map(*operators)) read_operator_timing(entry, timing);
}

}  // namespace streamsim
