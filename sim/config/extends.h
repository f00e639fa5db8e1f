#pragma once

// Follows `extends`, preset names and paths, and merges what they hold, so that a reader sees one map.

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "config/syntax/node.h"

namespace streamsim {

// The folder of presets that a value under this key may name, or "".
std::string_view preset_folder(std::string_view key);

// Turns a model's file in another program's format into our keys, and returns any other as it is.
using Translator = Node (*)(Node file);

// A preset's name, a path or a map, as one map with no `extends` left. The node's key says what it describes; the
// root, which has none, is a scenario. Only a model needs a translator.
Node expand(Node node, Translator translate = nullptr);

// Maps merge key by key, and lists of exceptions add up. All else replaces, and so does a map with its own base.
Node merged(Node base, Node over);

// A preset's name or a path that no file holds, such as one from the command line.
Node reference_to(const std::string& subject, const std::string& name_or_path);

// Expands as above, but reads each preset or file once. Safe on any thread.
class Bases {
 public:
  explicit Bases(Translator translate) : translate_(translate) {}

  Node expand(Node node);

 private:
  Translator translate_;
  std::mutex mutex_;
  std::map<std::string, Node> known_;
};

// The path that a value gives, which is from the folder of the file that holds it.
std::string path_of(const Node& reference);

// Whether a name under the key `subject` stands for a preset, and not for a file.
bool names_preset(const Node& reference, std::string_view subject);

// Turns `model: NAME` into `model: {extends: NAME}`, so that it can take keys. Leaves other nodes alone.
void promote(Node& node);

}  // namespace streamsim
