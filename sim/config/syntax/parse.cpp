#include "config/syntax/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/limits.h"
#include "core/text.h"

namespace streamsim {
namespace {

// The tree's own count comes too late to spare the memory, and the YAML scanner queues whole lines before it.
void refuse_flood(const std::shared_ptr<const Source>& source) {
  std::array<std::int64_t, 256> counts{};
  for (const unsigned char c : source->text) ++counts[c];
  std::int64_t values = std::max(counts['"'], counts['\'']) / 4;  // two for the key and two for the value
  for (const unsigned char mark : std::string_view(",:\n[{?&*!")) values = std::max(values, counts[mark]);
  if (values > limits::values_in_a_file)
    throw InputError({source, 0}, fmt::format("the file passes the limit of {} values or lines",
                                              with_commas(limits::values_in_a_file)));
}

}  // namespace

Node parse_file(const std::shared_ptr<const Source>& source) {
  refuse_flood(source);
  const std::string_view text = trim(source->text);
  const bool may_be_json = text.starts_with('{') || (source->name.ends_with(".json") && !text.empty());
  std::optional<Node> root = may_be_json ? parse_json(source) : std::nullopt;
  if (!root) root = parse_yaml(source);
  if (root->is_null()) throw InputError({source, 0}, "the file is empty");
  if (!root->is_map()) refuse_value(*root, "a map of 'key: value' lines");
  return std::move(*root);
}

Node parse_records(const std::shared_ptr<const Source>& source) {
  refuse_flood(source);
  const std::string_view text = trim(source->text);
  if (text.starts_with('{')) return parse_json_lines(source);
  std::optional<Node> root = text.starts_with('[') ? parse_json(source) : std::nullopt;
  return root ? std::move(*root) : parse_yaml(source);
}

}  // namespace streamsim
