#pragma once

#include <string_view>

#include "scenario/node.h"

namespace streamsim {

// The folder of presets that a value under this key may name, or "".
std::string_view preset_folder(std::string_view key);

// A preset's name, a path or a map, as one map with no `extends` left. The node's key says what it describes; the
// root, which has none, is a scenario.
Node expand(Node node);

// Turns `model: NAME` into `model: {extends: NAME}`, so that it can take keys. Leaves other nodes alone.
void promote(Node& node);

}  // namespace streamsim
