#include "frontends/replay/replay_workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>

#include "core/error.h"
#include "frontends/replay/replay_collectives.h"
#include "frontends/replay/replay_device.h"
#include "frontends/replay/replay_waits.h"

namespace streamsim {
namespace {

// A block takes a kilobyte, so a long trace keeps only the leading bits of each duration, to share more blocks.
constexpr std::size_t most_exact_steps = 100'000;

Time leading_bits(Time time) {
  constexpr int kept = 9;
  const int dropped = std::max(0, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(time.count))) - kept);
  return {time.count >> dropped << dropped};
}

OpKind kind_of(const ReplayStep& step) { return step.event ? step.event->kind : OpKind::host; }

// Each step becomes a call of a block with one operator. Steps of one name and duration share their block.
class Writer {
 public:
  Writer(const Setup& setup, const ReplaySpec& spec, const CollectiveTimes& priced, ReplayFacts& facts)
      : setup_(setup),
        spec_(spec),
        recording_(*spec_.recording),
        priced_(priced),
        facts_(facts),
        matched_(match_collectives(recording_)) {}

  Workload run() && {
    facts_.measured = measure(recording_, matched_.offsets);
    facts_.steps = measure_steps(recording_, matched_.offsets);
    facts_.diagnosis = diagnose(recording_);
    std::size_t steps = 0;
    for (const RecordedDevice& device : recording_.devices) {
      queues_.push_back({rebuild(recording_, device, matched_.offsets[device.file], facts_)});
      steps += queues_.back().steps.size();
    }
    for (const std::vector<GroupMember>& collective : matched_.collectives)
      for (const GroupMember& member : collective) collective_of_[member.event] = &collective;
    workload_.calls.reserve(steps);
    is_long_ = steps > most_exact_steps;
    workload_.recorded_streams.emplace_back(host_stream);
    merge_queues();
    workload_.warnings = replay_caveats(recording_, facts_, spec_.prices_collectives);
    return std::move(workload_);
  }

 private:
  struct Queue {
    std::vector<ReplayStep> steps;
    std::vector<std::uint32_t> calls;  // of the steps written so far

    bool is_done() const { return calls.size() == steps.size(); }
    const ReplayStep& next() const { return steps[calls.size()]; }
  };

  // One order for all ranks. Where ranks launched two collectives crosswise, one of those is run unmatched.
  void merge_queues() {
    while (true) {
      const std::size_t before = workload_.calls.size();
      for (std::size_t device = 0; device < queues_.size(); ++device) advance(device);
      const auto stuck = std::ranges::find_if_not(queues_, &Queue::is_done);
      if (stuck == queues_.end()) return;
      if (workload_.calls.size() > before) continue;
      for (const GroupMember& member : *collective_of_.at(stuck->next().event)) collective_of_.erase(member.event);
    }
  }

  void advance(std::size_t device) {
    const auto has_arrived = [&](const GroupMember& other) {
      return queues_[other.device].next().event == other.event;
    };
    for (const Queue& queue = queues_[device]; !queue.is_done();) {
      const auto collective = collective_of_.find(queue.next().event);
      if (collective == collective_of_.end())
        write({{device, queue.next().event}});
      else if (std::ranges::all_of(*collective->second, has_arrived))
        write(*collective->second);
      else
        return;
    }
  }

  // The rank that came last to a collective waited for nobody, so its kernel gives the time.
  void write(const std::vector<GroupMember>& members) {
    const auto step_of = [&](const GroupMember& member) -> const ReplayStep& { return queues_[member.device].next(); };
    const ReplayStep& step =
        step_of(std::ranges::min(members, {}, [&](const GroupMember& member) { return step_of(member).duration; }));
    const auto number = static_cast<std::uint32_t>(workload_.calls.size());
    Call call{
        .prefix = fmt::format("{}.", number), .recorded_stream = stream_of(step_of(members[0])), .lead = step.lead};
    if (!spec_.host_gaps && step.lane == 0 && step.lead > longest_wait_latency) call.lead = {};
    Ranks ranks;
    for (const GroupMember& member : members) {
      Queue& queue = queues_[member.device];
      for (const int before : queue.next().follows) call.needs.push_back({queue.calls[before], 0});
      queue.calls.push_back(number);
      ranks.push_back(recording_.devices[member.device].rank);
    }
    const Time exact = step.event != nullptr || spec_.host_gaps ? price_of(step).value_or(step.duration) : Time{};
    const Time time = is_long_ ? leading_bits(exact) : exact;
    const OperatorTiming written = written_for(kind_of(step));
    if (!written.time && !written.work) call.lead += (exact - time).scaled(written.scale);
    call.block = block_of(step, time, placement_of(ranks));
    workload_.calls.push_back(std::move(call));
    facts_.events.push_back(step.event);
    if (step.event == nullptr || step.event->kind != OpKind::comm) return;
    facts_.comm_kernels += std::ssize(members);
    facts_.met += members.size() > 1 ? std::ssize(members) : 0;
    facts_.priced += price_of(step) ? std::ssize(members) : 0;
  }

