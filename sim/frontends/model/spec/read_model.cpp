#include "frontends/model/spec/read_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "config/extends.h"
#include "config/key_forms.h"
#include "frontends/model/huggingface/config.h"

namespace streamsim {
namespace {

// A null unsets what a base gave. Its key must still be a known one.
Fields without_nulls(Node& map, const Section& section) {
  const Fields fields(map, section);
  std::erase_if(map.children, [](const Node& child) { return child.is_null(); });
  return fields;
}

void need_multiple(const Fields& fields, std::string_view whole, std::string_view part) {
  if (!fields.find(part)) return;
  const std::int64_t total = as_size(fields.need(whole));
  const std::int64_t divisor = as_size(fields.need(part));
  if (total % divisor != 0)
    refuse(fields.need(part), fmt::format("'{}' ({}) must be a multiple of '{}' ({})", whole, total, part, divisor));
}

LatentSpec read_latent(Node node) {
  const Fields fields = without_nulls(node, keys::latent);
  LatentSpec latent;
  fields.fill(latent, "q_rank kv_rank nope_dim rope_dim v_dim");
  if (const Node* indexer = fields.find_any("index_heads index_dim index_top_k")) {
    fields.require(latent, "index_heads index_dim index_top_k");
    if (latent.q_rank == 0) refuse(*indexer, "the indexer reads the compressed queries, so it needs a 'q_rank'");
  }
  fields.fill(latent);
  return latent;
}

LinearSpec read_linear(Node node) {
  const Fields fields = without_nulls(node, keys::linear);
  LinearSpec linear;
  fields.fill(linear);
  need_multiple(fields, "value_heads", "key_heads");
  return linear;
}

MambaSpec read_mamba(Node node) {
  const Fields fields = without_nulls(node, keys::mamba);
  MambaSpec mamba;
  fields.fill(mamba);
  need_multiple(fields, "heads", "groups");
  return mamba;
}

std::int64_t as_top_k(const Node& node, const ExpertsSpec& experts) { return Count{.most = experts.count}(node); }
std::int64_t as_top_groups(const Node& node, const ExpertsSpec& experts) { return Count{.most = experts.groups}(node); }

ExpertsSpec read_experts(Node node) {
  const Fields fields = without_nulls(node, keys::experts);
  ExpertsSpec experts;
  fields.fill(experts, "count top_k ffn shared_ffn shared_gate bias groups");
  need_multiple(fields, "count", "groups");
  experts.top_groups = experts.groups;
  fields.fill(experts);
  if (const std::int64_t reach = experts.count / experts.groups * experts.top_groups; reach < experts.top_k)
    refuse(fields.need("top_groups"), fmt::format("'top_groups' leaves {} to choose from, fewer than 'top_k' ({})",
                                                  counted(reach, "expert"), experts.top_k));
  if (experts.shared_gate && experts.shared_ffn == 0)
    refuse(fields.need("shared_gate"), "'shared_gate' needs a 'shared_ffn'");
  return experts;
}

// A kind of layer and the key that sizes it come together.
void match(const Fields& fields, std::string_view list, std::string_view kind, bool listed, std::string_view key) {
  if (listed && !fields.find(key))
    refuse(fields.need(list), fmt::format("a layer of kind '{}' needs the key '{}'", kind, key));
  if (!listed && fields.find(key))
    refuse(fields.need(list),
           fmt::format("'{}' is given, but '{}' has no '{}'; list it, or set '{}' to null", key, list, kind, key));
}

template <class Kind>
std::vector<Kind> read_pattern(const Node& node, std::span<const std::string_view> names) {
  std::vector<Kind> pattern = list_of<Kind>(one_of<Kind>(names))(node);
  if (pattern.empty()) refuse_value(node, "a list of at least one kind");
  return pattern;
}

std::vector<Mixer> read_mixers(const Fields& fields) {
  constexpr auto sized_by = std::to_array<std::pair<Mixer, std::string_view>>({{Mixer::sliding, "window"},
                                                                               {Mixer::chunked, "chunk"},
                                                                               {Mixer::latent, "latent"},
                                                                               {Mixer::linear, "linear"},
                                                                               {Mixer::mamba, "mamba"}});
  if (const Node* list = fields.find("mixers")) {
    std::vector<Mixer> pattern = read_pattern<Mixer>(*list, mixer_names);
    for (const auto& [mixer, key] : sized_by)
      match(fields, "mixers", mixer_names.at(static_cast<std::size_t>(mixer)), std::ranges::count(pattern, mixer) > 0,
            key);
    return pattern;
  }
  Mixer implied = Mixer::full;
  for (const auto& [mixer, key] : sized_by) {
    if (!fields.find(key)) continue;
    if (implied != Mixer::full)
      refuse(fields.need(key), fmt::format("'{}' makes a second kind of mixer, so give their order in 'mixers'", key));
    implied = mixer;
  }
  return {implied};
}

std::vector<FeedForward> read_feed_forwards(const Fields& fields) {
  const Node* list = fields.find("feed_forwards");
  if (!list) return {fields.find("experts") ? FeedForward::experts : FeedForward::dense};
  std::vector<FeedForward> pattern = read_pattern<FeedForward>(*list, feed_forward_names);
  match(fields, "feed_forwards", "experts", std::ranges::count(pattern, FeedForward::experts) > 0, "experts");
  return pattern;
}

std::vector<Layer> read_layers(const Fields& fields, const std::vector<Mixer>& mixers) {
  const std::vector<FeedForward> feed_forwards = read_feed_forwards(fields);
  std::size_t dense_layers = 0;
  fields.read("dense_layers", dense_layers, Count{0, limits::layers});
  if (dense_layers > 0 && !fields.find("experts"))
    refuse(fields.need("dense_layers"), "'dense_layers' come before expert layers, but there are no 'experts'");
  std::vector<Layer> layers(Count{.most = limits::layers}(fields.need("layers")));
  for (std::size_t index = 0; index < layers.size(); ++index) {
    layers[index] = {mixers[index % mixers.size()],
                     index < dense_layers ? FeedForward::dense : feed_forwards[index % feed_forwards.size()]};
    if (layers[index] == Layer{Mixer::none, FeedForward::none})
      refuse(fields.need("feed_forwards"), fmt::format("layer {} has neither a mixer nor a feed-forward block", index));
  }
  return layers;
}

void read_attention(const Fields& fields, const std::vector<Mixer>& mixers, ModelSpec& model) {
  fields.fill(model, "heads");
  model.kv_heads = model.heads;
  if (std::ranges::none_of(mixers, [](Mixer mixer) { return mixer <= Mixer::chunked; })) {
    if (const Node* key = fields.find_any("kv_heads head_dim qk_norm qkv_bias out_bias attention_sinks output_gate"))
      refuse(*key, fmt::format("{} is for full, sliding and chunked attention, which no layer has; remove it, or set "
                               "it to null",
                               quote(key->key)));
    model.head_dim = model.latent.nope_dim + model.latent.rope_dim;
    return;
  }
  model.head_dim = model.hidden / model.heads;
  fields.fill(model, "kv_heads head_dim");
  need_multiple(fields, "heads", "kv_heads");
  if (!fields.find("head_dim") && model.hidden % model.heads != 0)
    refuse(fields.need("heads"), fmt::format("'hidden' ({}) is not a multiple of 'heads' ({}), so give 'head_dim'",
                                             model.hidden, model.heads));
}

bool states_weights(const Node* precision) {
  return precision != nullptr && (precision->is_scalar() || precision->find("weights") != nullptr);
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key model_keys[] = {
  {"extends", preset, custom, "A model to [start from](scenarios.md#extends)"},
  {"name", text, into<&ModelSpec::name>, "For reports", "The file's stem, or the folder of a `config.json`"},
  {"hub_ids", list(identifier), custom, "Other names by which a preset is found"},
  {"layers", count, custom, "Depth", required},
  {"hidden", count, into<&ModelSpec::hidden>, "Width", required},
  {"heads", count, into<&ModelSpec::heads>, "Query heads", required},
  {"kv_heads", count, into<&ModelSpec::kv_heads>, "Key and value heads; divides `heads`", "`heads`"},
  {"head_dim", count, into<&ModelSpec::head_dim>, "Width of a head", "`hidden` / `heads`"},
  {"ffn", count, into<&ModelSpec::ffn>, "Inner width of a dense MLP", "Required where a layer has one"},
  {"vocab", count, into<&ModelSpec::vocab>, "Tokens in the vocabulary", required},
  {"max_positions", count, into<&ModelSpec::max_positions>, "Tokens in the longest sequence", "No limit"},
  {"mixers", list(choice(mixer_names)), custom,
   "The first half of each [layer](scenarios.md#layers), repeated over the layers",
   "The one kind whose key is given, else `full`"},
  {"feed_forwards", list(choice(feed_forward_names)), custom,
   "The second half, repeated likewise", "`experts` where that key is given, else `dense`"},
  {"dense_layers", count, custom, "Leading layers that are dense, whatever `feed_forwards` says", "0"},
  {"window", count, into<&ModelSpec::window>, "Tokens that a `sliding` layer sees", "None"},
  {"chunk", count, into<&ModelSpec::chunk>, "Tokens within which a `chunked` layer attends", "None"},
  {"latent", map(latent), into<&ModelSpec::latent, read_latent>, "Latent attention"},
  {"linear", map(linear), into<&ModelSpec::linear, read_linear>, "Gated delta-rule attention"},
  {"mamba", map(mamba), into<&ModelSpec::mamba, read_mamba>, "Mamba-2"},
  {"experts", map(experts), into<&ModelSpec::experts, read_experts>, "Routed experts"},
  {"precision", either(format, precision), custom, "The checkpoint's [formats](scenarios.md#precision)", "`bf16`"},
  {"gated_mlp", flag, into<&ModelSpec::gated_mlp>, "MLPs and experts have a gate beside the up projection"},
  {"tied_embeddings", flag, into<&ModelSpec::tied_embeddings>, "The head shares the embedding's weights"},
  {"qk_norm", flag, into<&ModelSpec::qk_norm>, "Queries and keys are normalised in each head"},
  {"qkv_bias", flag, into<&ModelSpec::qkv_bias>, "The query, key and value projections have a bias"},
  {"out_bias", flag, into<&ModelSpec::out_bias>, "Attention's output projection has a bias"},
  {"mlp_bias", flag, into<&ModelSpec::mlp_bias>, "The MLP's projections have a bias"},
  {"layer_norm", flag, into<&ModelSpec::layer_norm>, "Layer norms with a bias, in place of RMS norms"},
  {"post_norms", flag, into<&ModelSpec::post_norms>, "A second norm after each half of a layer"},
  {"learned_positions", flag, into<&ModelSpec::learned_positions>, "A table of `max_positions` rows, in place of rope"},
  {"attention_sinks", flag, into<&ModelSpec::attention_sinks>, "One learned sink for each head"},
  {"output_gate", flag, into<&ModelSpec::output_gate>, "A gate on attention's output, projected with the queries"}};
constexpr Section model{"model", model_keys};

constexpr std::string_view indexer = "An indexer that picks `index_top_k` tokens. Needs all three keys, and `q_rank`";
constexpr Key latent_keys[] = {
  {"q_rank", count, into<&LatentSpec::q_rank, as_size_or_zero>,
   "Width of the compressed queries; 0 projects them directly"},
  {"kv_rank", count, into<&LatentSpec::kv_rank>, "Width of the cached latent"},
  {"nope_dim", count, into<&LatentSpec::nope_dim>, "Width of a head's key without rope"},
  {"rope_dim", count, into<&LatentSpec::rope_dim>, "Width of a head's key with rope"},
  {"v_dim", count, into<&LatentSpec::v_dim>, "Width of a head's value"},
  {"index_heads", count, into<&LatentSpec::index_heads>, indexer, "None"},
  {"index_dim", count, into<&LatentSpec::index_dim>, indexer, "None"},
  {"index_top_k", count, into<&LatentSpec::index_top_k>, indexer, "None"}};
constexpr Section latent{"latent", latent_keys};

constexpr Key linear_keys[] = {
  {"key_heads", count, into<&LinearSpec::key_heads>, "Divides `value_heads`", required},
  {"value_heads", count, into<&LinearSpec::value_heads>, "Heads of the values", required},
  {"key_dim", count, into<&LinearSpec::key_dim>, "Width of a key head", required},
  {"value_dim", count, into<&LinearSpec::value_dim>, "Width of a value head", required},
  {"conv", count, into<&LinearSpec::conv>, "Length of the convolution"}};
constexpr Section linear{"linear", linear_keys};

constexpr Key mamba_keys[] = {
  {"heads", count, into<&MambaSpec::heads>, "Heads of the scan", required},
  {"head_dim", count, into<&MambaSpec::head_dim>, "Width of a head", required},
  {"state", count, into<&MambaSpec::state>, "Size of the state for each channel", required},
  {"groups", count, into<&MambaSpec::groups>, "Divides `heads`"},
  {"conv", count, into<&MambaSpec::conv>, "Length of the convolution"},
  {"conv_bias", flag, into<&MambaSpec::conv_bias>, "The convolution has a bias"}};
constexpr Section mamba{"mamba", mamba_keys};

constexpr Key experts_keys[] = {
  {"count", count, into<&ExpertsSpec::count, Count{.most = limits::experts}>, "Routed experts", required},
  {"top_k", count, into<&ExpertsSpec::top_k, as_top_k>, "Experts that a token uses", required},
  {"ffn", count, into<&ExpertsSpec::ffn>, "Inner width of one", required},
  {"shared_ffn", count, into<&ExpertsSpec::shared_ffn, as_size_or_zero>, "Inner width of all shared experts together"},
  {"groups", count, into<&ExpertsSpec::groups>, "Equal groups of experts"},
  {"top_groups", count, into<&ExpertsSpec::top_groups, as_top_groups>,
   "A token's experts lie in at most so many groups", "All"},
  {"shared_gate", flag, into<&ExpertsSpec::shared_gate>, "A gate scales the shared experts' output"},
  {"bias", flag, into<&ExpertsSpec::bias>, "The router and the experts have biases"}};
constexpr Section experts{"experts", experts_keys};

}  // namespace keys
// clang-format on

ModelSpec read_model(const Node& node, const Node* scenario_precision) {
  Node map = expand(node, from_hugging_face);
  if (map.find(unread_quantization)) {
    const Node cause = map.take(unread_quantization);
    if (!states_weights(scenario_precision) && !states_weights(map.find("precision")))
      refuse(cause, cause.text + "; state the formats in the scenario, as in precision: {weights: int4}");
  }
  const Fields fields = without_nulls(map, keys::model);
  const std::vector<Mixer> mixers = read_mixers(fields);
  ModelSpec model{.name = "model", .layers = read_layers(fields, mixers)};
  fields.fill(model, "hidden vocab");
  if (model.has(FeedForward::dense)) fields.need("ffn");
  fields.fill(model, "ffn name max_positions window chunk latent linear mamba experts");
  read_attention(fields, mixers, model);
  fields.fill(model);
  if (model.learned_positions && !model.max_positions)
    refuse(fields.need("learned_positions"), "'learned_positions' needs 'max_positions'");
  if (const Node* precision = fields.find("precision")) model.precision = read_precision(*precision, model);
  return model;
}

ModelSpec load_model(const std::string& name_or_path) { return read_model(reference_to("model", name_or_path)); }

}  // namespace streamsim
