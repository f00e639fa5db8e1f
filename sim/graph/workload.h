#pragma once

// What a frontend hands to the simulator: blocks, and the calls that run them. A model of 80 equal layers has each
// block of a layer once, and 80 calls of it. graph/task_graph.h unrolls the calls into tasks.

#include <string>
#include <vector>

#include "graph/graph.h"

namespace streamsim {

// An input of a block, fed by a tensor of an earlier call.
struct Binding {
  TensorId input;
  std::uint32_t call;
  TensorId output;
};

constexpr int no_repeat = -1;

// A tensor of an earlier call, which a call waits for and keeps alive without naming it.
struct Need {
  std::uint32_t call;
  TensorId tensor;
};

enum class Pass : std::uint8_t { forward, recompute, backward, update };

// One run of a block.
struct Call {
  std::size_t block = 0;
  std::string prefix;      // before its operators' names
  int repeat = no_repeat;  // the layer. Calls of one layer share the weights and caches of the same name
  int part = 0;            // of a split batch. Calls of one part share the inputs of the same name
  std::vector<Binding> bindings;
  std::vector<Need> needs;
  Pass pass = Pass::forward;
  bool starts_layer = false;
  bool is_paired = false;  // it takes turns with another pass, so its collectives are launched as soon as they can be
  std::uint32_t recorded_stream = 0;  // in Workload::recorded_streams
  Time lead;                          // for which each of its operators holds its stream idle before it starts
};

// Why two operators with a buffer in common are not one kernel.
enum class Obstacle : std::uint8_t {
  whole,
  timed_apart,
  ranks,
  too_large,
  order,
  sizes,
  walks,
  indexed,
  nothing_shared,
  cycle
};

struct Unfused {
  std::string first;
  std::string second;
  Obstacle obstacle;
};

// Of a training step that is built with only some of its micro-batches. All zero for any other step.
struct MicroBatches {
  int built = 0;
  int left_out = 0;
  int round = 1;       // the pipeline's order repeats only after a multiple of this many
  int directions = 1;  // that take turns. Each has a run of Call::part to itself
};

// A whole step: each distinct block once, and the calls that run them, in the written order.
struct Workload {
  std::vector<Placement> placements;
  std::vector<Graph> blocks;
  std::vector<Call> calls;
  std::vector<std::string> warnings;
  std::vector<Unfused> unfused;
  std::vector<std::string> recorded_streams;  // of a trace
  bool keeps_results = true;                  // the outputs that no call reads
  Bytes workspace;                            // on every rank that runs anything
  MicroBatches micro_batches;
};

inline std::int64_t task_count(const Workload& workload) {
  std::int64_t tasks = 0;
  for (const Call& call : workload.calls) tasks += std::ssize(workload.blocks[call.block].operators);
  return tasks;
}

}  // namespace streamsim
