#include "frontends/replay/read_replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/key_forms.h"
#include "frontends/common/read_cluster.h"
#include "frontends/common/read_schedule.h"
#include "frontends/common/read_setup.h"
#include "frontends/replay/kineto/profiler_steps.h"
#include "frontends/replay/kineto/read_recording.h"
#include "frontends/replay/replay_measured.h"

namespace streamsim {
namespace {

constexpr auto collective_source_names = std::to_array<std::string_view>({"recorded", "priced"});

bool as_priced(const Node& node) { return one_of<bool>(collective_source_names)(node); }

ProfilerStep chosen_step(const Recording& recording, std::int64_t index, const Node& key) {
  const std::vector<ProfilerStep>& steps = recording.steps;
  if (steps.empty())
    refuse(key, "the trace has no profiler steps; record it with a schedule and ProfilerActivity.CPU, and call step()");
  if (index >= std::ssize(steps))
    refuse(key, fmt::format("'step' counts from 0, and the trace has {}, from {}",
                            counted(std::ssize(steps), "profiler step"), steps.front().name()));
  return steps[index];
}

ReplaySpec read_options(const Node& node, bool has_cluster) {
  ReplaySpec spec{.prices_collectives = has_cluster};
  const Node* file = &node;
  if (node.is_map()) {
    const Fields fields(node, keys::replay);
    file = &fields.need("file");
    fields.fill(spec);
    if (spec.prices_collectives && !has_cluster)
      refuse(fields.need("collectives"), "'priced' needs a cluster; write 'cluster: {device: h100-sxm}'");
  }
  if (!file->is_scalar() || file->text.empty()) refuse_value(*file, "the path of a trace, or of a folder of them");
  Recording recording = read_recording(*file, spec.comm_names);
  find_host_gaps(recording);
  if (spec.step) keep_step(recording, chosen_step(recording, *spec.step, *node.find("step")));
  spec.recording = std::make_shared<const Recording>(std::move(recording));
  return spec;
}

// The interconnect must join every group that is priced, though only the recorded ranks are simulated.
int ranks_to_join(const ReplaySpec& spec) {
  int ranks = spec.world.value_or(1);
  for (const RecordedCollective& collective : spec.recording->collectives)
    if (spec.prices_collectives && collective.kind) ranks = std::max(ranks, std::ranges::max(collective.ranks) + 1);
  return ranks;
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key replay_scenario_keys[] = {
  {"replay", either(path, replay), custom,
   "A [PyTorch profiler trace](replay.md), or a folder of them, in place of a model"}};
constexpr Section replay_scenario{"replay_scenario", replay_scenario_keys};

constexpr Key replay_keys[] = {
  {"file", path, custom,
   "A trace, plain or gzipped, or a folder with one `.json` or `.gz` file for each rank", required},
  {"step", count, into<&ReplaySpec::step, as_size_or_zero>,
   "Replays one [profiler step](replay.md#profiler-steps), counted from 0", "The whole trace"},
  {"comm_names", list(text), into<&ReplaySpec::comm_names>,
   "Further parts of kernel names that mean [communication](replay.md#comm-kernels), in any letter case"},
  {"host_gaps", flag, into<&ReplaySpec::host_gaps>,
   "`false` makes the host take no time, and drops the unexplained pauses. Its waits for the device still order the "
   "kernels"},
  {"collectives", choice(collective_source_names), into<&ReplaySpec::prices_collectives, as_priced>,
   "Whether they take their recorded time, or the `cluster`'s", "`priced` where there is a `cluster`"}};
constexpr Section replay{"replay", replay_keys};

}  // namespace keys
// clang-format on

ScheduleSpec read_trace_schedule(const Fields& scenario, int devices) {
  Node node = scenario.find("schedule") ? *scenario.find("schedule") : Node{};
  const Node* policy = node.find("policy");
  const bool says_recorded = policy != nullptr && canonical(policy->text) == name_of(Policy::recorded);
  const bool keeps_streams = says_recorded || (policy == nullptr && node.find("streams") == nullptr);
  if (says_recorded && node.find("streams"))
    refuse(*node.find("streams"), "'policy: recorded' keeps the trace's streams; choose another to cap them");
  if (says_recorded) node.take("policy");
  ScheduleSpec schedule = read_schedule(node, devices);
  if (schedule.rewrites || schedule.pack_collectives || (schedule.overlap && !schedule.overlap->empty()))
    refuse(node, "a trace has no shapes, so 'overlap', 'rewrites' and 'pack_collectives' cannot apply");
  if (schedule.memory_cap) refuse(*node.find("memory_cap"), "a trace has no tensors, so its memory is not modelled");
  if (keeps_streams && schedule.policy != Policy::program) schedule.policy = Policy::recorded;
  return schedule;
}

ReplaySpec read_replay(const Fields& fields, Setup& setup) {
  if (const Node* fusion = fields.find("fusion"); fusion != nullptr && canonical(fusion->text) != "none")
    refuse(*fusion, "a trace has no shapes, so a replay cannot fuse its kernels");
  const Node* cluster = fields.find("cluster");
  const Node device = cluster ? expanded_device(*cluster) : Node{};
  read_timings(device, fields, setup.timing);
  setup.timing.contention = Contention::none;  // recorded durations include contention already

  ReplaySpec spec = read_options(fields.need("replay"), cluster != nullptr);
  const Recording& recording = *spec.recording;
  const int devices = recording.devices.back().rank + 1;
  if (cluster) {
    spec.world = stated_devices(*cluster);
    setup.cluster = read_cluster(*cluster, read_device(device), std::max(devices, ranks_to_join(spec)));
    for (const auto& [rank, slowdown] : setup.cluster.stragglers)
      if (std::ranges::count(recording.devices, rank, &RecordedDevice::rank) == 0)
        refuse(*cluster->find("stragglers"), fmt::format("rank {} has no trace to slow down", rank));
  } else {
    setup.cluster.device = {.name = recording.device_name, .capacity = recording.capacity};
  }
  setup.cluster.devices = devices;
  setup.cluster.device.price_per_hour.reset();  // the kernels did not run on that device
  setup.schedule = read_trace_schedule(fields, devices);
  return spec;
}

}  // namespace streamsim
