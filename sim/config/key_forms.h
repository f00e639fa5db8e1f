#pragma once

// The words in which the rows of keys.h are written: the forms of values, and `into` for the member that a key fills.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "config/fields.h"
#include "config/quantities.h"
#include "config/values.h"

namespace streamsim {

template <class Value>
void read_by_type(const Node& node, const Form& form, Value& value) {
  // clang-format off
  if constexpr (requires { value.has_value(); }) read_by_type(node, form, value.emplace());
  else if constexpr (std::is_enum_v<Value>) value = static_cast<Value>(as_choice(node, form.words));
  else if constexpr (std::is_same_v<Value, bool>) value = as_flag(node);
  else if constexpr (std::is_integral_v<Value>) value = static_cast<Value>(as_size(node));
  else if constexpr (std::is_same_v<Value, double>) value = as_amount(node);
  else if constexpr (std::is_same_v<Value, std::string>) value = as_text(node);
  else if constexpr (std::is_same_v<Value, Words>) value = as_names(node);
  else if constexpr (std::is_same_v<Value, Time>) value = as_time(node);
  else if constexpr (std::is_same_v<Value, Bytes>) value = as_bytes(node);
  else if constexpr (std::is_same_v<Value, Bandwidth>) value = as_bandwidth(node);
  else Fields(node, *form.section).fill(value);
  // clang-format on
}

template <class Value>
std::string write_by_type(const Form& form, const Value& value) {
  if constexpr (requires { value.has_value(); }) {
    return value ? write_by_type(form, *value) : "";
  } else if constexpr (std::is_enum_v<Value> || std::is_same_v<Value, bool>) {
    const auto index = static_cast<std::size_t>(value);
    return std::string(!form.words.empty() ? form.words[index] : index == 0 ? "false" : "true");
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return fmt::format("{}", value);
  } else if constexpr (requires { to_text(value); }) {
    return to_text(value);
  } else if constexpr (requires { name_of(value.front()); }) {
    Words items;
    for (const auto& item : value) items.emplace_back(name_of(item));
    return items.empty() ? "none" : join(items);
  }
  return "";
}

template <class Spec, class Value>
Spec spec_of_member(Value Spec::*);

template <auto member, auto reader, class Spec = decltype(spec_of_member(member))>
struct MemberAccess {
  static void read(const Node& node, const Form& form, void* erased) {
    Spec& spec = *static_cast<Spec*>(erased);
    // clang-format off
    if constexpr (std::is_null_pointer_v<decltype(reader)>) read_by_type(node, form, spec.*member);
    else if constexpr (requires { reader(node); }) spec.*member = reader(node);
    else spec.*member = reader(node, spec);
    // clang-format on
  }
  static std::string write(const Form& form, const void* spec) {
    return write_by_type(form, static_cast<const Spec*>(spec)->*member);
  }
  static constexpr Member erased_member{initial<Spec>, read, write};
};

namespace keys {

// With no reader, the member's type picks one: a count is then at least 1, and an enum is in the order of the form's
// words. A reader takes the Node, and also the struct so far if its range depends on an earlier key.
template <auto member, auto reader = nullptr>
constexpr Member into = MemberAccess<member, reader>::erased_member;
constexpr Member custom;  // the section's reader takes the value itself

constexpr Form text{Form::Scalar::text, "text"};
constexpr Form path{Form::Scalar::text, "path"};
constexpr Form identifier{Form::Scalar::text, "name"};
constexpr Form flag{Form::Scalar::flag, "flag"};
constexpr Form count{Form::Scalar::count, "count"};
constexpr Form number{Form::Scalar::number, "number"};
constexpr Form time{Form::Scalar::time, "time"};
constexpr Form size{Form::Scalar::size, "size"};
constexpr Form bandwidth{Form::Scalar::bandwidth, "bandwidth"};
constexpr Form frequency{Form::Scalar::frequency, "rate"};
constexpr Form routing{Form::Scalar::routing, "`balanced`|`uniform`|`power_law_1.2` and other exponents"};
constexpr Form preset{Form::Scalar::preset, "preset|path"};
constexpr Form dtype{.nouns = "dtype", .words = dtype_names};
constexpr Form format{.nouns = "format", .words = format_names};
constexpr Form axes{.nouns = "lists by dotted key", .table = Form::Table::axes};

constexpr Form choice(std::span<const std::string_view> words) { return {.words = words}; }
constexpr Form map(const Section& section) { return {.section = &section}; }

constexpr Form either(Form form, const Section& section) {
  form.section = &section;
  return form;
}

constexpr Form list(Form item) {
  item.may_be_list = true;
  return item;
}

constexpr Form named(Form value) {
  ++value.name_levels;
  return value;
}

template <std::size_t length>
constexpr auto adding(const std::array<std::string_view, length>& words, auto... more) {
  std::array<std::string_view, length + sizeof...(more)> all;
  std::ranges::copy(std::array{std::string_view(more)...}, std::ranges::copy(words, all.begin()).out);
  return all;
}

}  // namespace keys
}  // namespace streamsim
