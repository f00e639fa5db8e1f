#pragma once

#include "config/key_forms.h"
#include "schedule/schedule_spec.h"

namespace streamsim {

namespace keys {
extern const Section schedule, streams, rewrites, stream_step, barrier_step, rewrites_step;
inline constexpr auto overlap_words = adding(rewrite_names, "all", "none");
}  // namespace keys

ScheduleSpec read_schedule(const Node& node, int devices);
std::vector<Rewrite> read_overlap(const Node& node);
Ranks read_ranks(const Node& node, std::optional<int> devices);

}  // namespace streamsim
