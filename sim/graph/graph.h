#pragma once

// Operators, tensors and buffers: the work of one block, which every frontend builds and every pass rewrites.
// An operator states its work and where it runs. How long that takes is for cost/timing_model.h to say.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/kinds.h"
#include "graph/tags.h"
#include "hardware/placement.h"

namespace streamsim {

using TensorId = std::uint32_t;
using Tensors = std::vector<TensorId>;
using BufferId = std::uint32_t;

// An activation lives from its first use to its last. The others are there for the whole step.
enum class Storage : std::uint8_t { activation, input, weight, kv_cache, state, gradient, optimizer };

// The kind of rank group that a transfer is in. Each has a comm stream.
enum class Channel : std::uint8_t { tensor, expert, context, send, receive, data };

// A training framework launches kernels in a fixed order, which no policy may change. On each rank, an operator that
// is not `free` starts after the latest earlier one that `holds`.
enum class LaunchOrder : std::uint8_t {
  free,   // only its inputs constrain it
  waits,  // later operators do not wait for it, as with an asynchronous collective
  holds,  // later operators wait for it
};

struct Buffer {
  std::string name;
  Bytes bytes;
  Storage storage = Storage::activation;
  std::int64_t elements = 0;
  BufferTag tag = BufferTag::none;
};

// Views and in-place results are further tensors on the same buffer.
struct Tensor {
  TensorType type;
  BufferId buffer = 0;
};

// The operators that fusion joined into one kernel.
struct Fused {
  std::vector<std::string> members;
  Bytes bytes_saved;
  int reorders = 0;
};

struct Operator {
  std::string name;
  OpKind kind = OpKind::compute;
  std::vector<TensorId> inputs;
  std::vector<TensorId> after;          // it follows the operators that make these, but does not read them
  std::optional<std::size_t> in_place;  // which input it overwrites
  PlacementId placement = 0;
  Channel channel = Channel::tensor;
  std::string stream;        // where it is pinned, if anywhere
  std::optional<Time> time;  // replaces the estimate
  std::string origin;        // the scenario key that wrote it, for errors

  std::string_view time_source = "given";  // a literal: what a report calls the estimator of `time`

  std::string whole;  // the name of the operator that it is a chunk of, if any

  std::string new_kind;  // of a custom operator whose kind the user defined

  LaunchOrder launch_order = LaunchOrder::free;
  double passes = 1;  // how many times it does the work that its sizes give
  int kernels = 1;    // that one call of the framework launches, such as one for each expert
  Tags tags;
  bool recomputed = false;                    // the backward pass runs it again, in place of keeping its result
  std::optional<PlacementId> gradient_group;  // sums the gradient of a view that several ranks share

  std::shared_ptr<const Fused> fused;

  // Graph::add fills these.
  Shape axes;  // of a reduction
  std::vector<TensorId> outputs;
  Sizes sizes;
  Work operand_traffic;  // for when nothing better is known

  std::string_view kind_name() const { return new_kind.empty() ? about().name : new_kind; }
  const std::string& label() const { return whole.empty() ? name : whole; }
  const KindInfo& about() const { return info(kind); }
};

// Operators over tensors, in an order that can run. A block that repeats, such as a layer, is one Graph.
struct Graph {
  std::vector<Buffer> buffers;
  std::vector<Tensor> tensors;
  std::vector<Operator> operators;
  std::vector<TensorId> outputs;

  TensorId declare(std::string name, TensorType type, Storage storage);

  // Infers the outputs and sizes. Throws ShapeError where the inputs do not suit the kind.
  std::vector<TensorId> add(Operator op, Attributes attributes = {});

  TensorId alias(TensorId tensor, TensorType type);

  // Each tensor once, and each buffer at no more than its size.
  Bytes distinct_bytes(std::vector<TensorId> touched) const;

  const TensorType& type(TensorId tensor) const { return tensors[tensor].type; }
  const Buffer& buffer_of(TensorId tensor) const { return buffers[tensors[tensor].buffer]; }
};

}  // namespace streamsim
