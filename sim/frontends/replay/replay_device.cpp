#include "frontends/replay/replay_device.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "frontends/replay/replay_waits.h"

namespace streamsim {
namespace {

constexpr int none = StreamHistory::none;

// A moment at which the host launched an event, began to wait for the device, or returned from that.
struct HostMoment {
  Time time;
  int launches = none;
  std::vector<int> awaited;
};

// Steps are numbered as the device's events are, and the host's come after those.
class Rebuilder {
 public:
  Rebuilder(const Recording& recording, const RecordedDevice& device, Time offset, ReplayFacts& facts)
      : events_(device.events),
        facts_(facts),
        origin_(Time{} - offset),
        waits_(device, recording.calls[device.file], facts),
        steps_(events_.size()),
        launch_times_(events_.size()) {}

  std::vector<ReplayStep> run() && {
    order_streams();
    for (const auto& [source, waiter] : waits_.recorded()) steps_[waiter].follows.push_back(source);
    for (int index = 0; index < std::ssize(events_); ++index) explain_start(index);
    for (HostWait& wait : waits_.of_the_host()) {
      moments_.push_back({wait.start});
      moments_.push_back({wait.end, none, std::move(wait.awaited)});
    }
    return in_launch_order(add_host());
  }

 private:
  struct Lane {
    int last = none;
    int before_last = none;
  };

  Time end_of(int index) const { return events_[index].start + steps_[index].duration; }

  // A kernel that overlaps the tail of the one before cuts that short. Any other overlap opens a further lane.
  void order_streams() {
    std::map<int, std::vector<Lane>> streams;
    std::vector<Time> handovers;
    for (int index = 0; index < std::ssize(events_); ++index) {
      const DeviceEvent& event = events_[index];
      ReplayStep& step = steps_[index] = {.event = &event, .duration = event.end - event.start, .lane = none};
      std::vector<Lane>& lanes = streams[event.stream];
      for (int lane = 0; lane < std::ssize(lanes); ++lane) {
        const int last = lanes[lane].last;
        const Time gap = event.start - end_of(last);
        if (gap < Time{} && Time{} - gap <= std::min(longest_handover, steps_[last].duration.scaled(0.5)) &&
            event.end >= end_of(last))
          steps_[last].duration += gap;
        const bool is_free = end_of(last) <= event.start;
        if (is_free && step.lane == none) step.lane = lane;
        if (gap >= Time{} && gap <= longest_handover) handovers.push_back(gap);
        if (const int before = is_free ? last : lanes[lane].before_last; before != none) step.follows.push_back(before);
      }
      if (step.lane == none) {
        step.lane = static_cast<int>(lanes.size());
        lanes.emplace_back();
        if (lanes.size() >= limits::streams) throw ScenarioError("replay", "too many events overlap on one stream");
      }
      lanes[step.lane] = {index, lanes[step.lane].last};
      drop_implied(step);
      facts_.stream_order.recorded += std::ssize(step.follows);
    }
    if (handovers.empty()) return;
    const auto middle = handovers.begin() + std::ssize(handovers) / 2;
    std::ranges::nth_element(handovers, middle);
    usual_handover_ = *middle;
  }

  // Whatever ended before the latest of them started needs no edge of its own.
  void drop_implied(ReplayStep& step) const {
    if (step.follows.size() < 2) return;
    const int latest = std::ranges::max(step.follows);
    const auto is_implied = [&](int other) { return other != latest && end_of(other) <= events_[latest].start; };
    step.follows.erase(std::ranges::remove_if(step.follows, is_implied).begin(), step.follows.end());
  }

  Time ready_time(int index) const {
    Time ready = origin_;
    for (const int before : steps_[index].follows) ready = std::max(ready, end_of(before));
    return std::min(ready, events_[index].start);
  }

  // Where the launch came last, its latency counts as the host's, so that it is not paid behind a running kernel.
  void explain_start(int index) {
    ReplayStep& step = steps_[index];
    const Time start = events_[index].start;
    const std::optional<Time> launched = waits_.launch_time(index);
    const Time pause = start - std::max(ready_time(index), launched.value_or(origin_));
    for (const int source : waits_.inferred(index, pause)) {
      if (std::ranges::count(step.follows, source) > 0) continue;
      step.follows.push_back(source);
      ++facts_.stream_waits.inferred;
    }
    const Time ready = ready_time(index);
    step.lead = start - ready;
    const bool is_host_late = launched ? *launched > ready : step.lead > longest_handover && step.lane == 0;
    if (is_host_late) step.lead = std::min(usual_handover_, start - launched.value_or(ready));
    if (step.lead > longest_wait_latency && step.lane == 0) facts_.unexplained += step.lead;
    launch_times_[index] = is_host_late ? start - step.lead : launched.value_or(start);
    if (!launched && !is_host_late) return;
    ++(launched ? facts_.launches.recorded : facts_.launches.inferred);
    moments_.push_back({launch_times_[index], index});
  }

  // Chains the moments. Returns all steps in the order of their recorded times, in which each follows earlier ones.
  std::vector<int> add_host() {
    std::ranges::stable_sort(moments_, {}, &HostMoment::time);
    while (!moments_.empty() && moments_.back().launches == none) moments_.pop_back();
    std::vector<int> order;
    int next_event = 0;
    int last = none;
    Time clock = origin_;
    for (HostMoment& moment : moments_) {
      while (next_event < std::ssize(events_) && events_[next_event].start < moment.time) order.push_back(next_event++);
      std::erase_if(moment.awaited, [&](int index) { return index >= next_event; });
      if (moment.time > clock || !moment.awaited.empty()) {
        ReplayStep step{.is_sync = !moment.awaited.empty(), .follows = {moment.awaited.begin(), moment.awaited.end()}};
        for (const int index : moment.awaited) clock = std::max(clock, end_of(index));
        step.duration = std::max(Time{}, moment.time - clock);
        clock += step.duration;
        if (last != none) step.follows.push_back(last);
        order.push_back(last = static_cast<int>(steps_.size()));
        steps_.push_back(std::move(step));
        launch_times_.push_back(moment.time);
      }
      if (moment.launches != none && last != none) steps_[moment.launches].follows.push_back(last);
    }
    while (next_event < std::ssize(events_)) order.push_back(next_event++);
    moments_ = {};
    return order;
  }

  std::vector<ReplayStep> in_launch_order(std::vector<int> order) {
    for (const int index : order)
      for (const int before : steps_[index].follows)
        launch_times_[index] = std::max(launch_times_[index], launch_times_[before]);
    std::ranges::stable_sort(order, {}, [&](int index) { return launch_times_[index]; });
    std::vector<int> place(order.size());
    std::vector<ReplayStep> steps;
    steps.reserve(order.size());
    for (const int index : order) {
      place[index] = static_cast<int>(steps.size());
      for (int& before : steps_[index].follows) before = place[before];
      steps.push_back(std::move(steps_[index]));
    }
    return steps;
  }

  const std::vector<DeviceEvent>& events_;
  ReplayFacts& facts_;
  Time origin_;  // the replay's time 0, on the file's clock
  DeviceWaits waits_;
  std::vector<ReplayStep> steps_;
  std::vector<Time> launch_times_;
  std::vector<HostMoment> moments_;
  Time usual_handover_;
};

}  // namespace

std::vector<ReplayStep> rebuild(const Recording& recording, const RecordedDevice& device, Time offset,
                                ReplayFacts& facts) {
  return Rebuilder(recording, device, offset, facts).run();
}

}  // namespace streamsim
