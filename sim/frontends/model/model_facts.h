#pragma once

#include <cstdint>

#include <vector>
#include "core/dtype.h"
#include "frontends/model/spec/model.h"

namespace streamsim {

struct ModelFacts {
  std::int64_t parameters = 0;
  std::int64_t active_parameters = 0;
  std::int64_t routed_parameters = 0;  // of the routed experts
  std::int64_t vision_parameters = 0;  // apart from `parameters`
  Bytes weight_bytes;                  // in their formats, with their scales and any vision tower
  Bytes kv_bytes_per_token;            // of the whole model, with no window
  Bytes state_bytes;                   // for each sequence, of linear attention, Mamba and compressed attention
};

// Leaves the model one layer of each kind, with its last kind still last, and returns how many each stands for.
std::vector<std::int64_t> keep_distinct_layers(ModelSpec& model);

// How many calls of the whole model this one stands for.
inline std::int64_t stands_for(int layer, const std::vector<std::int64_t>& counts) {
  return layer >= 0 && layer < std::ssize(counts) ? counts[layer] : 1;
}

ModelFacts facts_of(const ModelSpec& model, const Precision& precision = {});

}  // namespace streamsim
