#include <fmt/core.h>

#include "config/extends.h"
#include "config/quantities.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/model/spec/read_request_trace.h"
#include "frontends/model/spec/read_serving.h"

namespace streamsim {
namespace {

constexpr Count as_request_count{.most = 2'000'000};

Lengths read_lengths(const Node& node) {
  if (!node.is_map()) return {as_size(node), as_size(node)};
  const Fields fields(node, keys::lengths);
  Lengths lengths{.most = limits::size};
  if (fields.find_any("mean deviation")) {
    lengths.mean = static_cast<double>(as_size(fields.need("mean")));
    lengths.deviation = static_cast<double>(as_size_or_zero(fields.need("deviation")));
  } else {
    fields.need("max");
  }
  fields.read("min", lengths.least, as_size);
  fields.read("max", lengths.most, Count{.least = lengths.least});
  return lengths;
}

double as_scale(const Node& node) {
  const double scale = as_number(node);
  if (scale <= 0) refuse_value(node, "a number above 0");
  return scale;
}

}  // namespace

RequestsSpec read_requests(const Node& node) {
  const Fields fields(node, keys::requests);
  RequestsSpec spec;
  fields.read("concurrency", spec.concurrency, as_size);
  if (const Node* paced = fields.find_any("rate rate_scale"); paced != nullptr && spec.concurrency)
    refuse(*paced,
           fmt::format("{} cannot go with 'concurrency', which sends a request when one ends", quote(paced->key)));
  if (const Node* file = fields.find("file")) {
    if (const Node* drawn = fields.find_any("input_tokens output_tokens shared_prefix rate seed"))
      refuse(*drawn, fmt::format("{} cannot go with 'file', which has the times and the lengths; 'rate_scale' speeds "
                                 "it up",
                                 quote(drawn->key)));
    const auto source = read_file(path_of(file->derived(Node::Kind::scalar, as_text(*file))), file->where());
    spec.trace = std::make_shared<const std::vector<ServedRequest>>(read_request_trace(source));
    spec.count = std::ssize(*spec.trace);
    fields.read("count", spec.count, Count{.most = spec.count});
    fields.read("rate_scale", spec.rate_scale, as_scale);
    return spec;
  }
  if (const Node* scale = fields.find("rate_scale")) refuse(*scale, "'rate_scale' needs a 'file'; give a 'rate'");
  spec.count = as_request_count(fields.need("count"));
  spec.input_tokens = read_lengths(fields.need("input_tokens"));
  spec.output_tokens = read_lengths(fields.need("output_tokens"));
  fields.read("shared_prefix", spec.shared_prefix, Count{0, spec.input_tokens.most});
  fields.read("rate", spec.rate, as_frequency);
  fields.read("seed", spec.seed, as_size_or_zero);
  return spec;
}

}  // namespace streamsim
