#pragma once

// Each key of a scenario is declared once, as a row of a Section beside its reader:
//
//   {"launch_time", time, into<&Software::launch_time>, "The least that a step with a prompt takes for each layer"}
//
// The loader accepts the keys of these rows and no others, and reads them through Fields::fill. The JSON Schema, the
// rows of `show` and the manual's tables are made from them too. key_forms.h has the words in which rows are written.
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace streamsim {

struct Node;
struct Section;

// How a value may be written: as a scalar, as one of some words, or as a map of a section's keys.
struct Form {
  // clang-format off
  enum class Scalar : std::uint8_t {
    none, text, flag, count, number, time, size, bandwidth, op_rate, frequency, routing,
    preset,  // a name or a path
  };
  // Maps whose keys come from the operator kinds, the kernel models, the whole scenario, or the planner.
  enum class Table : std::uint8_t { none, op, calibration, stacks, axes, plan };
  // clang-format on

  Scalar scalar = Scalar::none;
  std::string_view nouns;  // what the manual calls the scalar or the words, with '|' between alternatives
  std::span<const std::string_view> words;
  const Section* section = nullptr;
  Table table = Table::none;
  bool may_be_list = false;
  bool may_be_by_dtype = false;
  int name_levels = 0;  // how many maps with keys of the user's own lie around it
};

// A struct as its initialisers leave it. The function's address also stands for the struct's type.
template <class Spec>
const void* initial() {
  static const Spec spec{};
  return &spec;
}
using SpecType = const void* (*)();

// The member that a key fills, with the types erased.
struct Member {
  SpecType owner = nullptr;
  void (*read)(const Node& node, const Form& form, void* spec) = nullptr;
  std::string (*write)(const Form& form, const void* spec) = nullptr;  // "" where it is unset, or is not a scalar
};

// The sentences are Markdown, with links as from the manual's folder.
struct Key {
  std::string_view name;
  Form form;
  Member member;  // empty where the section's reader takes the value itself
  std::string_view meaning;
  std::string_view fallback;  // the default in words, where it is not the member's initialiser

  std::string default_value() const;  // as a scenario would write it; "" where there is none, or it is in words
  std::string plain_meaning() const;
};

constexpr std::string_view required = "Required";  // a fallback that Fields::fill enforces

struct Section {
  std::string_view name;
  std::span<const Key> keys;
  std::array<const Section*, 6> parts{};  // whose keys it takes as well; the rest are null

  const Key* find(std::string_view key) const;

  void for_each_key(const auto& visit) const {
    for (const Key& key : keys) visit(key);
    for (const Section* part : parts)
      if (part != nullptr) part->for_each_key(visit);
  }
};

}  // namespace streamsim
