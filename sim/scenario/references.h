#pragma once

#include <string>

#include "scenario/extends.h"

// What a scenario's values refer to outside it: presets and files.
namespace streamsim {

Node with_absolute_paths(Node root);

// Sixteen hexadecimal digits for the values, and for what each reference holds.
std::string digest_of(Node root, Bases& bases);

}  // namespace streamsim
