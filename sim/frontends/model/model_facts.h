#pragma once

#include <cstdint>

#include "core/dtype.h"
#include "frontends/model/spec/model.h"

namespace streamsim {

struct ModelFacts {
  std::int64_t parameters = 0;
  std::int64_t active_parameters = 0;
  Bytes kv_bytes_per_token;  // of the whole model, with no window
  Bytes state_bytes;         // for each sequence, of linear attention and Mamba
};

ModelFacts facts_of(const ModelSpec& model, DType cache_dtype = DType::bf16);

}  // namespace streamsim
