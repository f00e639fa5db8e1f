// One rank's routed experts: selection, permutation, the grouped products, the activation and the local combine.
#include <algorithm>
#include <cmath>

#include "cost/kernel_model.h"
#include "cost/kernels/products.h"
#include "cost/kernels/routing.h"
#include "cost/work.h"

namespace streamsim {
namespace moe {
namespace {

enum Name : std::uint8_t {
  launch,
  quantise_launch,
  expert_setup,
  selection,
  matrix,
  narrow,
  tile_rows,
  tile_ends,
  first_tile,
  memory,
  weight_cache,
  row_passes,
  inner_passes,
  token_passes,
  foreign_rows,
  dequantise
};

constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 21e-6, 1e-6, 500e-6, "fixed cost of the layer's kernels, by tokens from 1 to 4096",
     4},
    {"quantise_launch", Parameter::seconds, 5.6e-6, 0.1e-6, 100e-6, "more of it for formats under 16 bits"},
    {"expert_setup", Parameter::seconds, 35e-9, 1e-9, 5e-6, "for each expert that the rank holds"},
    {"selection", Parameter::seconds, 6e-6, 0.1e-6, 1e-3, "to pick the top k among a million scores"},
    {"matrix", Parameter::number, 0.85, 0.02, 1, "share of the matrix peak in a tile's main loop"},
    {"narrow", Parameter::number, 0.82, 0.1, 2, "factor on that share for formats under 16 bits"},
    {"tile_rows", Parameter::number, 100, 4, 128, "rows that an expert in use is padded towards"},
    {"tile_ends", Parameter::number, 400, 1, 5000, "a tile's start and finish, as extra depth of its main loop"},
    {"first_tile", Parameter::seconds, 1.8e-6, 0.01e-6, 50e-6,
     "latency of both products for each 1000 of 16-bit depth"},
    {"memory", Parameter::number, 0.88, 0.02, 1,
     "share of the memory bandwidth on weights, by an expert's rows from 1 to 512", 4},
    {"weight_cache", Parameter::number, 0.5, 0.005, 1, "share of L2 that can keep the weights in use between calls"},
    {"row_passes", Parameter::number, 7, 0.5, 50, "passes over the routed rows, to permute, multiply and combine"},
    {"inner_passes", Parameter::number, 2, 0.1, 50, "passes over the rows between the two products"},
    {"token_passes", Parameter::number, 0.9, 0.01, 50, "passes over all the group's tokens"},
    {"foreign_rows", Parameter::number, 0.005, 0.0001, 1.5,
     "cost of a received token's choice of another rank's expert, as a share of a row"},
    {"dequantise", Parameter::number, 1.15, 1, 4, "factor on the main loop when weights must first be widened"},
});

std::int64_t local_width(const Experts& layer) { return ceil_div(layer.intermediate, layer.moe_tp); }

std::int64_t matrices(const Experts& layer) { return layer.gated ? 3 : 2; }

Bytes weights_in_use(const Experts& layer, const ExpertLoad& load) {
  const std::int64_t each = checked_product(matrices(layer), layer.hidden, local_width(layer));
  return Bytes{each}.scaled((element_bytes(layer.weight_dtype) + layer.scale_bytes) * load.active_experts);
}

// Both grouped products, with each expert's rows padded to its tiles.
double matrix_seconds(const Experts& layer, double experts, double rows_each, const Device& device, const Fit& fit) {
  const auto hidden = static_cast<double>(layer.hidden);
  const auto width = static_cast<double>(local_width(layer));
  const double up = static_cast<double>(matrices(layer) - 1) * width * (hidden + fit[tile_ends]);
  const double down = hidden * (width + fit[tile_ends]);
  const double share = std::min(1.0, fit[matrix] * (is_narrow(layer.dtype) ? fit[narrow] : 1));
  const bool is_weight_only = bits_of(layer.weight_dtype) < bits_of(layer.dtype);
  const double widening = is_weight_only ? fit[dequantise] : 1;
  // Weight-only kernels are written for small batches, and have tiles of 16 rows where others have 128.
  const double rows = experts * std::hypot(rows_each, fit[tile_rows] / (is_weight_only ? 8 : 1));
  return 2 * rows * (up + down) * widening / (device.matrix_peak(layer.dtype).per_second * share);
}

