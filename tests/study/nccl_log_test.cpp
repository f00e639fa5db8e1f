#include "study/calibrate/nccl_log.h"

#include <fmt/core.h>

#include "config/syntax/source.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string heading =
    "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong\n";
const std::string good_row = "  1000000  250000  float  sum  -1  50.00  20.00  30.00  0  40.00  25.00  37.50  0\n";

std::string preamble(int ranks, int in_a_host = 8) {
  std::string text = "# nThread 1 nGpus 1 minBytes 8 maxBytes 1000000 step: 2(factor)\n#\n# Using devices\n";
  for (int rank = 0; rank < ranks; ++rank)
    text += fmt::format("#  Rank {:2} Group  0 Pid 7 on host{} device 0 [0x07] GPU\n", rank, rank / in_a_host);
  return text;
}

std::string run_of(const std::string& program, int ranks, const std::string& rows = good_row) {
  return "# Collective test starting: " + program + "_perf\n" + preamble(ranks) + heading + rows;
}

NcclLog read_log(const std::string& text, std::optional<OpKind> op = {}) {
  return read_nccl_log(make_source("a.log", text), op);
}

std::vector<Time> times_in(const NcclLog& log) {
  std::vector<Time> times;
  times.reserve(log.rows.size());
  for (const NcclRow& row : log.rows) times.push_back(row.time);
  return times;
}

TEST(NcclLog, IsToldFromATable) {
  EXPECT_TRUE(looks_like_nccl_log(run_of("all_reduce", 2)));
  EXPECT_FALSE(looks_like_nccl_log("op,ranks,bytes,time_us,busbw\nall_reduce,2,8,10,1\n"));
}

TEST(NcclLog, ReadsSeveralOperations) {
  const NcclLog log = read_log(run_of("all_reduce", 2) + run_of("alltoall", 16), OpKind::all_gather);
  ASSERT_THAT(times_in(log), ElementsAre(microseconds(50), microseconds(50)));
  EXPECT_EQ(log.rows[0].kind, OpKind::all_reduce);
  EXPECT_EQ(log.rows[0].bytes.count, 1'000'000);
  EXPECT_EQ(log.rows[0].nodes, 1);
  EXPECT_EQ(log.rows[0].where.line(), 8);
  EXPECT_EQ(log.rows[1].kind, OpKind::all_to_all);
  EXPECT_EQ(log.rows[1].ranks, 16);
  EXPECT_EQ(log.rows[1].nodes, 2);
  EXPECT_TRUE(log.notes.empty());
}

TEST(NcclLog, AsksForAnOperationThatIsNotNamed) {
  const std::string text = preamble(2) + heading + good_row;
  EXPECT_THAT(refusal_of([&] { read_log(text); }), says("a.log:1", "--op"));
  const NcclLog log = read_log(text + text, OpKind::reduce_scatter);
  ASSERT_EQ(log.rows.size(), 2);
  EXPECT_EQ(log.rows[1].kind, OpKind::reduce_scatter);
}

TEST(NcclLog, ReadsOldLayouts) {
  const auto times = [](const std::string& table) {
    return times_in(read_log("#   Rank  0 on a device 0\n#   Rank  1 on b device 0\n" + table, OpKind::all_gather));
  };
  EXPECT_THAT(times("# size count type redop time algbw busbw error time algbw busbw error\n"
                    " 1000000 250000 float sum 50.00 20.00 20.00 5e-07 40.00 25.00 25.00 5e-07\n"),
              ElementsAre(microseconds(50)));
  EXPECT_THAT(times("# size count type time algbw busbw error time algbw busbw error\n"
                    " 1000000 125000 float 50.00 10.00 10.00 0e+00 40.00 12.50 12.50 0e+00\n"),
              ElementsAre(microseconds(50)));
  EXPECT_THAT(times("# bytes N type op time algbw busbw res time algbw busbw res\n"
                    " 1000000 250000 float sum 0.050 20.00 20.00 0e+00 0.040 25.00 25.00 0e+00\n"),
              ElementsAre(microseconds(50)));
}

TEST(NcclLog, ReadsExponentsAndUncheckedRows) {
  const std::string rows =
      "0 0 float sum -1 5.00 0.00 0.00 0 5.00 0.00 0.00 0\n"
      "9000000000 1 half none -1 1.8e+07 0.50 0.25 N/A 1.8e+07 0.50 0.25 N/A\n";
  const NcclLog log = read_log(run_of("all_gather", 2, rows));
  EXPECT_THAT(times_in(log), ElementsAre(microseconds(18'000'000)));
  EXPECT_TRUE(log.notes.empty());
}

