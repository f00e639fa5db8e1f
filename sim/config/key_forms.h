#pragma once

// The words in which the tables of keys are written.
#include <algorithm>
#include <array>

#include "config/keys.h"
#include "config/names.h"
#include "core/dtype.h"

namespace streamsim::keys {

constexpr Form text{Form::Scalar::text};
constexpr Form flag{Form::Scalar::flag};
constexpr Form count{Form::Scalar::count};
constexpr Form number{Form::Scalar::number};
constexpr Form time{Form::Scalar::time};
constexpr Form size{Form::Scalar::size};
constexpr Form bandwidth{Form::Scalar::bandwidth};
constexpr Form frequency{Form::Scalar::frequency};
constexpr Form routing{Form::Scalar::routing};
constexpr Form preset{Form::Scalar::preset};
constexpr Form dtype{.words = dtype_names};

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

template <std::size_t size>
constexpr auto adding(const std::array<std::string_view, size>& words, auto... more) {
  std::array<std::string_view, size + sizeof...(more)> all{more...};
  std::ranges::copy(words, all.begin() + sizeof...(more));
  return all;
}

}  // namespace streamsim::keys
