#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "scenario/node.h"

namespace streamsim {

// Each row as a map from its column's canonical name, less its empty cells. The header is the first line that has
// the column `landmark`; what parts its cells (comma, semicolon or tab) parts the rest. Without commas as the
// separator, a comma between digits is a decimal point.
std::vector<Node> parse_csv(const std::shared_ptr<const Source>& source, std::string_view landmark);

}  // namespace streamsim
