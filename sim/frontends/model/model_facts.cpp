#include "frontends/model/model_facts.h"

#include <set>

#include <map>
#include <utility>
#include "frontends/model/transformer.h"

namespace streamsim {

std::vector<std::int64_t> keep_distinct_layers(ModelSpec& model) {
  std::map<Layer, std::int64_t> by_kind;
  for (const Layer& layer : model.layers) ++by_kind[layer];
  std::vector<std::int64_t> counts;
  std::map<Layer, std::int64_t> seen;
  for (const Layer& layer : std::exchange(model.layers, {})) {
    if (++seen[layer] < by_kind[layer]) continue;
    model.layers.push_back(layer);
    counts.push_back(by_kind[layer]);
  }
  return counts;
}

// Counted from the blocks themselves, built in bf16 for one token on one device, so that no formula can drift from
// them.
ModelFacts facts_of(const ModelSpec& model, DType cache_dtype) {
  ModelStep step{.model = model};
  const std::vector<std::int64_t> counts = keep_distinct_layers(step.model);
  const Workload workload = transformer_workload(step, {}, {});
  ModelFacts facts;
  std::int64_t routed = 0;
  std::set<std::string_view> outside_layers;
  for (const Call& call : workload.calls) {
    const std::int64_t times = stands_for(call.repeat, counts);
    for (const Buffer& buffer : workload.blocks[call.block].buffers) {
      if (buffer.storage == Storage::kv_cache)
        facts.kv_bytes_per_token += bytes_of(buffer.elements, cache_dtype).times(times);
      if (buffer.storage == Storage::state) facts.state_bytes += buffer.bytes.times(times);
      if (buffer.storage != Storage::weight || (call.repeat == no_repeat && !outside_layers.insert(buffer.name).second))
        continue;
      facts.parameters = checked_sum(facts.parameters, checked_product(buffer.elements, times));
      if (buffer.tag == BufferTag::routed_experts) routed += buffer.elements * times;
    }
  }
  const ExpertsSpec& experts = model.experts;
  facts.active_parameters =
      facts.parameters - (routed == 0 ? 0 : routed / experts.count * (experts.count - experts.top_k));
  return facts;
}

}  // namespace streamsim
