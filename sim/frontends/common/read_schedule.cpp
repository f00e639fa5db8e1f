#include "frontends/common/read_schedule.h"

#include <fmt/core.h>

#include <algorithm>

namespace streamsim {
namespace {

constexpr Count as_stream_count{.most = limits::streams};
constexpr Count as_parts{.most = 64};

Policy as_policy(const Node& node) { return one_of<Policy>(policy_names)(node); }

StepSpec read_step(const Node& node, int devices) {
  constexpr std::string_view wanted = "barrier, or a map with one of run, record and wait, and a stream";
  if (!node.is_map()) {
    if (canonical(node.text) != "barrier") refuse_value(node, wanted);
    return {};
  }
  const Fields fields(node, node.find("barrier") ? keys::barrier_step : keys::stream_step);
  StepSpec step;
  int verbs = 0;
  for (const Step::Kind kind : {Step::run, Step::record, Step::wait, Step::barrier}) {
    const Node* target = fields.find(verb_of(kind));
    if (!target) continue;
    ++verbs;
    if (kind == Step::barrier && !as_flag(*target)) refuse_value(*target, "true");
    if (kind != Step::barrier) step = {kind, as_text(*target), as_text(fields.need("stream"))};
  }
  if (verbs != 1) refuse(node, fmt::format("a step is {}", wanted));
  if (const Node* ranks = fields.find("ranks")) step.ranks = read_ranks(*ranks, devices);
  return step;
}

// A program for a rewritten graph starts by saying how, so that it replays with nothing else.
void read_program(const Node& node, int devices, ScheduleSpec& schedule) {
  schedule.policy = Policy::program;
  for (std::size_t index = 0; index < as_list(node).size(); ++index) {
    const Node& item = node.children[index];
    if (index == 0 && item.find("rewrites")) {
      Fields(item, keys::rewrites_step).fill(schedule);
      continue;
    }
    schedule.program.push_back(read_step(item, devices));
    schedule.program.back().key = fmt::format("schedule.program.{}", index);
  }
  if (schedule.program.empty()) refuse_value(node, "a list of at least one step");
}

}  // namespace

// clang-format off
namespace keys {

constexpr auto policy_words = adding(policy_names, name_of(Policy::recorded));
constexpr auto barrier_word = std::to_array<std::string_view>({"barrier"});
constexpr Section program_step{"program_step", {}, {&stream_step, &barrier_step, &rewrites_step}};

constexpr Key schedule_keys[] = {
  {"policy", choice(policy_words), into<&ScheduleSpec::policy, as_policy>,
   "What [puts operators on streams](scheduling.md#policies). Only a replay or a Chakra trace takes `recorded`",
   "`search`; `recorded` for those"},
  {"streams", map(streams), into<&ScheduleSpec::streams>,
   "How many operators of each role run at once, pinned ones aside",
   "1 each; a model has a comm stream for each kind of rank group"},
  {"sync_overhead", time, into<&ScheduleSpec::sync_overhead>,
   "Replaces the device's", "The device's; 0 for a dataflow program or a trace"},
  {"overlap", list(choice(overlap_words)), into<&ScheduleSpec::overlap, read_overlap>,
   "[Rewrites](overlap.md#techniques) that the search may use. `all` and `none` stand alone",
   "The software's for `run`, `all` for `compare`"},
  {"rewrites", map(rewrites), into<&ScheduleSpec::rewrites>,
   "One rewriting, in place of the search's choice and under any policy"},
  {"pack_collectives", flag, into<&ScheduleSpec::pack_collectives>,
   "Puts `NAME.pack` and `NAME.unpack` around each collective that has several inputs"},
  {"effort", choice(effort_names), into<&ScheduleSpec::effort>, "Of the search"},
  {"seed", count, into<&ScheduleSpec::seed, Count{0, std::int64_t{1} << 53}>, "Of the search"},
  {"memory_cap", size, into<&ScheduleSpec::memory_cap>,
   "That the peak must stay within; it lowers `capacity_bytes`", "The device's capacity"},
  {"program", list(either(choice(barrier_word), program_step)), custom,
   "A [stream program](scheduling.md#stream-programs), in place of the policy"}};
constexpr Section schedule{"schedule", schedule_keys};

constexpr Key streams_keys[] = {
  {"compute", count, into<&StreamCaps::compute, as_stream_count>, "Compute operators"},
  {"comm", count, into<&StreamCaps::comm, as_stream_count>, "Transfers"}};
constexpr Section streams{"streams", streams_keys};

constexpr Key rewrites_keys[] = {
  {"split_batch", count, into<&Rewrites::split_batch, as_parts>, "Parts of the batch that run side by side, up to 64"},
  {"chunks", count, into<&Rewrites::chunks, as_parts>, "Parts of a matmul and its collective, up to 64"},
  {"fused_collectives", flag, into<&Rewrites::fused_collectives>, 
   "A matmul is one kernel with its all-reduce, its reduce-scatter or the all-gather before it"},
  {"comm_sms", count, into<&Rewrites::comm_sms, Count{.most = 4096}>,
   "SMs that a collective holds", "The device's usual number"},
  {"gradient_buckets", size, into<&Rewrites::gradient_buckets>, "The least of a bucket", "No buckets"},
  {"weight_gradients", flag, into<&Rewrites::weight_gradients>, "Weight gradients may run late"},
  {"prefetch", flag, into<&Rewrites::prefetch>, "Sharded weights are gathered ahead of their use"},
  {"fused_norms", flag, into<&Rewrites::fused_norms>, "An all-reduce also does the residual sum and the norm after it"},
  {"paired_passes", flag, into<&Rewrites::paired_passes>,
   "In training, one micro-batch's forward pass runs beside another's backward pass"},
  {"backend", choice(backend_names), into<&Rewrites::backend>,
   "The [transport](overlap.md#transports) of the tensor-parallel collectives", "Each collective's own"},
  {"across_layers", flag, into<&Rewrites::across_layers>,
   "With `split_batch` and `scope: layer`, the layer starts beside the last collective of the one before it"}};
constexpr Section rewrites{"rewrites", rewrites_keys};

constexpr Key step_ranks{"ranks", list(count), custom, "The ranks that take the step", "All"};
constexpr Key stream_step_keys[] = {
  {"run", text, custom, "Launches this operator, on those of the step's ranks that run it"},
  {"record", text, custom, "Marks the stream's work so far with this event"},
  {"wait", text, custom, "Holds the stream until the latest earlier record of this event is reached"},
  {"stream", text, custom, "Where the step is queued", "Required with `run`, `record` and `wait`"},
  step_ranks};
constexpr Section stream_step{"stream_step", stream_step_keys};

constexpr Key barrier_step_keys[] = {
  {"barrier", flag, custom, "Joins all streams. The word `barrier` alone is a step too"},
  step_ranks};
constexpr Section barrier_step{"barrier_step", barrier_step_keys};

constexpr Key rewrites_step_keys[] = {
  {"rewrites", map(rewrites), into<&ScheduleSpec::rewrites>,
   "Alone in the first step: the rewriting that the names refer to, as [`schedule.rewrites`](scenarios.md#schedule)"}};
constexpr Section rewrites_step{"rewrites_step", rewrites_step_keys};

}  // namespace keys
// clang-format on

Ranks read_ranks(const Node& node, std::optional<int> devices) {
  Ranks ranks = list_of<Rank>(Count{0, devices.value_or(limits::devices) - 1})(node);
  if (ranks.empty()) refuse_value(node, "a list of at least one rank");
  Ranks sorted = ranks;
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    refuse(node, fmt::format("'ranks' names rank {} twice", *twice));
  return ranks;
}

std::vector<Rewrite> read_overlap(const Node& node) {
  if (canonical(node.text) == "all") return {all_rewrites.begin(), all_rewrites.end()};
  if (canonical(node.text) == "none") return {};
  std::vector<Rewrite> rewrites = list_of<Rewrite>(one_of<Rewrite>(rewrite_names))(node);
  std::ranges::sort(rewrites);
  rewrites.erase(std::ranges::unique(rewrites).begin(), rewrites.end());
  return rewrites;
}

ScheduleSpec read_schedule(const Node& node, int devices) {
  const Fields fields(node, keys::schedule);
  ScheduleSpec schedule;
  fields.fill(schedule);
  if (const Node* program = fields.find("program")) read_program(*program, devices, schedule);
  return schedule;
}

}  // namespace streamsim
