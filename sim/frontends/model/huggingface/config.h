#pragma once

#include <string_view>

#include "config/syntax/node.h"

namespace streamsim {

bool is_hugging_face_config(const Node& file);

// The same model in the inline form. Its values keep their places in the config, for errors.
Node from_hugging_face(const Node& config);

// Under this key that form says why it lacks a `precision`. That is an error only if the user gives none.
constexpr std::string_view unread_quantization = "unread quantization";

}  // namespace streamsim
