#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "config/key_forms.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"

namespace streamsim {
namespace {

struct Oven {
  int shelves = 2;
  int trays = 1;
  Time warm_up = microseconds(5);
  DType scale = DType::fp8;
  std::optional<bool> fan;
};

std::int64_t as_trays(const Node& node, const Oven& oven) { return Count{.most = oven.shelves}(node); }

constexpr Key oven_rows[] = {{"shelves", keys::count, keys::into<&Oven::shelves>, "How many", required},
                             {"trays", keys::count, keys::into<&Oven::trays, as_trays>, "On [`shelves`](oven.md#top)"},
                             {"warm_up", keys::time, keys::into<&Oven::warm_up>, "Before use"},
                             {"scale", keys::dtype, keys::into<&Oven::scale>, "Of the dial"},
                             {"fan", keys::flag, keys::into<&Oven::fan>, "It blows"}};
constexpr Section oven_keys{"oven", oven_rows};

Oven oven_of(const std::string& yaml) {
  const Node map = parse_file(make_source("oven.yaml", yaml));
  Oven oven;
  Fields(map, oven_keys).fill(oven);
  return oven;
}

TEST(Keys, ARowFillsItsMemberAndAnAbsentKeyLeavesIt) {
  const Oven oven = oven_of("{trays: 3, shelves: 4, scale: INT8, fan: no}");
  EXPECT_EQ(oven.shelves, 4);
  EXPECT_EQ(oven.trays, 3);
  EXPECT_EQ(oven.warm_up, microseconds(5));
  EXPECT_EQ(oven.scale, DType::int8);
  EXPECT_EQ(oven.fan, std::optional(false));
}

TEST(Keys, MistakesAreFoundInTheOrderOfTheRows) {
  const auto refused_for = [](const char* cause) {
    return ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(cause));
  };
  EXPECT_THAT([] { oven_of("{fan: 7}"); }, refused_for("the key 'shelves' is missing"));
  EXPECT_THAT([] { oven_of("{fan: 7, trays: 5, shelves: 4}"); }, refused_for("from 1 to 4"));
}

TEST(Keys, TheDefaultIsTheInitialiserUnlessItIsInWords) {
  Words defaults;
  oven_keys.for_each_key([&](const Key& key) { defaults.push_back(key.default_value()); });
  EXPECT_THAT(defaults, ::testing::ElementsAre("", "1", "5 us", "fp8", ""));
  EXPECT_EQ(oven_keys.find("trays")->plain_meaning(), "On 'shelves'");
}

}  // namespace
}  // namespace streamsim
