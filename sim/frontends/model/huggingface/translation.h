// What a family's rules are written with: it reads the keys of a config.json, and sets our model keys.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "config/syntax/node.h"
#include "frontends/model/spec/model.h"

namespace streamsim {

// What a family's checkpoints call the parts of a layer, which their lists of quantised modules refer to.
struct ModuleNames {
  std::string attention = "self_attn";
  std::string scan = "linear_attn";
  std::string mlp = "mlp";
  std::string experts = "mlp.experts";
  std::string shared = "mlp.shared_experts";
  // A part's linear layers, where the family does not call them q_proj, gate_proj and so on.
  std::string qkv;
  std::string out = "o_proj";
  std::string gate = "gate_proj";
  std::string up = "up_proj";
  std::string down = "down_proj";

  void name_mlp(const char* first, const char* second, const char* last) {
    gate = first;
    up = second;
    down = last;
  }
};

// A config on its way to the inline form. Keys of `ours` may be dotted, as in experts.count.
class Translation {
 public:
  explicit Translation(const Node& config);

  // As in transformers, an absent key takes the family's default, and a null one is off.
  std::optional<Node> get(std::string_view theirs, const std::string& fallback = "");
  Node need(std::string_view theirs, const std::string& fallback = "");
  bool flag(std::string_view theirs, const std::string& fallback = "");
  std::int64_t number(std::string_view theirs, const std::string& fallback = "");  // 0 where it is off
  bool lists(std::string_view theirs, std::int64_t layer);
  std::optional<Node> by_layer(std::string_view theirs);  // a list with an item for each layer

  void set(std::string_view ours, Node value);
  void set(std::string_view ours, std::string_view text) { set(ours, scalar(text)); }
  void copy(std::string_view theirs, std::string_view ours, const std::string& fallback = "");
  void turn_on(std::string_view ours) { set(ours, "true"); }

  // Each rule takes a layer's index. The config's layer_types and mlp_layer_types, if any, win over it.
  using Picks = std::function<bool(std::int64_t)>;
  void set_mixers(const std::function<Mixer(std::int64_t)>& rule);
  void set_feed_forwards(const std::function<FeedForward(std::int64_t)>& rule);
  // For some layers only. Keys with no value are left out.
  using Changes = std::vector<std::pair<std::string_view, std::optional<Node>>>;
  void change(Mixer mixer, const Changes& changes);
  void change(const Picks& picks, const Changes& changes);

  void add_caveat(const std::string& sentence);
  // For a config that is sound, but has something that no model key describes.
  [[noreturn]] void lack(const Node& culprit, const std::string& feature) const;

  Node scalar(std::string_view text) const { return config_.derived(Node::Kind::scalar, std::string(text)); }
  std::int64_t layers() const;
  const Node& config() const { return config_; }
  const Node& model() const { return model_; }
  bool has_read(std::string_view theirs) const { return read_.contains(theirs); }

  ModuleNames names;

 private:
  void set_list(std::string_view ours, const std::function<std::string_view(std::int64_t)>& item);
  void append(std::string_view ours, Node item);
  void add_change(std::string_view selector, Node selected, const Changes& changes);

  const Node& config_;
  Node model_;
  std::set<std::string, std::less<>> read_;
};

void translate_precision(Translation& t);

}  // namespace streamsim
