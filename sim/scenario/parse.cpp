#include "scenario/parse.h"

#include "core/text.h"

namespace streamsim {

Node parse_file(const std::shared_ptr<const Source>& source) {
  const std::string_view text = trim(source->text);
  const bool may_be_json = text.starts_with('{') || (source->name.ends_with(".json") && !text.empty());
  std::optional<Node> root = may_be_json ? parse_json(source) : std::nullopt;
  if (!root) root = parse_yaml(source);
  if (root->is_null()) throw InputError({source, 0}, "the file is empty");
  if (!root->is_map()) refuse_value(*root, "a map of 'key: value' lines");
  return std::move(*root);
}

}  // namespace streamsim
