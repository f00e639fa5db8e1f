#include "scenario/document.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "config/extends.h"
#include "config/settings.h"
#include "config/syntax/emit.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/huggingface/config.h"
#include "scenario/read_scenario.h"
#include "scenario/references.h"

namespace streamsim {
namespace {

Node read_root(const Request& request) {
  if (!request.path) return {.kind = Node::Kind::map};
  return parse_file(source_of(request));
}

// The readers then find maps with nothing left to load.
Node with_bases(Node root, Bases& bases) {
  if (root.find("software") && !root.find("model") && !root.find("graph"))
    return root;  // a mistake, to be shown at its own key
  Node* cluster = root.find("cluster");
  for (Node* node : {cluster ? cluster->find("device") : nullptr, root.find("model"), root.find("software")}) {
    try {
      if (node && !is_built_in_device(*node)) *node = bases.expand(*node);
    } catch (const InputError&) {
      break;  // its reader reports this, after any mistake that comes first
    }
  }
  return root;
}

}  // namespace

std::shared_ptr<const Source> source_of(const Request& request) {
  if (request.path != "-") return read_file(request.path.value());
  return request.input ? make_source("<input>", *request.input) : read_standard_input();
}

Document::Document(Node root, const std::vector<std::string>& settings)
    : bases_(std::make_shared<Bases>(from_hugging_face)) {
  root = expand(std::move(root));
  for (const std::string& setting : settings) apply_setting(root, setting, from_hugging_face);
  root_ = std::make_shared<const Node>(expand(std::move(root)));  // a setting may have been `extends`
}

Document::Document(const Request& request) : Document(read_root(request), request.settings) {
  registry_ = request.registry;
}

Document Document::from_text(std::string yaml, const std::vector<std::string>& settings) {
  return {parse_file(make_source("scenario.yaml", std::move(yaml))), settings};
}

Document Document::with_root(Node root) const {
  Document changed = *this;
  changed.root_ = std::make_shared<const Node>(expand(std::move(root)));
  return changed;
}

Document Document::with(const std::vector<std::string>& settings) const {
  Node root = *root_;
  for (const std::string& setting : settings) apply_setting(root, setting, from_hugging_face);
  return with_root(std::move(root));
}

Document Document::with_values(const Combination& settings) const {
  // `model` goes in before `model.layers`, which it would otherwise undo.
  Combination ordered = settings;
  std::ranges::stable_sort(ordered, {}, [](const Setting& setting) { return std::ranges::count(setting.key, '.'); });
  Node root = *root_;
  for (const Setting& setting : ordered) apply_setting(root, setting, from_hugging_face);
  return with_root(std::move(root));
}

Document Document::without(std::string_view top_level_key) const {
  Node root = *root_;
  if (root.find(top_level_key)) root.take(top_level_key);
  return with_root(std::move(root));
}

Document Document::with_registry(std::shared_ptr<const Registry> registry) const {
  Document changed = *this;
  changed.registry_ = std::move(registry);
  return changed;
}

const Node* Document::find(std::string_view dotted_key) const {
  const Node* node = root_.get();
  for (const std::string& key : split(dotted_key, '.'))
    if (node) node = node->at(key);
  return node;
}

std::string Document::to_json() const { return streamsim::to_json(with_absolute_paths(*root_)); }
std::string Document::to_yaml() const { return streamsim::to_yaml(with_absolute_paths(*root_)); }
std::string Document::digest() const { return digest_of(*root_, *bases_); }

std::vector<std::string> Document::files() const {
  const std::set<std::string> files = files_of(*root_, *bases_);
  return {files.begin(), files.end()};
}

Scenario Document::scenario() const {
  try {
    return read_scenario(with_bases(*root_, *bases_), registry_);
  } catch (const ScenarioError& error) {
    blame(error);
  }
}

void Document::blame(const ScenarioError& error) const {
  const Node* node = root_.get();
  for (const std::string& key : split(error.key(), '.')) {
    const Node* child = node->at(key);
    if (!child) break;
    node = child;
  }
  const Location where = node == root_.get() ? Location{node->source, node->offset} : node->where();
  throw InputError(error_at(where, error.what(), error.key()));
}

}  // namespace streamsim
