#pragma once

// Places the collectives of data parallelism in a training step. data_parallel.h writes their blocks.

#include <functional>
#include <map>

#include "frontends/model/assembler.h"
#include "frontends/model/training/data_parallel.h"

namespace streamsim {

// Decides when a training step gathers weights, reduces gradients and updates, for each kind of sharding.
class ReplicaSync {
 public:
  ReplicaSync(Assembler& assembler, const ModelStep& step, const Rewrites& rewrites)
      : assembler_(assembler), step_(step), rewrites_(rewrites) {}

  void add_chunk(const Submesh& submesh, const std::vector<Parameters>& units);

  struct Use {
    std::string prefix;
    bool is_first = false;  // of these weights in the step
  };

  // Calls run(i) for each unit in turn, with whatever gathering it needs before it.
  void with_weights(const MicroBatch& micro_batch, const std::vector<Parameters>& units, const Use& use,
                    const std::function<void(std::size_t)>& run);

  // A unit's gradients for one micro-batch are done.
  void add_gradients(const Submesh& submesh, const Parameters& unit, bool ends_accumulation, bool ends_chunk);

  void finish();

 private:
  struct Stage {
    Parameters all;
    Parameters bucket;
    std::vector<Need> reductions;
  };

  std::vector<Need> gather(const Submesh& submesh, const Parameters& parameters, LaunchOrder launch_order,
                           std::string prefix);
  void reduce(const Submesh& submesh, const Parameters& parameters, const Reduction& how);

  void sum_across_stages();

  Assembler& assembler_;
  const ModelStep& step_;
  const Rewrites& rewrites_;
  std::map<Submesh, Stage> stages_;
};

}  // namespace streamsim
