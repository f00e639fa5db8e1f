#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "config/syntax/node.h"

namespace streamsim {

// A whole file, in JSON or YAML. It must hold a map.
Node parse_file(const std::shared_ptr<const Source>& source);

// A whole file of records: a list in YAML or JSON, or JSON objects one after another. Other YAML comes as it is.
Node parse_records(const std::shared_ptr<const Source>& source);

Node parse_json_lines(const std::shared_ptr<const Source>& source);  // a list; an object may also span lines
Node parse_yaml(const std::shared_ptr<const Source>& source, std::size_t start = 0);

// Text that is not JSON is refused where the source is named *.json, and otherwise gives nothing.
std::optional<Node> parse_json(const std::shared_ptr<const Source>& source);

}  // namespace streamsim
