#include "config/extends.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "config/fields.h"
#include "config/presets.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

std::shared_ptr<const Source> open(const Node& reference, const std::string& subject) {
  const std::string_view folder = preset_folder(subject);
  const std::string name = as_text(reference);
  fs::path path = path_of(reference);
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  if (const auto preset = find_preset(folder, name); preset && names_preset(reference, subject))
    return make_source(fmt::format("<{}/{}.yaml>", folder, preset->name), std::string(preset->text));
  if (!exists && !folder.empty()) {
    Words names;
    for (const Preset& preset : presets())
      if (preset.folder == folder) names.emplace_back(preset.name);
    refuse(reference, fmt::format("unknown {} {}: it is not a preset, and there is no file {}{}", subject, quote(name),
                                  quote(path.string()), suggestion(path.filename().string(), names)));
  }
  if (subject == "model" && fs::is_directory(path, ignored)) path /= "config.json";
  return read_file(path, reference.where());
}

// A config.json goes by the name of its folder.
std::string name_of_file(const std::string& file) {
  std::error_code ignored;
  const fs::path path = fs::absolute(file, ignored).lexically_normal();
  std::string name = path.filename() == "config.json" ? path.parent_path().filename() : path.stem();
  return is_utf8(name) && !trim(name).empty() ? name : "unnamed";
}

Node load(const std::shared_ptr<const Source>& source, const std::string& subject, Translator translate,
          const std::optional<Node>& read_as) {
  Node map = parse_file(source);
  if (read_as) map.put("read_as", *read_as);
  if (subject == "model" && translate != nullptr) map = translate(std::move(map));
  if (!subject.empty() && !map.find("name"))
    map.put("name", map.derived(Node::Kind::scalar, name_of_file(source->name)));
  map.key = subject;
  return map;
}

void refuse_endless_chain(const Words& chain, const Node& reference) {
  const auto is_last = [&](const std::string& file) {
    std::error_code ignored;
    return file == chain.back() || fs::equivalent(file, chain.back(), ignored);
  };
  if (const auto first = std::ranges::find_if(chain, is_last); first + 1 != chain.end())
    refuse(reference, "'extends' goes in a circle: " + join({first, chain.end()}, " -> "));
  if (std::ssize(chain) > limits::extends_depth)
    refuse(reference, fmt::format("'extends' passes the limit of {} files in a row", limits::extends_depth));
}

// `chain` holds the files that led here. A model's `read_as` is handed down them, to the one that is translated.
Node expand(Node node, const std::string& subject, Translator translate, Words& chain,
            std::optional<Node> read_as = {}) {
  if (!node.is_map()) {
    if (!node.is_scalar()) refuse_value(node, "a preset's name, a file's path or a map");
    const std::shared_ptr<const Source> source = open(node, subject);
    chain.push_back(source->name);
    refuse_endless_chain(chain, node);
    node = load(source, subject, translate, read_as);
  }
  if (!node.find("extends")) return node;
  Node base = node.take("extends");
  if (!base.is_scalar()) refuse_value(base, "one preset's name or one file's path");
  read_as = subject == "model" && node.find("read_as") ? std::optional(node.take("read_as")) : std::nullopt;
  if (read_as && read_as->is_null()) read_as.reset();
  return merged(expand(std::move(base), subject, translate, chain, std::move(read_as)), std::move(node));
}

}  // namespace

Node merged(Node base, Node over) {
  // These lists hold exceptions, and one more must not undo those that make a checkpoint what it is.
  if (has_word("per_layer except", over.key) && base.is_list() && over.is_list() && !over.children.empty())
    over.children.insert(over.children.begin(), base.children.begin(), base.children.end());
  if (!over.is_map() || over.find("extends")) return over;
  promote(base);
  if (!base.is_map()) return over;
  std::unordered_map<std::string, std::size_t> places;
  for (const Node& child : base.children) places.emplace(child.key, places.size());
  for (Node& child : over.children) {
    if (const auto place = places.find(child.key); place != places.end())
      base.children[place->second] = merged(std::move(base.children[place->second]), std::move(child));
    else
      base.children.push_back(std::move(child));
  }
  over.children = std::move(base.children);
  return over;
}

std::string_view preset_folder(std::string_view key) {
  if (key == "device") return "devices";
  if (key == "software") return software_folder;
  return key == "model" ? "models" : "";
}

Node expand(Node node, Translator translate) {
  const std::string subject = node.key;
  Words chain;
  return expand(std::move(node), subject, translate, chain);
}

Node reference_to(const std::string& subject, const std::string& name_or_path) {
  return {.kind = Node::Kind::scalar, .key = subject, .text = name_or_path};
}

Node Bases::expand(Node node) {
  promote(node);
  const Node* written = node.find("extends");
  if (written == nullptr || !written->is_scalar()) return streamsim::expand(std::move(node), translate_);
  Node reference = node.take("extends");
  reference.key = node.key;
  std::string name = fmt::format("{}\n{}\n{}", node.key, path_of(reference), reference.text);
  if (node.key == "model" && node.find("read_as")) {
    name += "\n" + node.find("read_as")->text;
    promote(reference);
    reference.put("read_as", node.take("read_as"));
  }
  std::unique_lock lock(mutex_);
  auto base = known_.find(name);
  if (base == known_.end()) base = known_.emplace(name, streamsim::expand(std::move(reference), translate_)).first;
  lock.unlock();
  return node.children.empty() ? base->second : merged(base->second, std::move(node));
}

std::string path_of(const Node& reference) {
  return fs::path(reference.source ? reference.source->folder : "") / reference.text;
}

// A preset's own name wins over a file, and a file over a hub id.
bool names_preset(const Node& reference, std::string_view subject) {
  const auto preset = find_preset(preset_folder(subject), reference.text);
  std::error_code ignored;
  return preset && (canonical(preset->name) == canonical(reference.text) || !fs::exists(path_of(reference), ignored));
}

void promote(Node& node) {
  if (!node.is_scalar() || preset_folder(node.key).empty()) return;
  Node map = node.derived(Node::Kind::map);
  map.put("extends", std::move(node));
  node = std::move(map);
}

}  // namespace streamsim
