#pragma once

#include <string_view>

#include "config/syntax/node.h"

namespace streamsim {

// A Hugging Face config as the same model in our keys, whose values keep their places in the config, for errors. Any
// other file comes back as it is.
Node from_hugging_face(Node config);

// Under this key that form says why it lacks a `precision`. That is an error only if the user gives none.
constexpr std::string_view unread_quantization = "unread quantization";
// And under this one, it lists what the user should know of the config.
constexpr std::string_view config_caveats = "config caveats";

}  // namespace streamsim
