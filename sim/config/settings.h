#pragma once

#include <string>

#include "config/axes.h"
#include "config/extends.h"

namespace streamsim {

// Puts the YAML value of "a.b=VALUE" in the place of the dotted key's, making the maps on the way to it.
void apply_setting(Node& root, const std::string& setting, Translator translate);
void apply_setting(Node& root, const Setting& setting, Translator translate);

}  // namespace streamsim
