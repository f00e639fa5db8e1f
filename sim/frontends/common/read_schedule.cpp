#include <fmt/core.h>

#include <algorithm>

#include "config/quantities.h"
#include "config/values.h"
#include "frontends/common/sections.h"

namespace streamsim {
namespace {

StreamCaps read_streams(const Node& node) {
  constexpr Count as_stream_count{.most = limits::streams};
  const Fields fields(node, keys::streams);
  StreamCaps caps;
  fields.read("compute", caps.compute, as_stream_count);
  fields.read("comm", caps.comm, as_stream_count);
  return caps;
}

Rewrites read_rewrites(const Node& node) {
  constexpr Count as_parts{.most = 64};
  const Fields fields(node, keys::rewrites);
  Rewrites rewrites;
  fields.read("split_batch", rewrites.split_batch, as_parts);
  fields.read("chunks", rewrites.chunks, as_parts);
  fields.read("fused_collectives", rewrites.fused_collectives, as_flag);
  fields.read("comm_sms", rewrites.comm_sms, Count{.most = 4096});
  fields.read("gradient_buckets", rewrites.gradient_buckets, as_bytes);
  fields.read("weight_gradients", rewrites.weight_gradients, as_flag);
  fields.read("prefetch", rewrites.prefetch, as_flag);
  return rewrites;
}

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
      Fields(item, keys::rewrites_step).read("rewrites", schedule.rewrites, read_rewrites);
      continue;
    }
    schedule.program.push_back(read_step(item, devices));
    schedule.program.back().key = fmt::format("schedule.program.{}", index);
  }
  if (schedule.program.empty()) refuse_value(node, "a list of at least one step");
}

}  // namespace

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
  fields.read("policy", schedule.policy, one_of<Policy>(policy_names));
  fields.read("streams", schedule.streams, read_streams);
  fields.read("sync_overhead", schedule.sync_overhead, as_time);
  fields.read("overlap", schedule.overlap, read_overlap);
  fields.read("rewrites", schedule.rewrites, read_rewrites);
  fields.read("pack_collectives", schedule.pack_collectives, as_flag);
  fields.read("effort", schedule.effort, one_of<Effort>(effort_names));
  fields.read("seed", schedule.seed, Count{0, std::int64_t{1} << 53});
  fields.read("memory_cap", schedule.memory_cap, as_bytes);
  if (const Node* program = fields.find("program")) read_program(*program, devices, schedule);
  return schedule;
}

}  // namespace streamsim
