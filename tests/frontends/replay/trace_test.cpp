#include <zlib.h>

#include "frontends/replay/kineto/trace_values.h"
#include "frontends/replay/traces.h"

namespace streamsim::traces {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string small = trace({kernel("ncclKernel_AllReduce", 7, 0, 5), kernel("ncclDevKernel_Generic", 7, 10, 5)});

void append_gzip_member(const std::string& path, const std::string& text) {
  gzFile file = gzopen(path.c_str(), "ab");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
}

std::string refusal(const std::string& path, const std::string& setting = "name=x") {
  const Invocation run = invoke({"run", "--set", "replay=" + path, "--set", setting});
  EXPECT_EQ(run.status, 2);
  return run.err;
}

TEST(Trace, ASmallFileCannotFillTheMemory) {
  const ScratchFolder folder;
  append_gzip_member(folder.path("long.gz"), "[\"" + std::string(17 << 20, 'a'));
  EXPECT_THAT(refusal(folder.path("long.gz")), HasSubstr("limit of 16 MiB"));
  EXPECT_THAT(refusal(folder.write("deep.json", std::string(1000, '['))), HasSubstr("levels of nesting"));
}

TEST(Trace, TimesAreReadFromTheirDigits) {
  EXPECT_EQ(nanoseconds_in("1712867402348700.001"), 1712867402348700001);
  EXPECT_EQ(nanoseconds_in("1.5e+3"), 1'500'000);
  EXPECT_EQ(nanoseconds_in("-2"), -2000);
  EXPECT_EQ(whole_number("7.0"), 7);
  EXPECT_EQ(nanoseconds_in("1e-9"), 0);
  for (const char* bad : {"", "soon", "1e400", "1.2.3", "99999999999999999999"}) EXPECT_FALSE(nanoseconds_in(bad));
}

TEST(Trace, ReadsABareListInTheOldForm) {
  const Result result = replay(R"([{"ph": "M", "name": "process_name", "args": {"name": "x"}},
    {"ph": "X", "cat": "Memcpy", "name": "c", "pid": 3, "tid": "stream 7", "ts": "1712867402348702.002", "dur": 1},
    {"ph": "X", "cat": "Kernel", "name": "k", "pid": "3", "tid": 7, "ts": 1712867402348700.001, "dur": "2"}])");
  EXPECT_EQ(facts_of(result).measured.makespan, Time{3'001'000});
  EXPECT_EQ(facts_of(result).measured.compute, microseconds(2));
  EXPECT_EQ(result.syncs.streams, 1);
}

TEST(Trace, DevicesOfOneFileAreRanksOnOneClock) {
  const Result result =
      replay(trace({kernel("a", 7, 0, 50, -1, R"(, "device": 2)"), kernel("a", 7, 40, 30, -1, R"(, "device": 10)")}));
  EXPECT_EQ(result.makespan(), microseconds(70));
  EXPECT_EQ(facts_of(result).measured.compute, microseconds(30));
  EXPECT_EQ(result.outcome.timeline.last_rank, 1);
}

TEST(Trace, GzipIsToldByContentAndMayHaveSeveralMembers) {
  const ScratchFolder folder;
  const std::string path = folder.path("trace.json");
  append_gzip_member(path, small.substr(0, 90));
  append_gzip_member(path, small.substr(90));
  EXPECT_EQ(facts_of(replay_path(path)).measured.comm, microseconds(10));
  EXPECT_EQ(facts_of(replay_path(folder.write("plain.gz", small))).measured.compute, Time{});
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 3);
  EXPECT_THAT(refusal(path), HasSubstr("cut short"));
}

TEST(Trace, SaysWhatIsWrongWithAFile) {
  const ScratchFolder folder;
  EXPECT_THAT(refusal(folder.path("")), HasSubstr("has no .json or .gz trace"));
  EXPECT_THAT(refusal(folder.path("absent")), HasSubstr("no file or folder"));
  const auto refusal_of = [&](const std::string& text) { return refusal(folder.write("a.json", text)); };
  EXPECT_THAT(refusal_of(""), HasSubstr("is empty"));
  EXPECT_THAT(refusal_of("name,time\n"), HasSubstr("not a profiler trace"));
  EXPECT_THAT(refusal_of(R"({"layers": 3})"), HasSubstr("not a profiler trace"));
  EXPECT_THAT(refusal_of(trace({launch(1, 0)})), HasSubstr("has no kernels"));
  EXPECT_THAT(refusal_of(trace({kernel("a", 7, 0, -1)})), HasSubstr("negative"));
  for (std::size_t length = 1; length < small.size(); length += 7)
    EXPECT_THAT(refusal_of(small.substr(0, length)), HasSubstr("cut short")) << length;
  const std::string path = folder.write("a.json", small);
  EXPECT_THAT(refusal(path, "model=gpt2"), HasSubstr("cannot go with 'replay'"));
  EXPECT_THAT(refusal(path, "schedule.overlap=all"), HasSubstr("no shapes"));
  EXPECT_THAT(refusal(path, "replay.collectives=priced"), HasSubstr("needs a cluster"));
  EXPECT_THAT(invoke({"plan", folder.write("s.yaml", "replay: a.json")}).err, HasSubstr("cannot be planned"));
  folder.write("b.json", small);
  EXPECT_THAT(refusal(folder.path("")), HasSubstr("both of rank 0"));
}

TEST(Trace, AnotherKindOfDeviceIsRefusedAsSuch) {
  const ScratchFolder folder;
  const auto refusal_of = [&](const std::string& event) { return refusal(folder.write("a.json", trace({event}))); };
  EXPECT_THAT(refusal_of(event("mtia_ccp_events", "pe_exe", 0, 5, "")), HasSubstr("a trace of an MTIA"));
  EXPECT_THAT(refusal_of(R"({"ph": "M", "name": "process_name", "args": {"name": "/device:TPU:0"}})"),
              HasSubstr("a trace of a TPU"));
  const std::string launch = event("xpu_runtime", "urEnqueueKernelLaunch", 0, 5, "");
  EXPECT_THAT(refusal_of(launch), HasSubstr("'xpu_runtime' events, which cannot be read"));
  EXPECT_THAT(replay(trace({launch, kernel("a", 7, 5, 5)})).warnings, warns("not of a CUDA or ROCm GPU"));
}

TEST(Trace, ReportsHoldNoUserNameAndNoLongLine) {
  const ScratchFolder folder;
  folder.write("a.json", R"({"user": "SECRET", "host_name": "SECRET", "traceName": "SECRET", )" +
                             trace({kernel(std::string(1800, 'k'), 7, 0, 5), kernel("nccl", 8, 2, 5)}).substr(1));
  const std::string scenario = folder.write("s.yaml", "replay: a.json");
  for (const char* command : {"run", "compare"}) {
    const Invocation run = invoke({command, scenario, "--ops", "--trace", folder.path("out")});
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.out, HasSubstr("Recorded"));
    for (const std::string& line : split(run.out, '\n')) EXPECT_LE(line.size(), 110) << line;
    const std::string json = invoke({command, scenario, "--ops", "--json"}).out;
    EXPECT_THAT(json, HasSubstr("\"measured\""));
    EXPECT_THAT(run.out + run.err + json + folder.read("out"), Not(HasSubstr("SECRET")));
  }
  EXPECT_EQ(invoke({"verify", scenario}).status, 0);
}

}  // namespace
}  // namespace streamsim::traces
