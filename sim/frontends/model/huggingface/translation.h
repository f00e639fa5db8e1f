#pragma once

// What a family's rules in families.cpp are written with: it reads the keys of a config.json, and sets our model keys.

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "config/syntax/node.h"
#include "frontends/model/spec/model.h"

namespace streamsim {

// A config on its way to the inline form. Keys of `ours` may be dotted, as in experts.count.
class Translation {
 public:
  explicit Translation(const Node& config);

  // As in transformers, an absent key takes the family's default, and a null one is off.
  std::optional<Node> get(std::string_view theirs, const std::string& fallback = "");
  Node need(std::string_view theirs, const std::string& fallback = "");
  bool flag(std::string_view theirs);
  std::int64_t number(std::string_view theirs, const std::string& fallback = "");  // 0 where it is off
  bool lists(std::string_view theirs, std::int64_t layer);

  void set(std::string_view ours, Node value);
  void set(std::string_view ours, std::string_view text);
  void copy(std::string_view theirs, std::string_view ours, const std::string& fallback = "");
  void turn_on(std::string_view ours) { set(ours, "true"); }

  // Each rule takes a layer's index. The config's layer_types, if any, wins over the rule for mixers.
  void set_mixers(const std::function<Mixer(std::int64_t)>& rule);
  void set_feed_forwards(const std::function<FeedForward(std::int64_t)>& rule);

  std::int64_t layers() const;
  const Node& config() const { return config_; }
  const Node& model() const { return model_; }
  bool has_read(std::string_view theirs) const { return read_.contains(theirs); }

 private:
  void set_list(std::string_view ours, const std::function<std::string_view(std::int64_t)>& item);

  const Node& config_;
  Node model_;
  std::set<std::string, std::less<>> read_;
};

void translate_family(Translation& t);
void translate_precision(Translation& t);

}  // namespace streamsim
