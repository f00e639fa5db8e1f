#include "frontends/model/spec/model.h"

#include <map>
#include <numeric>
#include <utility>

namespace streamsim {

bool Layer::has(Module module) const {
  const bool is_grouped = is_grouped_query(mixer);
  const bool is_latent = mixer == Mixer::latent;
  const bool is_compressed = mixer == Mixer::compressed;
  const bool has_mlp = feed_forward == FeedForward::dense;
  const bool has_experts = feed_forward == FeedForward::experts;
  switch (module) {
    case Module::q:
    case Module::o: return is_grouped || is_latent || is_compressed;
    case Module::k: return is_grouped && !shares_cache;
    case Module::v: return is_grouped && !shares_cache && !keys_as_values;
    case Module::q_down: return is_compressed || (is_latent && latent.q_rank > 0);
    case Module::kv_down: return is_compressed || is_latent;
    case Module::kv_up: return is_latent;
    case Module::o_down: return is_compressed;
    case Module::indexer:
      return (is_latent && latent.index_heads > 0 && !latent.shares_index) || (is_compressed && compressed.sparse);
    case Module::scan_in:
    case Module::scan_out: return mixer == Mixer::linear || mixer == Mixer::mamba;
    case Module::gate: return has_mlp && gated_mlp;
    case Module::up:
    case Module::down: return has_mlp;
    case Module::shared_gate: return has_experts && experts.shared_ffn > 0 && gated_mlp;
    case Module::shared_up:
    case Module::shared_down: return has_experts && experts.shared_ffn > 0;
    case Module::expert_latent: return has_experts && experts.latent > 0;
    case Module::experts: return has_experts;
    case Module::head: break;
  }
  return false;
}

Format Layer::format_of(Module module, const Precision& precision) const {
  const auto own = formats.find(module);
  return own == formats.end() ? precision.usual_for(module) : own->second;
}

std::int64_t Layer::reach() const {
  if (mixer == Mixer::sliding) return window;
  return mixer == Mixer::chunked ? chunk : 0;
}

std::int64_t ModelSpec::expert_count() const {
  std::int64_t count = 0;
  for (const Layer& kind : kinds)
    if (kind.feed_forward == FeedForward::experts) count = std::gcd(count, kind.experts.count);
  return count;
}

int ModelSpec::place_of(const Layer& kind) {
  const auto place = static_cast<int>(std::ranges::find(kinds, kind) - kinds.begin());
  if (place == std::ssize(kinds)) kinds.push_back(kind);
  return place;
}

std::optional<int> ModelSpec::source_of(int index) const {
  const auto borrows = [](const Layer& each) {
    return is_grouped_query(each.mixer) ? each.shares_cache : each.mixer == Mixer::latent && each.latent.shares_index;
  };
  if (!borrows(layer(index))) return {};
  int source = index;
  while (source >= 0 && (layer(source).mixer != layer(index).mixer || borrows(layer(source)))) --source;
  return source;
}

ModelSpec with_formats(ModelSpec model, const Precision& precision) {
  if (precision.except.empty()) return model;
  std::vector<std::map<Module, Format>> formats(model.layers.size());
  for (const FormatRule& rule : precision.except) {
    // A wide operand is in the model's own wide format, whichever that is.
    Format format = is_narrow(rule.format.weights) ? rule.format : precision.wide();
    if (!is_narrow(format.activations)) format.activations = precision.base();
    if (std::ranges::count(rule.modules, Module::head) > 0 && !model.tied_embeddings) model.head_format = format;
    for (std::size_t at = 0; at < (rule.layers.empty() ? formats.size() : rule.layers.size()); ++at) {
      const std::size_t index = rule.layers.empty() ? at : rule.layers[at];
      for (const Module module : rule.modules)
        if (index < formats.size() && model.layer(index).has(module)) formats[index][module] = format;
    }
  }
  const std::vector<Layer> kinds = std::exchange(model.kinds, {});
  for (std::size_t index = 0; index < formats.size(); ++index) {
    Layer layer = kinds[model.layers[index]];
    layer.formats = std::move(formats[index]);
    model.layers[index] = model.place_of(layer);
  }
  return model;
}

std::set<Format> formats_in(const ModelSpec& model, const Precision& precision) {
  std::set<Format> formats;
  if (model.head_format) formats.insert(*model.head_format);
  for (const Layer& kind : model.kinds)
    for (std::size_t each = 0; each < module_names.size(); ++each)
      if (const auto module = static_cast<Module>(each); kind.has(module))
        formats.insert(kind.format_of(module, precision));
  return formats;
}

}  // namespace streamsim
