#include "frontends/model/model_facts.h"

#include <utility>
#include "frontends/model/assembler.h"

namespace streamsim {

std::vector<std::int64_t> keep_distinct_layers(ModelSpec& model) {
  std::vector<std::int64_t> by_kind(model.kinds.size());
  for (const int kind : model.layers) ++by_kind[kind];
  std::vector<std::int64_t> counts;
  std::vector<std::int64_t> seen(model.kinds.size());
  for (const int kind : std::exchange(model.layers, {})) {
    if (++seen[kind] < by_kind[kind]) continue;
    model.layers.push_back(kind);
    counts.push_back(by_kind[kind]);
  }
  return counts;
}

// Counted from the blocks themselves, built for one token on one device, so that no formula can drift from them.
ModelFacts facts_of(const ModelSpec& model, const Precision& precision) {
  ModelStep step{.model = model, .precision = precision};
  const std::vector<std::int64_t> counts = keep_distinct_layers(step.model);
  const Device device;
  Assembler assembler(step, device, {});
  MicroBatch token{.submesh = {0, 1, 1}};
  assembler.call(token, {embedding_block});
  for (const LayerBlock& each : blocks_of_layers(step, 0, static_cast<int>(counts.size()))) assembler.call(token, each);
  assembler.call(token, {head_block});

  ModelFacts facts{.vision_parameters = model.vision_parameters};
  std::int64_t unused = 0;
  for (const Call& call : assembler.workload().calls) {
    const std::int64_t times = stands_for(call.repeat, counts);
    const Layer& layer = step.model.layer(call.repeat == no_repeat ? 0 : call.repeat);
    for (const Buffer& buffer : assembler.workload().blocks[call.block].buffers) {
      if (buffer.storage == Storage::kv_cache)
        facts.kv_bytes_per_token += bytes_of(checked_product(buffer.elements, times), precision.kv_cache)
                                        .scaled(1.0 / (layer.mixer == Mixer::compressed ? layer.compressed.ratio : 1));
      if (buffer.storage == Storage::state) facts.state_bytes += buffer.bytes.times(times);
      if (buffer.storage != Storage::weight || buffer.tag == BufferTag::tied_head) continue;
      const std::int64_t elements = checked_product(buffer.elements, times);
      facts.parameters = checked_sum(facts.parameters, elements);
      facts.weight_bytes += buffer.bytes.times(times);
      if (buffer.tag != BufferTag::routed_experts) continue;
      facts.routed_parameters += elements;
      unused += elements / layer.experts.count * (layer.experts.count - layer.experts.top_k);
    }
  }
  facts.active_parameters = facts.parameters - unused;
  return facts;
}

}  // namespace streamsim
