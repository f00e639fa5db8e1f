// Reads the keys that size a model's layers, and gives each layer its own spec.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "config/extends.h"
#include "config/key_forms.h"
#include "frontends/model/spec/read_model.h"

namespace streamsim {
namespace {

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
  if (latent.shares_index && latent.index_heads == 0)
    refuse(fields.need("shares_index"), "'shares_index' needs an indexer, with 'index_heads'");
  return latent;
}

CompressedSpec read_compressed(Node node) {
  const Fields fields = without_nulls(node, keys::compressed);
  CompressedSpec compressed;
  fields.fill(compressed);
  if (compressed.sparse && compressed.ratio == 0) refuse(fields.need("sparse"), "'sparse' needs a 'ratio'");
  return compressed;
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
  if (experts.own_norms && experts.shared_ffn == 0)
    refuse(fields.need("own_norms"), "'own_norms' needs a 'shared_ffn'");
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

// Each kind of mixer that needs a key of its own.
constexpr auto sized_by = std::to_array<std::pair<Mixer, std::string_view>>({{Mixer::sliding, "window"},
                                                                             {Mixer::chunked, "chunk"},
                                                                             {Mixer::latent, "latent"},
                                                                             {Mixer::linear, "linear"},
                                                                             {Mixer::mamba, "mamba"},
                                                                             {Mixer::compressed, "compressed"}});

std::vector<Mixer> read_mixers(const Fields& fields) {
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

constexpr std::string_view grouped_query_keys =
    "kv_heads head_dim v_head_dim qk_norm qkv_bias out_bias attention_sinks output_gate keys_as_values shares_cache";

void read_heads(const Fields& fields, bool has_grouped_query, std::int64_t hidden, Layer& layer) {
  fields.fill(layer, "heads");
  layer.kv_heads = layer.heads;
  if (!has_grouped_query) {
    if (const Node* key = fields.find_any(grouped_query_keys))
      refuse(*key, fmt::format("{} is for full, sliding and chunked attention, which no layer has; remove it, or set "
                               "it to null",
                               quote(key->key)));
    return;
  }
  layer.head_dim = hidden / layer.heads;
  fields.fill(layer, "kv_heads head_dim");
  layer.v_head_dim = layer.head_dim;
  need_multiple(fields, "heads", "kv_heads");
  if (!fields.find("head_dim") && hidden % layer.heads != 0)
    refuse(fields.need("heads"),
           fmt::format("'hidden' ({}) is not a multiple of 'heads' ({}), so give 'head_dim'", hidden, layer.heads));
}

// Fills a layer whose two kinds are set.
void read_widths(const Fields& fields, bool has_grouped_query, std::int64_t hidden, Layer& layer) {
  if (layer.feed_forward == FeedForward::dense) fields.need("ffn");
  if (layer.feed_forward == FeedForward::experts) fields.need("experts");
  for (const auto& [mixer, key] : sized_by)
    if (layer.mixer == mixer) fields.need(key);
  read_heads(fields, has_grouped_query, hidden, layer);
  fields.fill(layer);
  layer.post_norms |= layer.post_norms_only;
  if (layer.qk_norm_kind != QkNormKind::shared && !layer.qk_norm)
    refuse(fields.need("qk_norm_kind"), "'qk_norm_kind' needs 'qk_norm'");
  if (layer.keys_as_values && layer.v_head_dim != layer.head_dim)
    refuse(fields.need("keys_as_values"), "'keys_as_values' needs a 'v_head_dim' that equals 'head_dim'");
  if (layer.mixer == Mixer::compressed && layer.heads % layer.compressed.out_groups != 0)
    refuse(fields.need("compressed"), fmt::format("'heads' ({}) must be a multiple of 'out_groups' ({})", layer.heads,
                                                  layer.compressed.out_groups));
  if (layer.parallel_mlp != ParallelMlp::none &&
      (!is_grouped_query(layer.mixer) || layer.feed_forward != FeedForward::dense || layer.post_norms))
    refuse(fields.need("parallel_mlp"),
           "'parallel_mlp' needs layers with full, sliding or chunked attention, a dense MLP and no 'post_norms'");
}

// For each layer, the items of `per_layer` that name it.
std::vector<std::vector<const Node*>> changes_by_layer(const Node* list, const std::vector<Mixer>& mixers,
                                                       std::size_t layers) {
  std::vector<std::vector<const Node*>> changes(layers);
  if (!list) return changes;
  if (std::ssize(as_items(*list)) > limits::layer_rules)
    refuse_value(*list, fmt::format("a list of at most {} items", limits::layer_rules));
  for (const Node& item : as_items(*list)) {
    const Fields fields(item, keys::per_layer);
    if (!fields.find_any("layers mixer")) refuse(item, "say which layers these keys are for, with 'layers' or 'mixer'");
    if (std::ranges::all_of(item.children, [](const Node& key) { return has_word("layers mixer", key.key); }))
      refuse(item, "this item changes nothing; 'layers' and 'mixer' only pick layers, and 'mixers' sets their kinds");
    std::vector<bool> is_named(layers, !fields.find("layers"));
    if (const Node* indexes = fields.find("layers"))
      for (const std::size_t index : list_of<std::size_t>(Count{0, limits::layers - 1})(*indexes))
        if (index < layers) is_named[index] = true;  // so that a smaller `layers` can shorten a preset
    std::optional<Mixer> mixer;
    fields.read("mixer", mixer, one_of<Mixer>(mixer_names));
    if (mixer && std::ranges::count(mixers, mixer) == 0)
      refuse(fields.need("mixer"), fmt::format("'mixers' has no '{}'", spelled(*mixer, mixer_names)));
    for (std::size_t index = 0; index < layers; ++index)
      if (is_named[index] && (!mixer || mixers[index % mixers.size()] == mixer)) changes[index].push_back(&item);
  }
  return changes;
}

// The model's keys for its layers, with these items of `per_layer` over them.
Node changed_keys(const Node& model, const std::vector<const Node*>& changes) {
  Node map = model.derived(Node::Kind::map);
  for (const Node& child : model.children)
    if (keys::layer.find(child.key) != nullptr) map.children.push_back(child);
  for (const Node* change : changes) map = merged(std::move(map), *change);
  return map;
}

bool uses(const Layer& layer, std::string_view key) {
  for (const auto& [mixer, own] : sized_by)
    if (key == own) return layer.mixer == mixer;
  if (key == "ffn") return layer.feed_forward == FeedForward::dense;
  if (key == "experts") return layer.feed_forward == FeedForward::experts;
  return !has_word(grouped_query_keys, key) || is_grouped_query(layer.mixer);
}

void refuse_idle_changes(const std::vector<std::vector<const Node*>>& changes, const ModelSpec& model) {
  std::map<const Node*, std::set<int>> kinds_named;
  for (std::size_t index = 0; index < changes.size(); ++index)
    for (const Node* item : changes[index]) kinds_named[item].insert(model.layers[index]);
  for (const auto& [item, kinds] : kinds_named)
    for (const Node& key : item->children)
      if (!key.is_null() && std::ranges::none_of(kinds, [&](int kind) { return uses(model.kinds[kind], key.key); }))
        refuse(key, fmt::format("none of the layers that this item names has a use for {}", quote(key.key)));
}

void check_source(const ModelSpec& model, int index, const Node& culprit) {
  const std::optional<int> source = model.source_of(index);
  if (!source) return;
  if (*source == -1)
    refuse(culprit,
           fmt::format("layer {} shares a cache or an index, but no earlier layer of its kind has one", index));
  const auto cached = [](const Layer& layer) {
    return std::tuple(layer.kv_heads, layer.head_dim, layer.v_head_dim, layer.reach());
  };
  if (model.layer(index).shares_cache && cached(model.layer(index)) != cached(model.layer(*source)))
    refuse(culprit,
           fmt::format("layer {} reads the cache of layer {}, so it needs the same 'kv_heads', widths and window",
                       index, *source));
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key layer_keys[] = {
  {"heads", count, into<&Layer::heads>, "Query heads", required},
  {"kv_heads", count, into<&Layer::kv_heads>, "Key and value heads; divides `heads`", "`heads`"},
  {"head_dim", count, into<&Layer::head_dim>, "Width of a head", "`hidden` / `heads`"},
  {"v_head_dim", count, into<&Layer::v_head_dim>, "Width of a head's values", "`head_dim`"},
  {"ffn", count, into<&Layer::ffn>, "Inner width of a dense MLP", "Required where a layer has one"},
  {"window", count, into<&Layer::window>, "Tokens that a `sliding` layer sees", "None"},
  {"chunk", count, into<&Layer::chunk>, "Tokens within which a `chunked` layer attends", "None"},
  {"latent", map(latent), into<&Layer::latent, read_latent>, "Latent attention (MLA)"},
  {"compressed", map(compressed), into<&Layer::compressed, read_compressed>, "DeepSeek-V4's compressed attention"},
  {"linear", map(linear), into<&Layer::linear, read_linear>, "Gated delta-rule attention"},
  {"mamba", map(mamba), into<&Layer::mamba, read_mamba>, "Mamba-2"},
  {"experts", map(experts), into<&Layer::experts, read_experts>, "Routed experts (MoE)"},
  {"gated_mlp", flag, into<&Layer::gated_mlp>, "MLPs and experts have a gate beside the up projection"},
  {"qk_norm", flag, into<&Layer::qk_norm>, "Queries and keys are normalised"},
  {"qk_norm_kind", choice(qk_norm_kind_names), into<&Layer::qk_norm_kind>,
   "In each head with one weight, in each head with its own, or across all heads, which `tp` must then sum"},
  {"qkv_bias", flag, into<&Layer::qkv_bias>, "The query, key and value projections have a bias"},
  {"out_bias", flag, into<&Layer::out_bias>, "Attention's output projection has a bias"},
  {"mlp_bias", flag, into<&Layer::mlp_bias>, "The MLP's projections have a bias"},
  {"post_norms", flag, into<&Layer::post_norms>, "A second norm after each half of a layer"},
  {"post_norms_only", flag, into<&Layer::post_norms_only>, "A norm after each half, and none before it"},
  {"parallel_mlp", choice(parallel_mlp_names), into<&Layer::parallel_mlp>,
   "The MLP runs beside attention, on the layer's input, with attention's norm or its own"},
  {"attention_sinks", flag, into<&Layer::attention_sinks>, "One learned sink for each head"},
  {"output_gate", flag, into<&Layer::output_gate>, "A gate on attention's output, projected with the queries"},
  {"keys_as_values", flag, into<&Layer::keys_as_values>, "One projection gives the keys and the values. Both are cached"},
  {"shares_cache", flag, into<&Layer::shares_cache>,
   "It projects only queries, and reads the cache of the last earlier layer of its kind that has one"}};
constexpr Section layer{"layer", layer_keys};

constexpr Key per_layer_keys[] = {
  {"layers", list(count), custom, "The layers that this item is for, from 0. Those beyond the depth are skipped", "All"},
  {"mixer", choice(mixer_names), custom, "Only those with this mixer", "Any"}};
constexpr Section per_layer{"per_layer", per_layer_keys, {&layer}};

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
  {"index_top_k", count, into<&LatentSpec::index_top_k>, indexer, "None"},
  {"shares_index", flag, into<&LatentSpec::shares_index>, "It has no indexer, and takes an earlier layer's picks"}};
constexpr Section latent{"latent", latent_keys};

constexpr Key compressed_keys[] = {
  {"head_dim", count, into<&CompressedSpec::head_dim>, "Width of a head, and of the one cached vector that all read"},
  {"q_rank", count, into<&CompressedSpec::q_rank>, "Width of the compressed queries", required},
  {"out_groups", count, into<&CompressedSpec::out_groups>, "Groups of heads in the output projection; divides `heads`"},
  {"out_rank", count, into<&CompressedSpec::out_rank>, "Width that each group is projected to", required},
  {"window", count, into<&CompressedSpec::window>, "Latest tokens, which are seen whole"},
  {"ratio", count, into<&CompressedSpec::ratio, as_size_or_zero>,
   "Earlier tokens that one cached vector stands for; 0 sees the window alone"},
  {"sparse", flag, into<&CompressedSpec::sparse>, "An indexer picks among those vectors, whose stretches overlap (CSA)"},
  {"index_heads", count, into<&CompressedSpec::index_heads>, "Heads of that indexer"},
  {"index_dim", count, into<&CompressedSpec::index_dim>, "Width of each"},
  {"index_top_k", count, into<&CompressedSpec::index_top_k>, "Vectors that it picks"}};
constexpr Section compressed{"compressed", compressed_keys};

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
  {"latent", count, into<&ExpertsSpec::latent>,
   "Tokens are projected to this width for the routed experts, and travel so (LatentMoE)", "`hidden`"},
  {"own_norms", flag, into<&ExpertsSpec::own_norms>,
   "The routed and the shared experts each lie between their own norms, as in Gemma 4"},
  {"shared_gate", flag, into<&ExpertsSpec::shared_gate>, "A gate scales the shared experts' output"},
  {"bias", flag, into<&ExpertsSpec::bias>, "The router and the experts have biases"}};
constexpr Section experts{"experts", experts_keys};

}  // namespace keys
// clang-format on

void read_layers(const Fields& fields, ModelSpec& model) {
  const std::vector<Mixer> mixers = read_mixers(fields);
  const std::vector<FeedForward> feed_forwards = read_feed_forwards(fields);
  std::size_t dense_layers = 0;
  fields.read("dense_layers", dense_layers, Count{0, limits::layers});
  if (dense_layers > 0 && !fields.find("experts"))
    refuse(fields.need("dense_layers"), "'dense_layers' come before expert layers, but there are no 'experts'");
  const std::size_t depth = Count{.most = limits::layers}(fields.need("layers"));
  const auto changes = changes_by_layer(fields.find("per_layer"), mixers, depth);
  const bool has_grouped_query = std::ranges::any_of(mixers, is_grouped_query);

  std::map<std::tuple<Mixer, FeedForward, std::vector<const Node*>>, int> places;
  for (std::size_t index = 0; index < depth; ++index) {
    const Mixer mixer = mixers[index % mixers.size()];
    const FeedForward second = index < dense_layers ? FeedForward::dense : feed_forwards[index % feed_forwards.size()];
    if (mixer == Mixer::none && second == FeedForward::none)
      refuse(fields.need("feed_forwards"), fmt::format("layer {} has neither a mixer nor a feed-forward block", index));
    const auto [place, is_new] = places.try_emplace({mixer, second, changes[index]});
    if (is_new) {
      Layer layer{mixer, second};
      Node changed = changes[index].empty() ? Node{} : changed_keys(fields.node(), changes[index]);
      read_widths(changed.is_map() ? without_nulls(changed, keys::per_layer) : fields, has_grouped_query, model.hidden,
                  layer);
      place->second = model.place_of(layer);
    }
    model.layers.push_back(place->second);
    check_source(model, static_cast<int>(index), changes[index].empty() ? fields.node() : *changes[index].back());
  }
  refuse_idle_changes(changes, model);
}

}  // namespace streamsim
