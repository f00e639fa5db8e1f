#include "frontends/model/model_facts.h"

#include <set>

#include "frontends/model/transformer.h"

namespace streamsim {

// Counted from the blocks themselves, built in bf16 for one token on one device, so that no formula can drift from
// them.
ModelFacts facts_of(const ModelSpec& model, DType cache_dtype) {
  const Workload workload = transformer_workload({.model = model}, {}, {});
  ModelFacts facts;
  std::int64_t routed = 0;
  std::set<std::string_view> outside_layers;
  for (const Call& call : workload.calls) {
    for (const Buffer& buffer : workload.blocks[call.block].buffers) {
      if (buffer.storage == Storage::kv_cache) facts.kv_bytes_per_token += bytes_of(buffer.elements, cache_dtype);
      if (buffer.storage == Storage::state) facts.state_bytes += buffer.bytes;
      if (buffer.storage != Storage::weight || (call.repeat == no_repeat && !outside_layers.insert(buffer.name).second))
        continue;
      facts.parameters = checked_sum(facts.parameters, buffer.elements);
      if (buffer.tag == BufferTag::routed_experts) routed += buffer.elements;
    }
  }
  const ExpertsSpec& experts = model.experts;
  facts.active_parameters =
      facts.parameters - (routed == 0 ? 0 : routed / experts.count * (experts.count - experts.top_k));
  return facts;
}

}  // namespace streamsim
