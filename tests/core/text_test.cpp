#include "core/text.h"

#include <gtest/gtest.h>

#include "core/error.h"
#include "core/parallel.h"

namespace streamsim {
namespace {

TEST(Text, SuggestsTheNearestWordOrListsThem) {
  EXPECT_EQ(suggestion("paralel", {"model", "parallel"}), "; did you mean 'parallel'?");
  EXPECT_EQ(suggestion("pt", {"dp", "tp"}), "; did you mean 'tp'?");
  EXPECT_EQ(suggestion("h100", {"a100-sxm", "h100-sxm"}), "; did you mean 'h100-sxm'?");
  EXPECT_EQ(suggestion("zebra", {"dp", "tp"}), "; the choices are dp, tp");
}

TEST(Text, GroupsDigits) { EXPECT_EQ(with_commas(-1234567), "-1,234,567"); }

TEST(Text, ControlsOfEveryKindBecomeSpaces) {
  EXPECT_EQ(printable("a\x1B[m\x7F\n"), "a [m  ");
  EXPECT_EQ(printable("a\xC2\x80\xC2\x9B\xC2\x9Fz"), "a   z");
  for (const char* bidi : {"\xE2\x80\xAA", "\xE2\x80\xAE", "\xE2\x81\xA6", "\xE2\x81\xA9", "\xE2\x80\x8F", "\xD8\x9C"})
    EXPECT_EQ(printable(bidi), " ");
  EXPECT_EQ(printable_lines("a\r\nb\xC2\x85"), "a \nb ");
}

TEST(Text, LettersStayThoughTheirBytesLookLikeControls) {
  const std::string letters = "größe Û 模型 שלום 🙂";  // Û ends in the byte 0x9B
  EXPECT_EQ(printable(letters), letters);
  EXPECT_EQ(escape_controls(letters), letters);
}

TEST(Text, BytesThatAreNotUtf8AreNotPassedOn) {
  EXPECT_EQ(printable("a\x9Bm"), "a?m");
  EXPECT_EQ(printable("\xC0\x9B \xE0\x82\x9B \xE2\x80"), "?? ??? ??");  // two overlong forms, and one cut short
}

TEST(Text, EscapesControlsForJson) {
  EXPECT_EQ(escape_controls("a\xC2\x9B\x7F\xE2\x80\xAE"), R"(a\u009b\u007f\u202e)");
}

TEST(Errors, PointAtTheCharacterNotTheByte) {
  const auto source = std::make_shared<Source>(Source{"a.yaml", "x: 1\r\ngröße: two\r\n"});
  EXPECT_STREQ(InputError({source, 15}, "not a number").what(),
               "a.yaml:2:8: error: not a number\n  größe: two\n         ^");
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestIndex) {
  try {
    parallel_for(50, 4, [](std::size_t index) {
      if (index >= 7) throw std::runtime_error(std::to_string(index));
    });
    FAIL();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "7");
  }
}

}  // namespace
}  // namespace streamsim
