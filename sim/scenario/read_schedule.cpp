#include <algorithm>

#include "scenario/quantities.h"
#include "scenario/sections.h"
#include "scenario/values.h"

namespace streamsim {
namespace {

StreamCaps read_streams(const Node& node) {
  constexpr Count as_stream_count{.most = limits::streams};
  const Fields fields(node, "compute comm");
  StreamCaps caps;
  fields.read("compute", caps.compute, as_stream_count);
  fields.read("comm", caps.comm, as_stream_count);
  return caps;
}

std::vector<Rewrite> read_overlap(const Node& node) {
  if (canonical(node.text) == "all") return {all_rewrites.begin(), all_rewrites.end()};
  if (canonical(node.text) == "none") return {};
  std::vector<Rewrite> rewrites = list_of<Rewrite>(
      one_of<Rewrite>(rewrite_names, "chunks fused_collectives gradient_buckets weight_gradients prefetch"))(node);
  std::ranges::sort(rewrites);
  rewrites.erase(std::ranges::unique(rewrites).begin(), rewrites.end());
  return rewrites;
}

}  // namespace

ScheduleSpec read_schedule(const Node& node) {
  const Fields fields(node, "policy streams sync_overhead overlap", "pack_collectives effort seed program");
  ScheduleSpec schedule;
  fields.read("policy", schedule.policy, one_of<Policy>(policy_names, "wavefront asap"));
  fields.read("streams", schedule.streams, read_streams);
  fields.read("sync_overhead", schedule.sync_overhead, as_time);
  fields.read("overlap", schedule.overlap, read_overlap);
  return schedule;
}

}  // namespace streamsim
