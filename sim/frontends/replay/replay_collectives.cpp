#include "frontends/replay/replay_collectives.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

namespace streamsim {
namespace {

using Collective = std::vector<GroupMember>;

using EventsByDevice = std::map<std::size_t, std::vector<const DeviceEvent*>>;

// Kernels that can only meet each other: those of one group, and of one sequence number where that is recorded.
// Where no group is recorded, the kernel's name stands for it.
std::map<std::pair<std::string_view, std::int64_t>, EventsByDevice> candidates_in(const Recording& recording) {
  std::map<std::pair<std::string_view, std::int64_t>, EventsByDevice> groups;
  for (std::size_t device = 0; device < recording.devices.size(); ++device) {
    for (const DeviceEvent& event : recording.devices[device].events) {
      if (event.kind != OpKind::comm) continue;
      const RecordedCollective* about =
          event.collective == unnamed ? nullptr : &recording.collectives[event.collective];
      if (about == nullptr || !about->is_point_to_point)
        groups[{about ? about->group : recording.names[event.name], event.sequence}][device].push_back(&event);
    }
  }
  return groups;
}

std::vector<Collective> by_place_in_group(const Recording& recording) {
  std::vector<Collective> collectives;
  for (const auto& [group, members] : candidates_in(recording)) {
    const std::size_t count = members.begin()->second.size();
    const auto differs = [&](const auto& member) { return member.second.size() != count; };
    if (members.size() < 2 || std::ranges::any_of(members, differs)) continue;
    for (std::size_t place = 0; place < count; ++place) {
      Collective& collective = collectives.emplace_back();
      for (const auto& [device, events] : members) collective.push_back({device, events[place]});
    }
  }
  return collectives;
}

// A sequence number leaves no doubt, even where clocks drift. The ranks of a broadcast still need not wait for each
// other, so it must also be of a kind in which all do.
bool is_certain(const Recording& recording, const Collective& collective) {
  const DeviceEvent& event = *collective.front().event;
  return event.sequence != unnamed && recording.collectives[event.collective].kind.has_value();
}

// Hosts' clocks differ. Each file in turn is moved so that its collectives end, at the median, with those placed.
std::vector<Time> align_clocks(const Recording& recording, const std::vector<Collective>& collectives) {
  std::vector<std::optional<Time>> offsets(recording.calls.size());
  const auto file_of = [&](const GroupMember& member) { return recording.devices[member.device].file; };
  const auto is_placed = [&](const GroupMember& member) { return offsets[file_of(member)].has_value(); };
  for (auto next = offsets.begin(); next != offsets.end(); next = std::ranges::find(offsets, std::optional<Time>{})) {
    std::map<std::size_t, std::vector<Time>> shifts;
    for (const Collective& collective : collectives) {
      const auto anchor = std::ranges::find_if(collective, is_placed);
      if (anchor == collective.end()) continue;
      const Time end = anchor->event->end + offsets[file_of(*anchor)].value_or(Time{});
      for (const GroupMember& other : collective)
        if (!is_placed(other)) shifts[file_of(other)].push_back(end - other.event->end);
    }
    if (shifts.empty()) *next = Time{};
    for (auto& [file, times] : shifts) {
      std::ranges::sort(times);
      offsets[file] = times[times.size() / 2];
    }
  }
  std::vector<Time> aligned;
  aligned.reserve(offsets.size());
  for (const std::optional<Time>& offset : offsets) aligned.push_back(offset.value_or(Time{}));
  const Time first = std::ranges::min(aligned);
  for (Time& offset : aligned) offset -= first;
  return aligned;
}

bool ends_together(const Recording& recording, const std::vector<Time>& offsets, const Collective& collective) {
  constexpr Time jitter = microseconds(20);
  constexpr double share_of_duration = 0.1;
  std::vector<Time> ends;
  std::vector<Time> durations;
  for (const auto& [device, event] : collective) {
    ends.push_back(event->end + offsets[recording.devices[device].file]);
    durations.push_back(event->end - event->start);
  }
  return std::ranges::max(ends) - std::ranges::min(ends) <=
         jitter + std::ranges::min(durations).scaled(share_of_duration);
}

}  // namespace

MatchedCollectives match_collectives(const Recording& recording) {
  MatchedCollectives matched{by_place_in_group(recording)};
  matched.offsets = align_clocks(recording, matched.collectives);
  std::erase_if(matched.collectives, [&](const Collective& each) {
    return !is_certain(recording, each) && !ends_together(recording, matched.offsets, each);
  });
  return matched;
}

}  // namespace streamsim
