#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "frontends/model/layers/blocks.h"
#include "graph/workload.h"

namespace streamsim {

// A block to call, and the layer whose weights it uses.
struct LayerBlock {
  BuildBlock build = nullptr;
  int layer = no_repeat;
  std::string prefix;
};

std::vector<LayerBlock> layer_stops(const ModelStep& step, int first, int end);

// One part of a batch on its way through the blocks.
struct MicroBatch {
  Site site;
  Batch batch;
  int part = 0;
  std::string label;                       // in its operators' names
  std::optional<std::uint32_t> last_call;  // whose outputs it carries
};

// Chains calls of blocks into a workload, building each distinct block once.
class Assembler {
 public:
  using Build = std::function<Tensors(BlockBuilder&)>;

  Assembler(const ModelStep& step, const Device& device)
      : placements_(workload_.placements, device), setting_{step, device, placements_} {}

  Workload& workload() { return workload_; }

  // These two return the call's index.
  std::uint32_t call(MicroBatch& strand, const LayerBlock& stop);
  std::uint32_t call(MicroBatch& strand, const LayerBlock& stop, std::size_t block);  // one that is built already

  // The strands take turns, and each gives way after a block that communicates.
  void run_in_turns(std::span<MicroBatch> strands, std::span<const LayerBlock> stops);

  void send(MicroBatch& strand, const Site& to, const std::string& prefix);
  void receive(MicroBatch& strand, const Site& here, const std::string& prefix);

  // A block that belongs to no strand, known by its name and sizes. Returns its outputs.
  std::vector<Need> call_alone(const Site& site, std::string_view name, Shape sizes, std::string prefix,
                               const Build& build);

  // The host's time between two steps, if the software has any.
  void call_host(const Site& site, std::vector<Need> after);

  std::vector<Need> outputs_of(std::uint32_t call) const;

 private:
  struct Key {
    std::uintptr_t build;
    std::string_view name;
    Site site;
    Shape sizes;

    auto operator<=>(const Key&) const = default;
  };

  std::vector<TensorType> carried_by(const MicroBatch& strand) const;
  std::size_t built_once(Key key, const MicroBatch& strand, const Build& build);

  Workload workload_;
  Placements placements_;
  BlockBuilder::Setting setting_;
  std::map<Key, std::size_t> blocks_;
};

}  // namespace streamsim
