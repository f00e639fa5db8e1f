#pragma once

#include <string>

#include "config/syntax/node.h"

// Values as text that reads back the same.
namespace streamsim {

std::string to_json(const Node& node);    // on one line
std::string to_yaml(const Node& map);     // a file, with a line for each key down to the second level
std::string to_inline(const Node& node);  // YAML on one line, as --set takes it

}  // namespace streamsim
