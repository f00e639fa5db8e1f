#include "scenario/references.h"

#include <filesystem>
#include <fstream>
#include <functional>
#include <set>

#include "config/fields.h"
#include "config/syntax/emit.h"
#include "core/hash.h"
#include "core/text.h"
#include "frontends/chakra/et_paths.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

// The subject says what is referred to: "device", "model", "software", "" for a scenario, or a key of a data file.
using Visitor = std::function<void(Node& reference, const std::string& subject)>;

bool is_data(const std::string& subject) { return has_word("file replay chakra", subject); }

// Keys may be dotted, as those of a sweep are.
void visit_references(Node& node, const std::string& path, const Visitor& visit) {
  for (const char* section : {".graph", ".sweep.graph", ".dataflow", ".sweep.dataflow"})
    if (path.starts_with(section)) return;  // its keys are the user's own
  for (Node& child : node.children) visit_references(child, node.is_map() ? path + "." + child.key : path, visit);
  if (!node.is_scalar()) return;
  const Words keys = split(path, '.');
  const bool extends = keys.back() == "extends";
  const std::string& key = keys[keys.size() - (extends ? 2 : 1)];
  const std::string subject = key == "device_types" ? "device" : path.ends_with(".chakra.file") ? "chakra" : key;
  if (is_data(subject) || !preset_folder(subject).empty())
    visit(node, subject);
  else if (extends)
    visit(node, "");
}

void add_file(Hash& hash, const std::string& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return;
  std::ifstream file(path, std::ios::binary);
  std::string block(std::size_t{1} << 16, '\0');
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    hash.add({block.data(), static_cast<std::size_t>(file.gcount())});
}

void add_sources(const Node& node, std::set<std::string>& files) {
  if (node.source) files.insert(node.source->name);
  for (const Node& child : node.children) add_sources(child, files);
}

// A Chakra trace may be named by a folder or a prefix.
void add_ranks(const std::string& path, const std::string& subject, std::set<std::string>& files) {
  if (subject != "chakra") return;
  for (const ChakraPath& file : chakra_paths(path)) files.insert(file.path);
}

// A replay may name a folder.
void add_files(Hash& hash, const std::string& path, const std::string& subject) {
  std::error_code ignored;
  std::set<std::string> files{path};
  add_ranks(path, subject, files);
  for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) files.insert(entry.path());
  for (const std::string& file : files) add_file(hash, file);
}

}  // namespace

Node with_absolute_paths(Node root) {
  visit_references(root, "", [](Node& reference, const std::string& subject) {
    std::error_code ignored;
    if (!names_preset(reference, subject)) reference.text = fs::absolute(path_of(reference), ignored);
  });
  return root;
}

std::set<std::string> files_of(Node root, Bases& bases) {
  std::set<std::string> files;
  add_sources(root, files);
  visit_references(root, "", [&](Node& reference, const std::string& subject) {
    if (!names_preset(reference, subject)) files.insert(path_of(reference));
    if (is_data(subject)) return add_ranks(path_of(reference), subject, files);
    reference.key = subject;
    try {
      add_sources(bases.expand(reference), files);
    } catch (const InputError&) {
      return;  // whoever simulates it says why
    }
  });
  return files;
}

std::string digest_of(Node root, Bases& bases) {
  Hash hash;
  visit_references(root, "", [&](Node& reference, const std::string& subject) {
    if (is_data(subject)) return add_files(hash, path_of(reference), subject);
    Node base = reference;
    base.key = subject;
    try {
      hash.add(to_json(bases.expand(std::move(base))));
    } catch (const InputError&) {
      hash.add("unreadable");  // whoever simulates it says why
    }
  });
  hash.add(to_json(root));
  return hash.text();
}

}  // namespace streamsim
