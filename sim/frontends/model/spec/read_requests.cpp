#include <fmt/core.h>

#include "config/extends.h"
#include "config/key_forms.h"
#include "config/syntax/source.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/model/spec/read_request_trace.h"

namespace streamsim {
namespace {

constexpr Count as_request_count{.most = 2'000'000};

Lengths read_lengths(const Node& node) {
  if (!node.is_map()) return {as_size(node), as_size(node)};
  const Fields fields(node, keys::lengths);
  Lengths lengths{.most = limits::size};
  if (fields.find_any("mean deviation"))
    fields.require(lengths, "mean deviation");
  else
    fields.need("max");
  fields.fill(lengths);
  return lengths;
}

std::int64_t as_longest(const Node& node, const Lengths& lengths) { return Count{.least = lengths.least}(node); }
std::int64_t as_prefix(const Node& node, const RequestsSpec& spec) { return Count{0, spec.input_tokens.most}(node); }

Time as_time_unit(const Node& node) {
  const Time unit = as_time(node);
  if (unit == Time{}) refuse_value(node, "a time above 0");
  return unit;
}

double as_scale(const Node& node) {
  const double scale = as_number(node);
  if (scale <= 0) refuse_value(node, "a number above 0");
  return scale;
}

}  // namespace

// clang-format off
namespace keys {

constexpr Key requests_keys[] = {
  {"count", count, custom, "How many. With `file`, only the first so many", "Required; all of a `file`"},
  {"input_tokens", either(count, lengths), into<&RequestsSpec::input_tokens, read_lengths>,
   "The length of each prompt, or a draw of them", "Required without `file`"},
  {"output_tokens", either(count, lengths), into<&RequestsSpec::output_tokens, read_lengths>,
   "The length of each answer, written as `input_tokens` is", "Required without `file`"},
  {"shared_prefix", count, into<&RequestsSpec::shared_prefix, as_prefix>,
   "Tokens that every prompt starts with"},
  {"rate", frequency, into<&RequestsSpec::rate, as_frequency>, "Poisson arrivals, such as `40/s`", "All at once"},
  {"concurrency", count, into<&RequestsSpec::concurrency>,
   "In place of arrival times: clients that each send a request when their last one ends"},
  {"seed", count, into<&RequestsSpec::seed, as_size_or_zero>, "Of the draws"},
  {"file", path, custom, "A trace, in place of lengths and a rate"},
  {"columns", map(trace_columns), custom, "The names in a trace of any other layout", "Those of a [known one](serving.md#traces)"},
  {"rate_scale", number, into<&RequestsSpec::rate_scale, as_scale>, "How many times as fast the trace is sent"}};
constexpr Section requests{"requests", requests_keys};

constexpr Key trace_columns_keys[] = {
  {"arrival", text, into<&TraceColumns::arrival>, "Its column or key with a number, or in CSV a date and time", required},
  {"input_tokens", text, into<&TraceColumns::input_tokens>, "That with the prompt's length", required},
  {"output_tokens", text, into<&TraceColumns::output_tokens>, "That with the answer's length", required},
  {"prefix_blocks", text, into<&TraceColumns::prefix_blocks>, "That with a list of ids, one for each block of the prompt"},
  {"time_unit", time, into<&TraceColumns::time_unit, as_time_unit>, "Of `arrival`, such as `1 ms`"},
  {"block_tokens", count, into<&TraceColumns::block_tokens>, "In each of those blocks"}};
constexpr Section trace_columns{"trace_columns", trace_columns_keys};

constexpr std::string_view log_normal = "A log-normal draw; give both `mean` and `deviation`, or neither";
constexpr Key lengths_keys[] = {
  {"min", count, into<&Lengths::least>, "The least of a uniform draw, or the lower cut-off of a log-normal one"},
  {"max", count, into<&Lengths::most, as_longest>, "The most, or the upper cut-off", "Required if uniform"},
  {"mean", count, into<&Lengths::mean, as_size>, log_normal, "Uniform"},
  {"deviation", count, into<&Lengths::deviation, as_size_or_zero>, log_normal, "Uniform"}};
constexpr Section lengths{"lengths", lengths_keys};

}  // namespace keys
// clang-format on

RequestsSpec read_requests(const Node& node) {
  const Fields fields(node, keys::requests);
  RequestsSpec spec;
  fields.fill(spec, "concurrency");
  if (const Node* paced = fields.find_any("rate rate_scale"); paced != nullptr && spec.concurrency)
    refuse(*paced,
           fmt::format("{} cannot go with 'concurrency', which sends a request when one ends", quote(paced->key)));
  if (const Node* file = fields.find("file")) {
    if (const Node* drawn = fields.find_any("input_tokens output_tokens shared_prefix rate seed"))
      refuse(*drawn, fmt::format("{} cannot go with 'file', which has the times and the lengths; 'rate_scale' speeds "
                                 "it up",
                                 quote(drawn->key)));
    const auto source = read_file(path_of(file->derived(Node::Kind::scalar, as_text(*file))), file->where());
    std::optional<TraceColumns> columns;
    if (const Node* named = fields.find("columns")) Fields(*named, keys::trace_columns).fill(columns.emplace());
    spec.count = limits::size;
    fields.read("count", spec.count, as_size);
    RequestTrace trace = read_request_trace(source, columns, spec.count);
    spec.skipped = trace.skipped;
    spec.block_tokens = trace.block_tokens;
    spec.trace = std::make_shared<const std::vector<ServedRequest>>(std::move(trace.requests));
    spec.count = std::ssize(*spec.trace);
    fields.read("count", spec.count, Count{.most = spec.count});
    fields.fill(spec);
    return spec;
  }
  if (const Node* scale = fields.find("rate_scale")) refuse(*scale, "'rate_scale' needs a 'file'; give a 'rate'");
  if (const Node* columns = fields.find("columns")) refuse(*columns, "'columns' needs a 'file'");
  spec.count = as_request_count(fields.need("count"));
  fields.require(spec, "input_tokens output_tokens");
  fields.fill(spec);
  return spec;
}

}  // namespace streamsim
