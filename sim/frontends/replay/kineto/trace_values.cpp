#include "frontends/replay/kineto/trace_values.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "config/fields.h"
#include "core/hash.h"
#include "core/text.h"

namespace streamsim {
namespace {

bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

std::optional<OpKind> collective_kind(std::string name) {
  std::erase(name, '_');
  if (holds(name, "allreduce")) return OpKind::all_reduce;
  if (holds(name, "allgather")) return OpKind::all_gather;
  if (holds(name, "reducescatter")) return OpKind::reduce_scatter;
  if (holds(name, "alltoall")) return OpKind::all_to_all;
  return {};
}

// Of one of PyTorch's scalar types; 0 for an unknown one.
int element_bytes(const std::string& dtype) {
  if (has_word("byte char bool", dtype) || dtype.starts_with("float8")) return 1;
  if (has_word("half bfloat16 short", dtype)) return 2;
  if (has_word("float int", dtype)) return 4;
  return has_word("double long", dtype) ? 8 : 0;
}

// A long list is written "[0, 8, ..., 504]", so its first step stands for the rest.
Ranks group_ranks(const TraceEvent& event) {
  std::string list = event[TraceEvent::group_ranks];
  std::erase_if(list, [](char c) { return c == '[' || c == ']' || c == ' '; });
  Ranks ranks;
  for (const std::string& item : split(list, ',')) {
    const std::int64_t rank = whole_number(item).value_or(-1);
    if (rank < 0 || rank >= limits::devices) break;
    ranks.push_back(static_cast<Rank>(rank));
  }
  const std::int64_t size = whole_number(event[TraceEvent::group_size]).value_or(std::ssize(ranks));
  if (size == std::ssize(ranks)) return ranks;
  const std::int64_t first = ranks.empty() ? 0 : ranks[0];
  const std::int64_t stride = ranks.size() < 2 ? 1 : ranks[1] - ranks[0];
  if (size < 1 || size > limits::devices || stride < 1 || first + (size - 1) * stride >= limits::devices) return {};
  ranks.clear();
  for (std::int64_t member = 0; member < size; ++member) ranks.push_back(static_cast<Rank>(first + member * stride));
  return ranks;
}

}  // namespace

std::optional<std::int64_t> whole_number(std::string_view text) {
  if (text.ends_with(".0")) text.remove_suffix(2);  // a trace that went through a table of floats
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> nanoseconds_in(std::string_view text) {
  constexpr std::int64_t latest = 4'000'000'000'000'000;  // so that two of them can be added
  constexpr std::int64_t widest = 19;
  text = trim(text);
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::string_view power = mark < text.size() ? text.substr(mark + 1) : "0";
  if (power.starts_with('+')) power.remove_prefix(1);
  const std::optional<std::int64_t> exponent = whole_number(power);
  const bool is_negative = text.starts_with('-');
  std::string digits(text.substr(0, mark).substr(is_negative ? 1 : 0));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  if (!exponent || *exponent > widest || digits.empty() || digits.find_first_not_of("0123456789") != std::string::npos)
    return {};
  digits.resize(std::max<std::int64_t>(0, static_cast<std::int64_t>(point) + *exponent + 3), '0');
  const std::optional<std::int64_t> count = digits.empty() ? 0 : whole_number(digits);
  if (!count || *count / 1000 > latest) return {};
  return is_negative ? -*count : *count;
}

Category category_of(const TraceEvent& event) {
  const std::string category = canonical(event[TraceEvent::category]);
  if (category == "cpu_op" || category == "operator") return Category::host_operator;
  if (category == "kernel") return Category::kernel;
  if (has_word("cuda_runtime cuda_driver runtime", category)) return Category::call;
  if (has_word("gpu_memcpy gpu_memset memcpy memset", category)) return Category::copy;
  if (category == "cuda_sync") return Category::sync;
  if (category == "user_annotation") return Category::annotation;
  return category.ends_with("_runtime") ? Category::foreign_call : Category::other;
}

std::string_view foreign_device(const TraceEvent& event) {
  const std::string& category = event[TraceEvent::category];
  if (category.starts_with("mtia_")) return "an MTIA";
  if (category == "hpu_op") return "a Gaudi (HPU)";
  if (event[TraceEvent::phase] != "M") return "";
  const std::string& track = event[TraceEvent::track_name];
  if (holds(track, "/device:TPU")) return "a TPU";
  if (holds(track, "/device:GPU")) return "a GPU under JAX's or TensorFlow's profiler";
  return track == "Ascend Hardware" ? "an Ascend NPU" : "";
}

std::optional<int> profiler_step(std::string_view name) {
  constexpr std::string_view start = "ProfilerStep#";
  const std::int64_t number = name.starts_with(start) ? whole_number(name.substr(start.size())).value_or(-1) : -1;
  if (number < 0 || number > std::numeric_limits<int>::max()) return {};
  return static_cast<int>(number);
}

HostCall::Kind kind_of_call(const std::string& name) {
  if (holds(name, "StreamWaitEvent")) return HostCall::stream_wait;
  if (holds(name, "StreamSynchronize") || holds(name, "EventSynchronize")) return HostCall::local_sync;
  if (holds(name, "Synchronize") || has_word("cudaFree hipFree", name)) return HostCall::device_sync;
  return holds(name, "Memcpy") ? HostCall::copy : HostCall::other;
}

// A hash keeps apart the names that are cut to the same text.
std::string short_name(std::string name) {
  constexpr std::size_t longest = 72;
  constexpr std::size_t hash_digits = 6;
  Hash hash;
  hash.add(name);
  for (const std::string_view noise : {"void ", "at::native::", "(anonymous namespace)::"})
    for (std::size_t at = name.find(noise); at != std::string::npos; at = name.find(noise, at))
      name.erase(at, noise.size());
  if (name.empty()) return "unnamed";
  if (text_width(name) <= longest) return printable(name);
  return printable(first_characters(name, longest - hash_digits - 1)) + "~" + hash.text().substr(0, hash_digits);
}

RecordedCollective recorded_collective(const TraceEvent& event) {
  constexpr std::int64_t most_elements = std::int64_t{1} << 48;
  const std::string name = canonical(event[TraceEvent::collective]);
  const std::int64_t elements = std::max(whole_number(event[TraceEvent::elements_in]).value_or(0),
                                         whole_number(event[TraceEvent::elements_out]).value_or(0));
  RecordedCollective collective{.group = event[TraceEvent::group_name] + " " + event[TraceEvent::group_ranks],
                                .ranks = group_ranks(event),
                                .is_point_to_point = holds(name, "send") || holds(name, "recv")};
  if (elements > 0 && elements <= most_elements)
    collective.bytes = {elements * element_bytes(canonical(event[TraceEvent::dtype]))};
  if (collective.bytes > Bytes{} && !collective.ranks.empty()) collective.kind = collective_kind(name);
  return collective;
}

}  // namespace streamsim