  std::optional<Time> price_of(const ReplayStep& step) const {
    return step.event == nullptr || step.event->collective == unnamed ? std::nullopt : priced_[step.event->collective];
  }

  std::uint32_t stream_of(const ReplayStep& step) {
    if (!step.event) return 0;
    std::vector<std::string>& names = workload_.recorded_streams;
    const auto [entry, is_new] = streams_.try_emplace({step.event->stream, step.lane}, names.size());
    if (is_new)
      names.push_back(recording_.streams[step.event->stream] + (step.lane > 0 ? fmt::format("+{}", step.lane) : ""));
    if (names.size() > limits::streams)
      throw ScenarioError("replay", fmt::format("the trace passes the limit of {} streams", limits::streams));
    return entry->second;
  }

  PlacementId placement_of(const Ranks& ranks) {
    const auto [entry, is_new] = placements_.try_emplace(ranks, workload_.placements.size());
    // No time depends on the interconnect here, so one tier joins any ranks.
    const std::array<Tier, 1> tiers{};
    if (is_new)
      workload_.placements.emplace_back(ranks.size() > 1 ? Placement::Mode::together : Placement::Mode::apart,
                                        std::vector<Ranks>{ranks}, tiers);
    return entry->second;
  }

  OperatorTiming written_for(OpKind kind) const {
    const auto found = setup_.timing.operators.find(info(kind).name);
    return found == setup_.timing.operators.end() ? OperatorTiming{} : found->second;
  }

  std::size_t block_of(const ReplayStep& step, Time time, PlacementId placement) {
    const OpKind kind = kind_of(step);
    const int name = step.event ? step.event->name : static_cast<int>(step.is_sync);
    const std::optional<Time> price = price_of(step);
    const auto [entry, is_new] =
        blocks_.try_emplace({time, name, kind, placement, price.has_value()}, workload_.blocks.size());
    if (!is_new) return entry->second;

    Operator op{.kind = kind, .placement = placement, .time = time, .time_source = price ? "priced" : "recorded"};
    op.name = step.event ? recording_.names[name] : step.is_sync ? "host_sync" : "host";
    if (kind == OpKind::host) op.stream = host_stream;
    if (const OperatorTiming written = written_for(kind); written.time || written.work) op.time.reset();
    Graph& block = workload_.blocks.emplace_back();
    op.outputs = {block.declare("", {}, Storage::activation)};
    block.operators.push_back(std::move(op));
    return entry->second;
  }

  const Setup& setup_;
  const ReplaySpec& spec_;
  const Recording& recording_;
  const CollectiveTimes& priced_;
  ReplayFacts& facts_;
  MatchedCollectives matched_;
  std::map<const DeviceEvent*, const std::vector<GroupMember>*> collective_of_;
  std::vector<Queue> queues_;  // by device
  std::map<std::pair<int, int>, std::uint32_t> streams_;
  std::map<Ranks, PlacementId> placements_;
  std::map<std::tuple<Time, int, OpKind, PlacementId, bool>, std::size_t> blocks_;
  bool is_long_ = false;
  Workload workload_;
};

}  // namespace

Workload replay_workload(const Setup& setup, const ReplaySpec& spec, const CollectiveTimes& priced,
                         ReplayFacts& facts) {
  return Writer(setup, spec, priced, facts).run();
}

}  // namespace streamsim
