#include "frontends/model/spec/read_model.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>

#include "config/extends.h"
#include "config/key_forms.h"
#include "frontends/model/huggingface/config.h"

namespace streamsim {
namespace {

bool states_weights(const Node* precision) {
  return precision != nullptr && (precision->is_scalar() || precision->find("weights") != nullptr);
}

LayerEmbedding read_layer_embedding(Node node, const ModelSpec& model) {
  LayerEmbedding embedding{.vocab = model.vocab, .slices = std::ssize(model.layers)};
  without_nulls(node, keys::layer_embedding).fill(embedding);
  return embedding;
}

std::string checkpoint_of(const Fields& model) {
  const Node* ids = model.find("hub_ids");
  const auto& origin = (ids ? *ids : model.need("layers")).source;
  const auto is_published = [&](const Node& key) {
    return key.key == "name" || !key.source || key.source == origin ||
           (ids && key.source->name.starts_with("<models/"));
  };
  if (!origin || !std::ranges::all_of(model.node().children, is_published)) return "";
  if (ids) return as_items(*ids).empty() ? "" : as_items(*ids).front().text;
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::absolute(origin->name, ignored).lexically_normal();
  return file.filename() == "config.json" ? file.parent_path() : "";
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key model_keys[] = {
  {"extends", preset, custom, "A model to [start from](scenarios.md#extends)"},
  {"read_as", identifier, custom,
   "With a `config.json` under `extends`, the `model_type` to [read it as](checkpoints.md#a-new-model_type)", "Its own"},
  {"name", text, into<&ModelSpec::name>, "For reports", "The file's stem, or the folder of a `config.json`"},
  {"hub_ids", list(identifier), custom, "Other names by which a preset is found"},
  {"layers", count, custom, "Depth", required},
  {"hidden", count, into<&ModelSpec::hidden>, "Width", required},
  {"vocab", count, into<&ModelSpec::vocab>, "Tokens in the vocabulary", required},
  {"max_positions", count, into<&ModelSpec::max_positions>, "Tokens in the longest sequence", "No limit"},
  {"mixers", list(choice(mixer_names)), custom,
   "The first half of each [layer](scenarios.md#layers), repeated over the layers",
   "The one kind whose key is given, else `full`"},
  {"feed_forwards", list(choice(feed_forward_names)), custom,
   "The second half, repeated likewise", "`experts` where that key is given, else `dense`"},
  {"dense_layers", count, custom, "Leading layers that are dense, whatever `feed_forwards` says", "0"},
  {"per_layer", list(map(per_layer)), custom, "Layers that [differ from the rest](scenarios.md#layers-that-differ)"},
  {"precision", either(format, precision), custom, "The checkpoint's [formats](scenarios.md#precision)", "`bf16`"},
  {"tied_embeddings", flag, into<&ModelSpec::tied_embeddings>, "The head shares the embedding's weights"},
  {"layer_norm", flag, into<&ModelSpec::layer_norm>, "Layer norms with a bias, in place of RMS norms"},
  {"bias_free_norms", flag, into<&ModelSpec::bias_free_norms>, "Those layer norms have no bias"},
  {"learned_positions", flag, into<&ModelSpec::learned_positions>, "A table of `max_positions` rows, in place of rope"},
  {"residual_streams", count, into<&ModelSpec::residual_streams, Count{.most = 64}>,
   "Copies of the residual stream, which hyper-connections (mHC) mix around each half of a layer"},
  {"layer_embedding", map(layer_embedding), into<&ModelSpec::layer_embedding, read_layer_embedding>,
   "Per-layer embeddings, as in Gemma 4 E2B and E4B"},
  {"vision_parameters", count, into<&ModelSpec::vision_parameters, Count{0, std::int64_t{1} << 40}>,
   "Of a vision tower, which takes memory and no time"}};
constexpr Section model{"model", model_keys, {&layer}};

constexpr Key layer_embedding_keys[] = {
  {"width", count, into<&LayerEmbedding::width>, "Of each layer's slice", required},
  {"vocab", count, into<&LayerEmbedding::vocab>, "Rows of the table", "The model's"}};
constexpr Section layer_embedding{"layer_embedding", layer_embedding_keys};

}  // namespace keys
// clang-format on

Fields without_nulls(Node& map, const Section& section) {
  const Fields fields(map, section);
  std::erase_if(map.children, [](const Node& child) { return child.is_null(); });
  return fields;
}

ModelSpec read_model(const Node& node, const Node* scenario_precision) {
  Node map = expand(node, from_hugging_face);
  if (map.find(unread_quantization)) {
    const Node cause = map.take(unread_quantization);
    if (!states_weights(scenario_precision) && !states_weights(map.find("precision")))
      refuse(cause, cause.text + "; state the formats in the scenario, as in precision: {weights: int4}");
  }
  ModelSpec model{.name = "model"};
  if (map.find(config_caveats)) model.caveats = as_names(map.take(config_caveats));
  const Fields fields = without_nulls(map, keys::model);
  if (const Node* type = fields.find("read_as"))
    refuse(*type, "'read_as' is for a Hugging Face config, as in model: {extends: config.json, read_as: qwen3}");
  fields.need("layers");
  model.checkpoint = checkpoint_of(fields);
  fields.fill(model, "hidden vocab");
  read_layers(fields, model);
  fields.fill(model);
  if (model.learned_positions && !model.max_positions)
    refuse(fields.need("learned_positions"), "'learned_positions' needs 'max_positions'");
  if (model.bias_free_norms && !model.layer_norm)
    refuse(fields.need("bias_free_norms"), "'bias_free_norms' needs 'layer_norm'; RMS norms have no bias");
  if (const Node* precision = fields.find("precision")) model.precision = read_saved_precision(*precision, model);
  return model;
}

ModelSpec load_model(const std::string& name_or_path) { return read_model(reference_to("model", name_or_path)); }

}  // namespace streamsim
