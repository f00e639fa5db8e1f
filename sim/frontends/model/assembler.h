#pragma once

// Turns blocks into a whole step: it passes each micro-batch from block to block and from stage to stage.

#include <functional>
#include <map>
#include <optional>
#include <span>

#include "cost/host.h"
#include "frontends/model/layers/blocks.h"
#include "graph/workload.h"

namespace streamsim {

// A block to call, and the layer whose weights it uses.
struct LayerBlock {
  BuildBlock build = nullptr;
  int layer = no_repeat;
  std::string prefix;
  const Layer* kind = nullptr;
};

std::vector<LayerBlock> blocks_of_layers(const ModelStep& step, int first, int end);

// One part of a batch on its way through the blocks.
struct MicroBatch {
  Submesh submesh;
  Batch batch;
  int part = 0;
  std::string label;                       // in its operators' names
  std::optional<std::uint32_t> last_call;  // whose outputs it carries
};

// Chains calls of blocks into a workload, building each distinct block once.
class Assembler {
 public:
  using Build = std::function<Tensors(BlockBuilder&)>;

  Assembler(const ModelStep& step, const Device& device, const HostModel& host)
      : host_(host),
        placements_(workload_.placements, device, step.parallel),
        setting_{step, device, host_, placements_} {}

  Workload& workload() { return workload_; }

  // These two return the call's index.
  std::uint32_t call(MicroBatch& micro_batch, const LayerBlock& layer_block);
  std::uint32_t call(MicroBatch& micro_batch, const LayerBlock& layer_block,
                     std::size_t block);  // one that is built already

  // Alternates between the micro-batches, switching after each block that communicates.
  void interleave(std::span<MicroBatch> micro_batches, std::span<const LayerBlock> layer_blocks);

  void send(MicroBatch& micro_batch, const Submesh& to, const std::string& prefix);
  void receive(MicroBatch& micro_batch, const Submesh& here, const std::string& prefix);

  // A block that belongs to no micro-batch, known by its name and sizes. Returns its outputs.
  std::vector<Need> call_alone(const Submesh& submesh, std::string_view name, Shape sizes, std::string prefix,
                               const Build& build);

  // The host's time between two steps, if the software has any.
  void call_host(const Submesh& submesh, std::vector<Need> after);

  std::vector<Need> outputs_of(std::uint32_t call) const;

 private:
  struct Key {
    std::uintptr_t build;
    std::string_view name;
    Submesh submesh;
    Shape sizes;
    const Layer* kind = nullptr;

    auto operator<=>(const Key&) const = default;
  };

  std::vector<TensorType> carried_by(const MicroBatch& micro_batch) const;
  std::size_t built_once(Key key, const MicroBatch& micro_batch, const Build& build);

  HostModel host_;
  Workload workload_;
  Placements placements_;
  BlockBuilder::Setting setting_;
  std::map<Key, std::size_t> blocks_;
};

}  // namespace streamsim