TEST(NcclLog, SeesThroughLaunchersAndLineEnds) {
  for (const std::string prefix :
       {"[1,0]<stdout>:", " 0: ", "[0] ", "host0: ", "0:", "2026-01-05T10:00:00.123456789Z ", "(head, rank=0, pid=42) ",
        "Jan  5 10:00:00 node job[7]: ", "1767607200 | ", "#12 3.45 ", "\x1b[36m(worker pid=3)\x1b[0m "}) {
    std::string text;
    for (const std::string& line : split(run_of("all_reduce", 4), '\n')) text += prefix + line + "\r\n";
    const NcclLog log = read_log(text);
    ASSERT_THAT(times_in(log), ElementsAre(microseconds(50))) << prefix;
    EXPECT_EQ(log.rows[0].ranks, 4);
  }
}

TEST(NcclLog, FindsColumnsByTheirHeading) {
  const std::string table =
      "# size count type redop root time algbw busbw #wrong i_min i_max i_p99 i_cv% time algbw busbw #wrong i_min\n"
      "1000000 250000 float sum -1 50.00 20.00 30.00 0 49.0 52.0 52.0 1.50 40.00 25.00 37.50 0 39.0\n"
      "1000000 250000 float     -1 80.00 12.50 12.50 0 79.0 82.0 82.0 1.50 40.00 25.00 37.50 0 39.0\n"
      "1000000 250000 float sum -1 50.00 20.00 30.00 0 49.0 52.0 52.0 0.50 40.00 25.00 37.50 7 39.0\n";
  const NcclLog log = read_log(preamble(2) + table, OpKind::all_reduce);
  EXPECT_THAT(times_in(log), ElementsAre(microseconds(50), microseconds(80)));
  EXPECT_THAT(log.notes, ElementsAre(HasSubstr("wrong values")));
}

TEST(NcclLog, JoinsARowThatMessagesBreakBehindATimestamp) {
  const NcclLog log = read_log(run_of("all_reduce", 2,
                                      "10:00:00 1000000 250000 float sum -1host0:7:9 [0] NCCL INFO comm 1 2 3\n"
                                      "10:00:01  80.00 12.50 12.50 0 40.00 25.00 25.00 0\n"));
  EXPECT_THAT(times_in(log), ElementsAre(microseconds(80)));
}

TEST(NcclLog, JoinsARowThatMessagesBreak) {
  const std::string message = "host0:7:9 [0] NCCL INFO 12 34 Bytes -> Algo 0 proto 0 time 25.2\n";
  const NcclLog log = read_log(run_of("all_reduce", 2,
                                      message + "1000000 250000 float sum -1" + message + message +
                                          " 80.00 12.50 12.50 0" + message + " 40.00 25.00 25.00 0\n" + good_row));
  EXPECT_THAT(times_in(log), ElementsAre(microseconds(80), microseconds(50)));
  EXPECT_TRUE(log.notes.empty());
}

TEST(NcclLog, CountsOneGroupOfASplitRun) {
  std::string text = preamble(4, 2) + heading + good_row;
  text = changed("Rank  1 Group  0", "Rank  1 Group  1", changed("Rank  3 Group  0", "Rank  3 Group  1", text));
  const NcclRow row = read_log(text, OpKind::all_reduce).rows.at(0);
  EXPECT_EQ(row.ranks, 2);
  EXPECT_EQ(row.nodes, 2);
}

TEST(NcclLog, SkipsWrongAndBrokenRows) {
  const NcclLog log =
      read_log(run_of("all_reduce", 2,
                      changed("30.00  0", "30.00  12", good_row) + changed("37.50  0", "37.50  3", good_row) +
                          changed("50.00", "1e300", good_row) + good_row + "2000000 500000 float sum -1\n" +
                          "# Out of bounds values : 15 FAILED\n"));
  EXPECT_EQ(log.rows.size(), 1);
  EXPECT_THAT(log.notes, ElementsAre("a.log:1: skipped 2 rows of all_reduce_perf: wrong values",
                                     "a.log:1: skipped 2 rows of all_reduce_perf: cut short or garbled"));
}

TEST(NcclLog, SkipsRunsThatItCannotUse) {
  const NcclLog log = read_log(run_of("alltoall", 2, good_row + "host0: Test NCCL failure common.cu:1 'error'\n") +
                               run_of("broadcast", 2) + run_of("sendrecv", 4) + run_of("all_reduce", 1) +
                               run_of("all_reduce", 2, good_row + "# Out of bounds values : 1 FAILED\n") +
                               changed("Rank  1", "Rank  7", run_of("all_reduce", 2)) +
                               changed("root  time", "root  cputime", run_of("all_reduce", 2)) + run_of("sendrecv", 2));
  ASSERT_EQ(log.rows.size(), 1);
  EXPECT_EQ(log.rows[0].kind, OpKind::send);
  EXPECT_THAT(log.notes, ElementsAre("a.log:1: skipped alltoall_perf: it failed",
                                     "a.log:10: skipped broadcast_perf: that operation is not modelled",
                                     HasSubstr("ring of sends"), HasSubstr("one rank"), HasSubstr("wrong values"),
                                     HasSubstr("list of ranks"), HasSubstr("the host's")));
}

}  // namespace
}  // namespace streamsim::loading
