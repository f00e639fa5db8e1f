#pragma once

// Turns values into bytes that pass between ranks, which all run the same program. It knows plain types, strings,
// vectors, optionals, and any struct for which `fields_of` ties the members. Write that function with a structured
// binding, so that it stops compiling when the struct gains a member.
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

#include "core/diagnostic.h"

namespace streamsim {

inline auto fields_of(FileLocation& location) {
  auto& [file, line, column, excerpt, caret] = location;
  return std::tie(file, line, column, excerpt, caret);
}

inline auto fields_of(Diagnostic& diagnostic) {
  auto& [severity, location, key, cause] = diagnostic;
  return std::tie(severity, location, key, cause);
}

// Calls copy(address, size) on each run of bytes. One walk serves both directions: a size or a flag is copied first,
// and then applied, which changes nothing when the value is being written.
template <class Value>
void visit_bytes(Value& value, const auto& copy) {
  if constexpr (std::is_trivially_copyable_v<Value>) {
    copy(reinterpret_cast<char*>(&value), sizeof value);
  } else if constexpr (requires { value.resize(0); }) {
    std::size_t size = value.size();
    visit_bytes(size, copy);
    value.resize(size);
    if constexpr (std::is_same_v<Value, std::string>)
      copy(value.data(), size);
    else
      for (auto& element : value) visit_bytes(element, copy);
  } else if constexpr (requires { value.has_value(); }) {
    bool is_there = value.has_value();
    visit_bytes(is_there, copy);
    if (is_there) visit_bytes(value ? *value : value.emplace(), copy);
  } else {
    std::apply([&](auto&... fields) { (visit_bytes(fields, copy), ...); }, fields_of(value));
  }
}

template <class Value>
std::string serialise(Value value) {
  std::string bytes;
  visit_bytes(value, [&](const char* from, std::size_t size) { bytes.append(from, size); });
  return bytes;
}

template <class Value>
Value deserialise(std::string_view bytes) {
  Value value{};
  visit_bytes(value, [&](char* to, std::size_t size) { bytes.remove_prefix(bytes.copy(to, size)); });
  return value;
}

}  // namespace streamsim
