#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/syntax/node.h"

namespace streamsim {

// Builds a tree from a parser's events, within the limits. Applies `<<` keys, and refuses a key that comes twice.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::shared_ptr<const Source> source) : source_(std::move(source)) {}

  Node make(Node::Kind kind, std::size_t offset, std::string text = "");
  void add(Node node);  // a finished key or value
  void open(Node::Kind kind, std::size_t offset);
  Node close();  // the innermost list or map, to be added

  Node finish() { return std::move(root_); }

 private:
  struct Open {
    Node node;
    std::optional<Node> key;  // that waits for its value
  };

  std::shared_ptr<const Source> source_;
  std::vector<Open> open_;
  Node root_;
  std::int64_t values_ = 0;
};

}  // namespace streamsim
