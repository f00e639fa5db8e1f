#include "frontends/model/huggingface/translation.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/fields.h"
#include "config/values.h"
#include "frontends/model/huggingface/config.h"

namespace streamsim {
namespace {

void put_dotted(Node& root, std::string_view key, Node value) {
  Node* map = &root;
  if (const std::size_t dot = key.find('.'); dot != std::string_view::npos) {
    map = root.find(key.substr(0, dot));
    if (!map) map = &root.put(key.substr(0, dot), value.derived(Node::Kind::map));
    key.remove_prefix(dot + 1);
  }
  map->put(key, std::move(value));
}

}  // namespace

Translation::Translation(const Node& config) : config_(config), model_(config.derived(Node::Kind::map)) {}

std::optional<Node> Translation::get(std::string_view theirs, const std::string& fallback) {
  read_.emplace(theirs);
  if (const Node* value = config_.find(theirs)) return value->is_null() ? std::nullopt : std::optional(*value);
  return fallback.empty() ? std::nullopt : std::optional(scalar(fallback));
}

Node Translation::need(std::string_view theirs, const std::string& fallback) {
  std::optional<Node> value = get(theirs, fallback);
  if (!value) refuse(config_, fmt::format("the config has no '{}'", theirs));
  return std::move(*value);
}

bool Translation::flag(std::string_view theirs, const std::string& fallback) {
  const std::optional<Node> value = get(theirs, fallback);
  return value && as_flag(*value);
}

std::int64_t Translation::number(std::string_view theirs, const std::string& fallback) {
  const std::optional<Node> value = get(theirs, fallback);
  return value ? as_size_or_zero(*value) : 0;
}

bool Translation::lists(std::string_view theirs, std::int64_t layer) {
  const std::optional<Node> list = get(theirs);
  if (!list) return false;
  if (std::ssize(as_list(*list)) > limits::layers) refuse_value(*list, "a list of layers");
  return std::ranges::any_of(list->children, [&](const Node& item) { return as_size_or_zero(item) == layer; });
}

// Further items are for a draft head.
std::optional<Node> Translation::by_layer(std::string_view theirs) {
  std::optional<Node> list = get(theirs);
  if (list && std::ssize(as_list(*list)) < layers()) refuse_value(*list, "a list with one item for each layer");
  return list;
}

void Translation::set(std::string_view ours, Node value) { put_dotted(model_, ours, std::move(value)); }

void Translation::copy(std::string_view theirs, std::string_view ours, const std::string& fallback) {
  if (std::optional<Node> value = get(theirs, fallback)) set(ours, std::move(*value));
}

std::int64_t Translation::layers() const { return Count{.most = limits::layers}(*model_.find("layers")); }

void Translation::set_list(std::string_view ours, const std::function<std::string_view(std::int64_t)>& item) {
  Node list = config_.derived(Node::Kind::list);
  for (std::int64_t layer = 0; layer < layers(); ++layer) list.children.push_back(scalar(item(layer)));
  set(ours, std::move(list));
}

void Translation::set_mixers(const std::function<Mixer(std::int64_t)>& rule) {
  const auto named = [&](const Node& type) {
    if (has_word("full_attention attention deepseek_sparse_attention", as_text(type)))
      return model_.find("latent") ? Mixer::latent : Mixer::full;
    if (has_word("linear_attention mamba", type.text)) return model_.find("mamba") ? Mixer::mamba : Mixer::linear;
    if (type.text == "sliding_attention") return Mixer::sliding;
    if (type.text != "chunked_attention") lack(type, "layers of type " + quote(type.text));
    return Mixer::chunked;
  };
  const std::optional<Node> types = has_read("layer_types") ? std::nullopt : by_layer("layer_types");
  std::set<Mixer> used;
  set_list("mixers", [&](std::int64_t layer) {
    return spelled(*used.insert(types ? named(types->children[layer]) : rule(layer)).first, mixer_names);
  });
  for (const auto& [mixer, key] :
       {std::pair{Mixer::sliding, "window"}, {Mixer::chunked, "chunk"}, {Mixer::mamba, "mamba"}})
    if (!used.contains(mixer) && model_.find(key)) model_.take(key);
}

void Translation::set_feed_forwards(const std::function<FeedForward(std::int64_t)>& rule) {
  const auto named = [&](const Node& type) {
    if (!has_word("dense sparse moe hash_moe", as_text(type))) lack(type, "MLPs of type " + quote(type.text));
    return type.text == "dense" ? FeedForward::dense : FeedForward::experts;
  };
  const std::optional<Node> types = by_layer("mlp_layer_types");
  set_list("feed_forwards", [&](std::int64_t layer) {
    return spelled(types ? named(types->children[layer]) : rule(layer), feed_forward_names);
  });
}

void Translation::append(std::string_view ours, Node item) {
  if (!model_.find(ours)) model_.put(ours, config_.derived(Node::Kind::list));
  item.key = ours;
  model_.find(ours)->children.push_back(std::move(item));
}

void Translation::add_change(std::string_view selector, Node selected, const Changes& changes) {
  Node item = config_.derived(Node::Kind::map);
  for (const auto& [key, value] : changes)
    if (value) put_dotted(item, key, *value);
  if (item.children.empty()) return;
  item.put(selector, std::move(selected));
  append("per_layer", std::move(item));
}

void Translation::change(Mixer mixer, const Changes& changes) {
  const std::string_view name = spelled(mixer, mixer_names);
  if (std::ranges::count(model_.find("mixers")->children, name, &Node::text) > 0)
    add_change("mixer", scalar(name), changes);
}

void Translation::change(const Picks& picks, const Changes& changes) {
  Node picked = config_.derived(Node::Kind::list);
  for (std::int64_t layer = 0; layer < layers(); ++layer)
    if (picks(layer)) picked.children.push_back(scalar(std::to_string(layer)));
  if (!picked.children.empty()) add_change("layers", std::move(picked), changes);
}

void Translation::add_caveat(const std::string& sentence) { append(config_caveats, scalar(sentence)); }

void Translation::lack(const Node& culprit, const std::string& feature) const {
  refuse(culprit, fmt::format("this version does not model {} for model_type {}. The config may be sound; describe the "
                              "nearest model inline, or try another family with 'read_as'",
                              feature, quote(config_.find("model_type")->text)));
}

}  // namespace streamsim
