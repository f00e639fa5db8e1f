// A model's architecture. Presets, inline models and Hugging Face configs all become this.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/text.h"
#include "frontends/model/spec/layer.h"

namespace streamsim {

// Gemma's second embedding, of which each layer takes a slice.
struct LayerEmbedding {
  std::int64_t width = 0;  // of one slice; 0 for none
  std::int64_t vocab = 0;
  std::int64_t slices = 0;
};

struct ModelSpec {
  std::string name;
  std::string checkpoint;    // its hub id or its folder; empty where there is none, or a key changes the model
  std::vector<Layer> kinds;  // each distinct layer once
  std::vector<int> layers;   // in order, as places in `kinds`
  std::int64_t hidden = 0;
  std::int64_t vocab = 0;
  std::optional<std::int64_t> max_positions;
  std::int64_t residual_streams = 1;  // more are joined by hyper-connections
  std::int64_t vision_parameters = 0;
  LayerEmbedding layer_embedding;
  bool tied_embeddings = false;
  bool layer_norm = false;  // in place of RMS norms
  bool bias_free_norms = false;
  bool learned_positions = false;  // a table of max_positions rows, in place of rope
  Precision precision;             // of the checkpoint
  std::optional<Format> head_format;
  Words caveats;  // what its config holds that this leaves out

  const Layer& layer(std::size_t index) const { return kinds[layers[index]]; }
  bool has(Mixer mixer) const { return std::ranges::count(kinds, mixer, &Layer::mixer) > 0; }
  bool has(FeedForward kind) const { return std::ranges::count(kinds, kind, &Layer::feed_forward) > 0; }
  std::int64_t expert_count() const;  // the largest number that divides every layer's; 0 with no experts
  int place_of(const Layer& kind);    // in `kinds`, which gains it if it is new
  // The earlier layer whose cache or whose indexer this one uses, if it uses any.
  std::optional<int> source_of(int index) const;
};

// With the rules of `precision` written into its layers.
ModelSpec with_formats(ModelSpec model, const Precision& precision);
// Of every linear layer that it has, each once.
std::set<Format> formats_in(const ModelSpec& model, const Precision& precision);

}  // namespace streamsim
