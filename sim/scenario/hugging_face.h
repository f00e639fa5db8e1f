#pragma once

#include "scenario/node.h"

namespace streamsim {

bool is_hugging_face_config(const Node& file);

// The same model in the inline form. Its values keep their places in the config, for errors.
Node from_hugging_face(const Node& config);

}  // namespace streamsim