Estimate estimate(const Query& query, const Fit& fit) {
  constexpr double sharpness = 3;
  const auto& layer = std::get<Experts>(query.op.sizes);
  const double bandwidth = query.device.memory_bandwidth.per_second;
  const auto tokens = static_cast<double>(layer.tokens);
  const auto hidden = static_cast<double>(layer.hidden);
  const auto width = static_cast<double>(local_width(layer));
  const ExpertLoad load = busiest_load(layer);
  // Some stacks give a row to every choice of a token that the rank receives, its own or not.
  // A benchmark may multiply those rows too. A server marks them, so that only its passes over the rows meet them.
  const Fit own = experts_model.fit_on(query.device);
  const double received = std::min(tokens, load.rows);
  const double choices = received * static_cast<double>(layer.top_k);
  const double rows = std::lerp(load.rows, choices, fit[foreign_rows]);
  const double multiplied = layer.cold ? std::min(rows, std::lerp(load.rows, choices, own[foreign_rows])) : rows;
  const double rows_each = multiplied / load.active_experts;
  // What a stack adds for each of the group's tokens, a rank behind a dispatcher pays only for those that it receives.
  const auto over_tokens = [&](Name cost) {
    return layer.dispatched ? own[cost] * tokens + (fit[cost] - own[cost]) * received : fit[cost] * tokens;
  };

  const double multiplying = matrix_seconds(layer, load.active_experts, rows_each, query.device, fit);
  const double weights = weights_in_use(layer, load).real();
  const double reading = weights * (layer.cold ? 1 : l2_misses(weights, fit[weight_cache], query.device)) / bandwidth /
                         fit.curve(memory, rows_each, 1, 512);
  const double moved =
      rows * (fit[row_passes] * hidden + fit[inner_passes] * width) + over_tokens(token_passes) * hidden;
  const double moving = moved * element_bytes(widened(layer.dtype)) / bandwidth;
  const double selecting = over_tokens(selection) * static_cast<double>(layer.experts) / 1e6;
  const double busy = std::max(overlapped(multiplying, reading, sharpness) + moving + selecting,
                               physical_limit(query.work, query.device));
  const double fixed = fit.curve(launch, tokens, 1, 4096) + (is_narrow(layer.dtype) ? fit[quantise_launch] : 0) +
                       fit[expert_setup] * load.local_experts +
                       fit[first_tile] * (hidden + width) / 1000 * element_bytes(layer.dtype) / 2;

  const double total = fixed + busy;
  const Bound bound = busy < fixed                              ? Bound::latency
                      : multiplying > std::max(reading, moving) ? Bound::matrix
                                                                : Bound::memory;
  return {total, bound, {.sms = busy / total, .memory = (reading + moving) / total}};
}

}  // namespace
}  // namespace moe

const KernelModel experts_model{"experts", moe::parameters, moe::estimate,
                                "launch[] expert_setup selection matrix tile_rows tile_ends first_tile memory[] "
                                "weight_cache row_passes inner_passes token_passes foreign_rows"};

Work work_of(const Experts& experts) {
  constexpr double activation_ops = 4;
  const ExpertLoad load = busiest_load(experts);
  const std::int64_t width = moe::local_width(experts);
  // Each product reads its rows and writes its result.
  const Bytes rows = bytes_of(checked_sum(experts.hidden, width), widened(experts.dtype)).scaled(load.rows);
  Work work{.read = moe::weights_in_use(experts, load) + rows, .write = rows};
  const double inner = load.rows * static_cast<double>(width);
  work.mma_ops[experts.dtype] =
      2 * inner * static_cast<double>(checked_product(moe::matrices(experts), experts.hidden));
  work.vector_ops[DType::fp32] = activation_ops * inner;
  return work;
}

}  // namespace streamsim
