// Dense matrix products: the best of a few tilings, overlapped with the traffic to DRAM.
#include <algorithm>
#include <cmath>
#include <limits>

#include "cost/kernel_model.h"
#include "cost/kernels/products.h"
#include "cost/stacks.h"

namespace streamsim {
namespace gemm {
namespace {

enum Name : std::uint8_t {
  launch,
  matrix,
  narrow,
  memory,
  overlap,
  weight_cache,
  activation_cache,
  tile_load,
  tile_store,
  wave,
  last_wave,
  split,
  split_store,
  by_rows,
  by_columns,
  by_depth,
  quantise_launch,
  quantise_rate,
  quantise_passes,
  dequantise
};

constexpr auto parameters = std::to_array<Parameter>({
    {"launch", Parameter::seconds, 3e-6, 0.1e-6, 200e-6, "fixed cost with the pipeline's fill, by k from 32 to 32768",
     6},
    {"matrix", Parameter::number, 0.76, 0.02, 1,
     "share of the matrix peak in a tile's main loop, by time at peak from 3 us to 30 ms", 4},
    {"narrow", Parameter::number, 0.94, 0.1, 2, "factor on that share for formats under 16 bits"},
    {"memory", Parameter::number, 0.85, 0.02, 1, "share of the memory bandwidth, by m from 8 to 2048", 3},
    {"overlap", Parameter::number, 2.8, 1.5, 12, "exponent of the smooth maximum of tile time and memory time"},
    {"weight_cache", Parameter::number, 0.08, 0.005, 1, "share of L2 that can keep a weight between calls"},
    {"activation_cache", Parameter::number, 0.55, 0.02, 1,
     "share of L2 that all operands must fit to keep activations"},
    {"tile_load", Parameter::number, 50, 2, 2000, "16-bit matrix operations that an SM could do while it loads a byte"},
    {"tile_store", Parameter::number, 300, 5, 20000, "the same, while it stores a byte of the result"},
    {"wave", Parameter::seconds, 0.15e-6, 1e-9, 20e-6, "to start each wave of tiles"},
    {"last_wave", Parameter::number, 0.2, 0.01, 1, "share of the last wave's empty places that cost time"},
    {"split", Parameter::seconds, 0.9e-6, 0.05e-6, 100e-6, "fixed cost of splitting k among idle SMs"},
    {"split_store", Parameter::number, 900, 5, 50000, "as tile_store, for a byte of a split's partial sums"},
    {"by_rows", Parameter::number, 1, 0.4, 3, "factor on tile time, by m from 1 to 16384", 6},
    {"by_columns", Parameter::number, 1, 0.4, 3, "factor on tile time, by n from 32 to 65536", 3},
    {"by_depth", Parameter::number, 1, 0.4, 3, "factor on tile time, by k from 128 to 65536", 4},
    {"quantise_launch", Parameter::seconds, 10e-6, 0.1e-6, 200e-6,
     "fixed cost of scaling and narrowing a wide input, by its bytes from 1 kB to 10 MB", 4},
    {"quantise_rate", Parameter::seconds, 0.62e-6, 0.01e-6, 50e-6, "to scale and narrow each MB of it"},
    {"quantise_passes", Parameter::number, 1.5, 0.05, 20,
     "passes over it at the memory bandwidth, once it outgrows L2"},
    {"dequantise", Parameter::number, 1.15, 1, 4, "factor on the main loop when weights must first be widened"},
});

struct Tile {
  double rows;
  double columns;
};

constexpr auto tiles =
    std::to_array<Tile>({{128, 256}, {256, 128}, {128, 128}, {64, 128}, {64, 64}, {32, 32}, {8, 64}});

struct Shape {
  explicit Shape(const Matmul& sizes)
      : batch(static_cast<double>(sizes.batch)),
        m(static_cast<double>(sizes.m)),
        n(static_cast<double>(sizes.n)),
        k(static_cast<double>(sizes.k)),
        input_bytes(std::min(element_bytes(sizes.input_dtype), element_bytes(sizes.dtype))),
        weight_bytes(element_bytes(sizes.weight_dtype) + sizes.scale_bytes),
        output_bytes(element_bytes(widened(sizes.input_dtype))),
        result_traffic(sizes.adds_to ? 2 * element_bytes(*sizes.adds_to) : output_bytes) {}

