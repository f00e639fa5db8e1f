#pragma once

// The fitted parameters of the prefill and decode kernels of attention. Each enum indexes the table after it.

#include <array>
#include <span>

#include "cost/kernel_model.h"
#include "cost/kernels/attention_kernel.h"

namespace streamsim {

// Ordinary and latent attention have the same two kernels, each with its own fit.
namespace prefill {

enum Name : std::uint8_t {
  launch,
  block,
  least_rows,
  padding,
  matrix,
  narrow_matrix,
  lone,
  overlap,
  memory,
  cache,
  cache_share,
  rope,
  narrow_launch,
  quantise
};

inline constexpr auto latent_parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 9e-6, 0.5e-6, 200e-6, "the fixed cost of a call"},
    {"block", Parameter::seconds, 2.5e-6, 0.02e-6, 50e-6, "an SM's time to start and finish a block"},
    {"least_rows", Parameter::number, 64, 4, 128, "query rows that even an emptier tile pays for"},
    {"padding", Parameter::number, 100, 1, 2000, "keys that a block scores in vain, as beyond the diagonal"},
    {"matrix", Parameter::number, 0.6, 0.02, 0.9, "share of the matrix peak, by head width from 64 to 256", 3},
    {"narrow_matrix", Parameter::number, 0.4, 0.02, 0.9, "the same, for arithmetic under 16 bits", 3},
    {"lone", Parameter::number, 0.9, 0.1, 4, "a block's time with an SM to itself, over its share of a full device's"},
    {"overlap", Parameter::number, 1.5, 1, 8,
     "of arithmetic, traffic and the longest block: 1 adds them, 8 hides all but one"},
    {"memory", Parameter::number, 0.9, 0.05, 1, "share of the memory bandwidth"},
    {"cache", Parameter::number, 1.5, 1, 8, "how much faster data comes from L2"},
    {"cache_share", Parameter::number, 0.5, 0.1, 1, "share of L2 at which half of the data is found there"},
    {"rope", Parameter::number, 1, 0.02, 1, "share of rope and the cache write that a measured call includes"},
    {"narrow_launch", Parameter::number, 1.3, 0.5, 4, "factor on launch, for arithmetic under 16 bits"},
    {"quantise", Parameter::number, 1.7, 0.01, 8, "passes over the expanded operands, to narrow them"},
});

// Ordinary attention narrows its operands as it writes the cache.
inline constexpr auto parameters = std::span(latent_parameters).first<narrow_launch>();

inline constexpr std::string_view by_stack =
    "launch block least_rows padding matrix[] narrow_matrix[] lone overlap memory cache rope quantise";

AttentionKernel kernel_for(const AttentionShape& shape, const Fit& fit);

}  // namespace prefill

namespace decode {

enum Name : std::uint8_t {
  launch,
  block,
  narrow_block,
  row,
  least_rows,
  padding,
  matrix,
  narrow_matrix,
  key,
  narrow_key,
  split_keys,
  splits,
  narrow_splits,
  merge,
  overlap,
  memory,
  cache,
  cache_share,
  ungrouped_launch,
  ungrouped_block,
  ungrouped_key,
  ungrouped_splits
};

inline constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 7e-6, 0.5e-6, 200e-6, "the fixed cost of a call"},
    {"block", Parameter::seconds, 1.2e-6, 0.02e-6, 50e-6, "an SM's time to start and finish a block"},
    {"narrow_block", Parameter::number, 1, 0.1, 10, "factor on block and row, for a cache under 16 bits"},
    {"row", Parameter::seconds, 20e-9, 0.1e-9, 1e-6, "an SM's time to load and store a query row 128 wide"},
    {"least_rows", Parameter::number, 16, 4, 64, "query rows that even an emptier tile pays for"},
    {"padding", Parameter::number, 300, 1, 2000, "keys that a block scores in vain, in part-filled steps"},
    {"matrix", Parameter::number, 0.6, 0.2, 0.85, "share of the matrix peak"},
    {"narrow_matrix", Parameter::number, 0.5, 0.1, 0.85, "the same, for a cache under 16 bits"},
    {"key", Parameter::seconds, 3e-9, 0.1e-9, 300e-9, "a block's time for each key 128 wide, with nothing beside it"},
    {"narrow_key", Parameter::number, 1, 0.25, 30, "factor on key, for a cache under 16 bits"},
    {"split_keys", Parameter::number, 256, 16, 8192, "the fewest keys that are worth an SM of their own"},
    {"splits", Parameter::number, 20, 1, 256, "the most SMs that share one block's keys"},
    {"narrow_splits", Parameter::number, 20, 1, 256, "the same, for a cache under 16 bits"},
    {"merge", Parameter::seconds, 3.5e-6, 0.05e-6, 50e-6, "joining the results of many splits"},
    {"overlap", Parameter::number, 2.5, 1.5, 8,
     "of arithmetic, traffic and the longest block: 1 adds them, 8 hides all but one"},
    {"memory", Parameter::number, 0.88, 0.05, 1, "share of the memory bandwidth"},
    {"cache", Parameter::number, 1.5, 1, 8, "how much faster data comes from L2"},
    {"cache_share", Parameter::number, 0.5, 0.1, 1, "share of L2 at which half of the data is found there"},
    {"ungrouped_launch", Parameter::number, 1, 0.25, 4, "factor on launch, where each head has its own keys"},
    {"ungrouped_block", Parameter::number, 1, 0.1, 10, "factor on block and row, where each head has its own keys"},
    {"ungrouped_key", Parameter::number, 2, 0.25, 30, "factor on key, where each head has its own keys"},
    {"ungrouped_splits", Parameter::number, 20, 1, 256, "replaces splits, where each head has its own keys"},
});

// All heads share the latent.
inline constexpr auto latent_parameters = std::span(parameters).first<ungrouped_launch>();

inline constexpr std::string_view by_stack =
    "launch block row least_rows padding matrix narrow_matrix key split_keys splits narrow_splits merge overlap memory "
    "cache cache_share ungrouped_launch ungrouped_block ungrouped_key ungrouped_splits";

AttentionKernel kernel_for(const AttentionShape& shape, const Fit& fit);

}  // namespace decode
}  // namespace streamsim
