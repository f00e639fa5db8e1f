#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "spec/scenario.h"

namespace streamsim {

struct Node;

// What the command line asks for.
struct Request {
  std::optional<std::string> path;    // "-" is standard input
  std::vector<std::string> settings;  // a.b=VALUE, applied in order
};

// A scenario as it was written, with its `extends` followed and its settings applied. Bad input throws InputError.
class Document {
 public:
  explicit Document(const Request& request);
  static Document from_text(std::string yaml, const std::vector<std::string>& settings = {});

  Scenario scenario(std::shared_ptr<const Registry> registry = nullptr) const;

  // Throws the error as an InputError at the value of its key, or of the nearest ancestor that was written.
  [[noreturn]] void blame(const ScenarioError& error) const;

 private:
  Document(Node root, const std::vector<std::string>& settings);

  std::shared_ptr<const Node> root_;
};

}  // namespace streamsim
