#pragma once

#include <map>
#include <optional>
#include <span>

#include "graph/workload.h"
#include "workload/blocks.h"

namespace streamsim {

// A block to call, and the layer whose weights it uses.
struct Stop {
  BuildBlock build;
  int layer = no_repeat;
  std::string prefix;
};

// One part of a batch on its way through the blocks.
struct Strand {
  Site site;
  Batch batch;
  int part = 0;
  std::string label;                     // in its operators' names
  std::optional<std::size_t> last_call;  // whose outputs it carries
};

// Chains calls of blocks into a workload, building each distinct block once.
class Assembler {
 public:
  Assembler(const ModelStep& step, const Device& device)
      : placements_(workload_.placements, device), setting_{step, device, placements_} {}

  Workload& workload() { return workload_; }

  // The strands take turns, and each gives way after a block that communicates.
  void run_in_turns(std::span<Strand> strands, std::span<const Stop> stops);

  void move(Strand& strand, const Site& to, const std::string& prefix);  // by a send and its recv

 private:
  std::vector<TensorType> carried_by(const Strand& strand) const;

  template <class Build>
  std::size_t call(Strand& strand, const Stop& stop, Rank peer, Build build);

  Workload workload_;
  Placements placements_;
  BlockBuilder::Setting setting_;
  std::map<std::tuple<std::uintptr_t, Site, Rank, Shape>, std::size_t> blocks_;
};

}  // namespace streamsim
