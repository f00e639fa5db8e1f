#include "config/syntax/csv.h"

#include <gmock/gmock.h>

#include "config/syntax/source.h"
#include "report/export/csv.h"

namespace streamsim {
namespace {

std::string cells_of(const std::string& text) {
  std::string seen;
  for (const Node& row : parse_csv(make_source("t.csv", text), "time_us"))
    for (const Node& cell : row.children) seen += cell.key + "=" + cell.text + " ";
  return seen;
}

TEST(Csv, SpreadsheetFormsReadAlike) {
  for (const std::string text : {"m,time_us\n8,1.5\n", "My runs\r\n\r\nM;Time us\r\n8;1,5\r\n;\r\n",
                                 "m\ttime_us\n# note\n8\t1.5", "\"m\", \"time_us\",\n\"8\", 1.5,\n"})
    EXPECT_EQ(cells_of(text), "m=8 time_us=1.5 ") << text;
}

TEST(Csv, OtherNumbersShowWhatAMarkMeans) {
  EXPECT_EQ(cells_of("m\ttime_us\n1,024\t2,000.5\n"), "m=1024 time_us=2000.5 ");
  EXPECT_EQ(cells_of("m;time_us\n2.000;1,250\n1 024;0,125\n"), "m=2000 time_us=1.250 m=1024 time_us=0.125 ");
  EXPECT_EQ(cells_of("m;time_us\n1.048.576;1,250\n"), "m=1048576 time_us=1.250 ");
  EXPECT_EQ(cells_of("m,time_us\n8,1.250\n"), "m=8 time_us=1.250 ");
  for (const std::string text : {"m\ttime_us\n8\t1,250", "m;time_us\n2.000;3", "m;time_us\n2,000;3"})
    EXPECT_THAT([&] { cells_of(text); }, testing::ThrowsMessage<InputError>(::testing::HasSubstr("thousands"))) << text;
}

TEST(Csv, MistakesHaveALine) {
  using ::testing::HasSubstr;
  using ::testing::ThrowsMessage;
  EXPECT_THAT([] { cells_of("m,time_us\n8,1,5\n"); }, ThrowsMessage<InputError>(HasSubstr("t.csv:2:5")));
  EXPECT_THAT([] { cells_of("m,time_us\n\"8,1\n"); }, ThrowsMessage<InputError>(HasSubstr("never closed")));
  EXPECT_THAT([] { cells_of("m,time\n"); }, ThrowsMessage<InputError>(HasSubstr("'time_us'")));
}

TEST(Csv, WrittenTextIsNoFormula) {
  EXPECT_EQ(csv_row({"=1+A1", "-2.5", "a,\"b\""}), "'=1+A1,-2.5,\"a,\"\"b\"\"\"\n");
  EXPECT_EQ(csv_row({"-e1", "+1+1", "\t@a", "a;=b", "-1e-3"}), "'-e1,'+1+1,' @a,\"a;'=b\",-1e-3\n");
}

}  // namespace
}  // namespace streamsim