  double batch, m, n, k;
  double input_bytes, weight_bytes, output_bytes;  // of one element, as the product itself sees it
  double result_traffic;                           // to and from memory, for one element
};

struct Tiling {
  double seconds = std::numeric_limits<double>::infinity();
  double blocks = 0;  // for each SM
};

// Large tiles load the least for each operation. Small ones pad less, and fill more SMs.
Tiling best_tiling(const Matmul& sizes, const Device& device, const Fit& fit) {
  constexpr double most_splits = 32;
  constexpr double partial_sum_bytes = 4;
  const Shape shape(sizes);
  const double sms = device.sms;
  const double peak = device.matrix_peak(sizes.dtype).per_second;
  const double at_peak = 2 * shape.batch * shape.m * shape.n * shape.k / peak;
  const double share = fit.curve(matrix, at_peak, 3e-6, 30e-3) * (is_narrow(sizes.dtype) ? fit[narrow] : 1);
  const double widening = bits_of(sizes.weight_dtype) < bits_of(sizes.dtype) ? fit[dequantise] : 1;
  const double multiply_add = 2 * sms / (peak * share) * widening;
  // An SM's loads and stores keep pace with its 16-bit arithmetic from one generation to the next, not with DRAM.
  const double operation = sms / (device.multiplies(DType::bf16) ? device.matrix_peak(DType::bf16).per_second : peak);
  const double load = fit[tile_load] * operation;
  const double store = fit[tile_store] * operation * shape.output_bytes;
  const double merge = fit[split_store] * operation * partial_sum_bytes * shape.batch * shape.m * shape.n / sms;
  const double wave_start = fit[wave];
  const double waste = fit[last_wave];
  const double split_start = fit[split];

  Tiling best;
  for (const auto [rows, columns] : tiles) {
    const double blocks = shape.batch * std::ceil(shape.m / rows) * std::ceil(shape.n / columns) / sms;
    const double waves = std::max(1.0, std::lerp(blocks, std::ceil(blocks), waste));
    const double loop = shape.k * overlapped(rows * columns * multiply_add,
                                             (rows * shape.input_bytes + columns * shape.weight_bytes) * load, 4);
    const double ends = wave_start + rows * columns * store;
    const double splits = std::clamp(std::floor(1 / blocks), 1.0, most_splits);
    const Tiling whole{waves * (loop + ends), blocks};
    const Tiling divided{waves * (loop / splits + ends) + split_start + splits * merge, blocks * splits};
    best = std::ranges::min({best, whole, divided}, {}, &Tiling::seconds);
  }
  best.seconds *= fit.curve(by_rows, shape.m, 1, 16384) * fit.curve(by_columns, shape.n, 32, 65536) *
                  fit.curve(by_depth, shape.k, 128, 65536);
  best.seconds = std::max(best.seconds, at_peak);
  return best;
}

double dram_seconds(const Shape& shape, bool is_cold, const Device& device, const Fit& fit) {
  const double weights = shape.batch * shape.k * shape.n * shape.weight_bytes;
  const double activations = shape.batch * shape.m * (shape.k * shape.input_bytes + shape.n * shape.result_traffic);
  const double bytes = weights * (is_cold ? 1 : l2_misses(weights, fit[weight_cache], device)) +
                       activations * l2_misses(weights + activations, fit[activation_cache], device);
  return bytes / device.memory_bandwidth.per_second / fit.curve(memory, shape.m, 8, 2048);
}

// The kernels that find a wide input's scale and narrow it, ahead of the product.
struct Quantising {
  double fixed = 0;
  double streaming = 0;
  double dram = 0;  // a part of `streaming`
};

Quantising quantising(const Matmul& sizes, const Device& device, const Fit& fit) {
  if (!is_narrow(sizes.dtype) || is_narrow(sizes.input_dtype)) return {};
  const Shape shape(sizes);
  const double bytes = shape.batch * shape.m * shape.k * element_bytes(sizes.input_dtype);
  const double dram = fit[quantise_passes] * bytes * l2_misses(bytes, fit[activation_cache], device) /
                      device.memory_bandwidth.per_second;
  return {fit.curve(quantise_launch, bytes, 1e3, 10e6), fit[quantise_rate] * bytes / 1e6 + dram, dram};
}

// A stack's kernels are measured together with their quantising. Where a separate cast has narrowed the input, the
// product pays what is left after that cast, so that the two add up to the measurement.
Quantising left_after_cast(Matmul sizes, const Query& query, const Fit& fit) {
  const std::int64_t elements = checked_product(sizes.batch, sizes.m, sizes.k);
  const Work work{bytes_of(elements, widened(sizes.input_dtype)), bytes_of(elements, sizes.input_dtype)};
  const Fit streaming = streaming_model.fit_on(query.device);
  const auto seconds_of = [&](const Work& moved) {
    return streaming_model.estimate({query.op, moved, query.device, query.group, query.options}, streaming).seconds;
  };
  const double start = seconds_of({});
  sizes.input_dtype = widened(sizes.input_dtype);
  const Quantising whole = quantising(sizes, query.device, fit);
  const double streamed = std::max(0.0, whole.streaming - (seconds_of(work) - start));
  return {std::max(0.0, whole.fixed - start), streamed, std::min(whole.dram, streamed)};
}

Estimate estimate(const Query& query, const Fit& fit) {
  const auto& sizes = std::get<Matmul>(query.op.sizes);
  const Shape shape(sizes);
  const Tiling tiling = best_tiling(sizes, query.device, fit);
  const double dram = dram_seconds(shape, sizes.cold, query.device, fit);
  const bool follows_cast = is_narrow(sizes.input_dtype) && choose_kernels(matmul_model, query).kernels != nullptr;
  const Quantising input = follows_cast ? left_after_cast(sizes, query, fit) : quantising(sizes, query.device, fit);
  const double product = overlapped(tiling.seconds, dram, fit[overlap]);
  const double fixed = fit.curve(launch, shape.k, 32, 32768) + input.fixed;
  const double total = fixed + std::max(product + input.streaming, physical_limit(query.work, query.device));

  const bool thin = Roofline::at_peak(query.work, query.device).bound() == Bound::memory;
  const Bound bound = total < 2 * fixed                                 ? Bound::latency
                      : thin || dram + input.streaming > tiling.seconds ? Bound::memory
                                                                        : Bound::matrix;
  return {total,
          bound,
          {.sms = (std::min(1.0, tiling.blocks) * product + input.streaming) / total,
           .memory = (dram + input.dram) / total,
           .blocks = bound == Bound::matrix ? tiling.blocks : 0}};
}

}  // namespace
}  // namespace gemm

const KernelModel matmul_model{"matmul", gemm::parameters, gemm::estimate,
                               "launch[] memory[] weight_cache tile_load tile_store split by_rows[] by_columns[] "
                               "quantise_launch quantise_rate quantise_passes"};

}  // namespace streamsim
