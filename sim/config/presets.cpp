#include "config/presets.h"

#include <algorithm>
#include <array>

#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"

namespace streamsim {
namespace {

constexpr auto table = std::to_array<Preset>({
#include "presets.inc"
});

// With its owner or without.
bool has_hub_id(const Preset& preset, const std::string& wanted) {
  if (canonical(preset.text).find(wanted) == std::string::npos) return false;  // spares most of the parsing
  const Node map = parse_file(make_source(std::string(preset.name), std::string(preset.text)));
  const Node* ids = map.find("hub_ids");
  return ids != nullptr && std::ranges::any_of(as_names(*ids), [&](const std::string& id) {
           return canonical(id) == wanted || canonical(id).ends_with("/" + wanted);
         });
}

}  // namespace

std::span<const Preset> presets() { return table; }

std::string_view pooled_stacks_text() {
  return
#include "pooled_stacks.inc"
      ;
}

std::optional<Preset> find_preset(std::string_view folder, std::string_view name) {
  const std::string wanted = canonical(name);
  for (const Preset& preset : table)
    if (preset.folder == folder && canonical(preset.name) == wanted) return preset;
  for (const Preset& preset : table)
    if (preset.folder == folder && has_hub_id(preset, wanted)) return preset;
  return std::nullopt;
}

}  // namespace streamsim
