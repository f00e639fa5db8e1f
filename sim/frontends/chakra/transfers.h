#pragma once

// How Chakra's transfers and ours correspond, for the reader and the export alike.

#include <array>
#include <string_view>

#include "cost/timing_model.h"
#include "cost/work.h"
#include "frontends/chakra/et_format.h"
#include "graph/graph.h"

namespace streamsim {

struct ChakraCollectiveInfo {
  std::string_view name;
  OpKind kind;           // that prices it
  bool has_own_model;    // or else `kind` only moves as many bytes over each link
  bool sizes_one_shard;  // its comm_size is one rank's part, where nccl-tests counts the parts of all
};

// In the order of ChakraCollective.
constexpr auto chakra_collectives = std::to_array<ChakraCollectiveInfo>({
    {"all-reduce", OpKind::all_reduce, true, false},
    {"reduce", OpKind::reduce_scatter, false, false},
    {"all-gather", OpKind::all_gather, true, true},
    {"gather", OpKind::all_gather, false, true},
    {"scatter", OpKind::reduce_scatter, false, false},
    {"broadcast", OpKind::all_gather, false, false},
    {"all-to-all", OpKind::all_to_all, true, false},
    {"reduce-scatter", OpKind::reduce_scatter, true, false},
    {"reduce-scatter-block", OpKind::reduce_scatter, true, false},
    {"barrier", OpKind::all_reduce, false, false},
});

// On NCCL, with nothing beside it. A node's comm_scale is measured against this.
inline Time plain_time(const TimingModel& timing, OpKind kind, Bytes bytes, const Footprint& group) {
  const Transfer transfer{bytes};
  return timing.operator_cost({.kind = kind, .sizes = transfer}, work_of(kind, transfer, group.ranks), group, {})
      .duration;
}

}  // namespace streamsim
