#pragma once

// The sizes of each family of kernels, which are all that an estimator reads of an operator.

#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "core/dtype.h"

namespace streamsim {

// What a kernel asks of one device. An updated byte is read and written back.
struct Work {
  Bytes read;
  Bytes write;
  Bytes update;
  ByDType<double> mma_ops;
  ByDType<double> vector_ops;

  Work scaled(double factor) const {
    Work result{read.scaled(factor), write.scaled(factor), update.scaled(factor), mma_ops, vector_ops};
    for (double& ops : result.mma_ops.values) ops *= factor;
    for (double& ops : result.vector_ops.values) ops *= factor;
    return result;
  }

  Work& operator+=(const Work& other) {
    read += other.read;
    write += other.write;
    update += other.update;
    for (std::size_t dtype = 0; dtype < mma_ops.values.size(); ++dtype) {
      mma_ops.values.at(dtype) += other.mma_ops.values.at(dtype);
      vector_ops.values.at(dtype) += other.vector_ops.values.at(dtype);
    }
    return *this;
  }

  Bytes traffic() const { return read + write + update.times(2); }
  double total_mma_ops() const { return std::accumulate(mma_ops.values.begin(), mma_ops.values.end(), 0.0); }
  double total_vector_ops() const { return std::accumulate(vector_ops.values.begin(), vector_ops.values.end(), 0.0); }
};

// `batch` products of an m x k activation and a k x n weight.
struct Matmul {
  std::int64_t batch = 1;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  DType dtype = DType::bf16;  // of the arithmetic
  DType input_dtype = DType::bf16;
  DType weight_dtype = DType::bf16;
  double scale_bytes = 0;        // read with each weight
  std::int64_t scale_group = 0;  // narrow weights that share a scale; 0 for one scale for the tensor or a channel
  bool cold = false;             // other layers have pushed the weight out of L2 since its last use
  std::optional<DType> adds_to;  // the format of a buffer that takes the result, as a weight's gradients do
};

// `count` sequences, each with q_len new tokens that end a history of kv_len.
struct Sequences {
  std::int64_t count = 1;
  std::int64_t q_len = 1;
  std::int64_t kv_len = 1;
};

struct Attention {
  std::vector<Sequences> sequences;
  std::int64_t heads = 1;
  std::int64_t kv_heads = 1;
  std::int64_t head_dim = 1;
  DType dtype = DType::bf16;
  DType kv_dtype = DType::bf16;
  bool causal = true;
  std::int64_t window = 0;  // 0 sees every key
  bool with_rope_and_cache_write = false;
};

// Attention over a compressed cache, with DeepSeek-V3's widths. Projections are not part of it.
struct LatentAttention {
  std::vector<Sequences> sequences;
  std::int64_t heads = 1;
  DType dtype = DType::bf16;
  DType kv_dtype = DType::bf16;
  std::int64_t kv_rank = 512;
  std::int64_t nope_dim = 128;
  std::int64_t rope_dim = 64;
  std::int64_t v_dim = 128;
  std::int64_t top_k = 0;  // keys that an indexer picks for each query; 0 for all
  bool absorbed = false;   // all heads read the latent itself; else each reads its expanded keys and values
  bool with_rope_and_cache_write = false;
};

struct Routing {
  enum Kind : std::uint8_t { balanced, uniform, power_law };
  Kind kind = balanced;
  double exponent = 0;
};

// The busiest rank's share of a layer of routed experts. `tokens` is for the whole expert-parallel group.
struct Experts {
  std::int64_t tokens = 1;
  std::int64_t hidden = 1;
  std::int64_t intermediate = 1;
  std::int64_t experts = 1;
  std::int64_t top_k = 1;
  std::int64_t moe_tp = 1;
  std::int64_t ep = 1;
  DType dtype = DType::bf16;
  DType weight_dtype = DType::bf16;
  Routing routing;
  bool gated = true;
  double scale_bytes = 0;  // these three as in Matmul
  std::int64_t scale_group = 0;
  bool cold = false;
  bool dispatched = false;     // the rank is sent only the tokens that chose one of its experts
  std::int64_t redundant = 0;  // of `experts`, copies of the busiest
};

// The transport that carries a transfer. A scenario names the first four, and the rest come with a dispatcher.
enum class Backend : std::uint8_t { nccl, custom, multimem, copy_engine, deepep, deepep_low_latency, hybrid_ep };
inline constexpr std::array<std::string_view, 4> backend_names{"nccl", "custom", "multimem", "copy_engine"};
constexpr std::string_view name_of(Backend backend) { return backend_names.at(static_cast<std::size_t>(backend)); }

struct Transfer {
  Bytes bytes;  // as nccl-tests counts them
  Backend backend = Backend::nccl;
  double copies = 1;   // that a dispatcher delivers of each byte, by passing it on inside a node
  bool norms = false;  // an all-reduce also adds the residual to its rank's rows, and norms them
};

struct FusedMatmul {
  Matmul matmul;
  Transfer transfer;  // of its result, or of its first input
};

// What an estimator needs to know of an operator. Empty where only its time is given.
using Sizes = std::variant<std::monostate, Work, Matmul, Attention, LatentAttention, Experts, Transfer, FusedMatmul>;

// The bytes of scales that go with each weight, where `group` of them share one; 0 for a group of 0.
double scale_bytes_of(DType weights, std::int64_t group);

std::int64_t query_tokens(const std::vector<Sequences>& sequences);

// So few new tokens in every sequence that a decode kernel takes them, as in speculative decoding.
bool is_decode(const std::vector<Sequences>& sequences);

}  // namespace streamsim
