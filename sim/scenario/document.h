#pragma once

// The way in for every command: from files and settings to a Scenario, and from an error back to its line.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "scenario/scenario.h"

namespace streamsim {

class Bases;
struct Node;
struct Setting;

// What the command line asks for.
struct Request {
  std::optional<std::string> path;    // "-" is standard input
  std::vector<std::string> settings;  // a.b=VALUE, applied in order
  std::optional<std::string> input;   // stands for standard input
  std::shared_ptr<const Registry> registry;
};

std::shared_ptr<const Source> source_of(const Request& request);  // which must have a path

// A scenario as it was written, with its `extends` followed and its settings applied. Bad input throws InputError.
class Document {
 public:
  explicit Document(const Request& request);
  Document(Node root, const std::vector<std::string>& settings);  // a map or a path, with no key
  static Document from_text(std::string yaml, const std::vector<std::string>& settings = {});

  // Changed copies. They are cheap and safe to make on any thread, and read each preset and file once among them.
  Document with(const std::vector<std::string>& settings) const;
  Document with_values(const std::vector<Setting>& settings) const;  // a Combination
  Document without(std::string_view top_level_key) const;
  Document with_registry(std::shared_ptr<const Registry> registry) const;  // for its scenarios, and its copies'

  const Node* find(std::string_view dotted_key) const;  // null where it is not written

  // The whole scenario with absolute paths, so that it runs from anywhere. The JSON is one line.
  std::string to_json() const;
  std::string to_yaml() const;

  // Changes with the keys and with the content of the files that they name, but not with where those files are.
  std::string digest() const;

  std::vector<std::string> files() const;  // that it reads, which no output may replace

  Scenario scenario() const;

  // Throws the error as an InputError at the value of its key, or of the nearest ancestor that was written.
  [[noreturn]] void blame(const ScenarioError& error) const;

 private:
  Document with_root(Node root) const;

  std::shared_ptr<const Node> root_;
  std::shared_ptr<Bases> bases_;
  std::shared_ptr<const Registry> registry_;
};

}  // namespace streamsim
