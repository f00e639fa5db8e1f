#pragma once

#include "config/fields.h"
#include "frontends/model/spec/model.h"

namespace streamsim {

namespace keys {
extern const Section model, latent, linear, mamba, experts, precision;
}

// A checkpoint whose formats cannot be read is accepted only where `scenario_precision` states them.
ModelSpec read_model(const Node& node, const Node* scenario_precision = nullptr);
ModelSpec load_model(const std::string& name_or_path);
Precision read_precision(const Node& node, const ModelSpec& model);  // as a change to the model's own
Precision read_training_precision(const Node& node);

}  // namespace streamsim
