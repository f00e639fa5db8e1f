#pragma once

#include <set>
#include <string>

#include "config/extends.h"

// What a scenario's values refer to outside it: presets and files.
namespace streamsim {

Node with_absolute_paths(Node root);

// The files and folders that it was read from or names, and those that they extend.
std::set<std::string> files_of(Node root, Bases& bases);

// Sixteen hexadecimal digits for the values, and for what each reference holds.
std::string digest_of(Node root, Bases& bases);

}  // namespace streamsim
