#pragma once

#include <map>

#include "laws/draw.h"

// What a step must come to, summed over all its ranks. It is worked from the draw alone, with nothing of the
// simulator's.
namespace streamsim::testing::laws {

// One number, unless sizes do not divide and are padded, or ranks differ and the busiest stands for them all.
struct Range {
  double least = 0;
  double most = least;

  Range operator*(double factor) const { return {least * factor, most * factor}; }
  Range operator*(const Range& other) const { return {least * other.least, most * other.most}; }
  Range& operator+=(const Range& other) { return *this = {least + other.least, most + other.most}; }
};

using Ranges = std::map<std::string, Range>;  // by the names of Observed

// One way through some layers and the head: the model's own, or that of a drafted token.
struct Sweep {
  std::vector<Layer> layers;
  int drafted = 0;    // which token, from 1
  double tokens = 0;  // these two of each sequence
  double cached = 0;
  double sequences = 0;  // with those that replicas pad their batch with
  double passes = 0;     // of a replica, at most: its micro-batches times their parts
  Range rows;            // these three are summed over the groups of tp
  Range head_rows;
  Range routed_rows;
  bool divides = false;  // whether a sequence falls into equal stretches
  double stretches = 1;  // that split_batch may cut a sequence into
};

std::vector<Sweep> sweeps_of(const Draw& draw);
bool dispatches(const Layout& layout);  // whether tokens travel to their experts

double size_of(const std::string& format);           // in bytes
double size_with_scales(const std::string& format);  // of a weight
double peak_of(const std::string& format);           // of the device that every draw runs on, in FLOP/s

struct Arithmetic {
  Ranges flops;
  Range routed;  // in inference
  double dense_weights = 0;
  double expert_weights = 0;
  double weight_bytes = 0;  // these two in inference
  double cache_bytes = 0;
  Range model_flops;  // these two on one device
  Range seconds_at_the_peak;
};

Arithmetic arithmetic_of(const Draw& draw);
Ranges traffic_of(const Draw& draw);
double optimizer_numbers_of(const Draw& draw);

// These are of the model, and know nothing of the layout.
Arithmetic on_one_device(Draw draw);
double parameters_of(Draw draw);

}  // namespace streamsim::testing::laws
