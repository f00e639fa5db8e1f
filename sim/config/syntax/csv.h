#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "config/syntax/node.h"

namespace streamsim {

// Each row as a map from its column's canonical name, less its empty cells. The header is the first line that has
// one of the columns `landmarks`, which are parted by spaces; what parts its cells (comma, semicolon or tab) parts the
// rest. Numbers come with a decimal point and without groups of thousands.
std::vector<Node> parse_csv(const std::shared_ptr<const Source>& source, std::string_view landmarks);

}  // namespace streamsim
