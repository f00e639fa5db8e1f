#pragma once

#include <string>

#include "config/fields.h"
#include "frontends/model/spec/model.h"

namespace streamsim {

namespace keys {
extern const Section model, layer, per_layer, layer_embedding, latent, compressed, linear, mamba, experts;
extern const Section precision, number_format, format_rule;
}  // namespace keys

// A checkpoint whose formats cannot be read is accepted only where `scenario_precision` states them.
ModelSpec read_model(const Node& node, const Node* scenario_precision = nullptr);
ModelSpec load_model(const std::string& name_or_path);

// A null unsets what a base gave. Its key must still be a known one.
Fields without_nulls(Node& map, const Section& section);
void read_layers(const Fields& fields, ModelSpec& model);  // once its `hidden` is known

Precision read_saved_precision(const Node& node, const ModelSpec& model);
Precision read_precision(const Node& node, const ModelSpec& model);  // as a change to the model's own
Precision read_training_precision(const Node& node);

}  // namespace streamsim
