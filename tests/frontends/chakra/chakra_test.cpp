#include <fmt/core.h>

#include "frontends/chakra/chakra_trace.h"
#include "frontends/chakra/et_format.h"
#include "frontends/ranges.h"
#include "scenario/loading.h"
#include "support/scenarios.h"

namespace streamsim {
namespace {

using namespace std::string_literals;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// On the plain device, a link carries 1 MB in 10 us.
class Chakra : public ::testing::Test {
 protected:
  using Type = ChakraNode::Type;
  using Nodes = std::vector<ChakraNode>;
  using Ids = std::vector<std::uint64_t>;
  static constexpr std::int64_t megabyte = 1'000'000;

  static ChakraNode compute(std::uint64_t id, std::uint64_t micros, Ids after = {}) {
    return {.id = id, .name = "k", .type = Type::compute, .data_deps = std::move(after), .duration_micros = micros};
  }
  static ChakraNode collective(std::uint64_t id, ChakraCollective type, std::int64_t bytes, Ids after = {},
                               std::string group = "") {
    return {.id = id,
            .name = "c",
            .type = Type::collective,
            .data_deps = std::move(after),
            .comm_type = static_cast<int>(type),
            .comm_size = bytes,
            .pg_name = std::move(group)};
  }
  static ChakraNode all_reduce(std::uint64_t id, Ids after = {}, std::string group = "") {
    return collective(id, ChakraCollective::all_reduce, 4 * megabyte, std::move(after), std::move(group));
  }
  static ChakraNode send(std::uint64_t id, Rank to, Ids after = {}, int tag = 0) {
    return {.id = id,
            .name = "s",
            .type = Type::send,
            .data_deps = std::move(after),
            .comm_size = megabyte,
            .comm_dst = to,
            .comm_tag = tag};
  }
  static ChakraNode recv(std::uint64_t id, Rank from, Ids after = {}, int tag = 0) {
    return {.id = id,
            .name = "r",
            .type = Type::recv,
            .data_deps = std::move(after),
            .comm_size = megabyte,
            .comm_src = from,
            .comm_tag = tag};
  }

  static std::string file_of(const Nodes& nodes) {
    std::string file;
    append_record(file, ChakraHeader{});
    for (const ChakraNode& node : nodes) append_record(file, node);
    return file;
  }

  std::string write(const std::vector<Nodes>& ranks) {
    const std::string name = std::to_string(traces_++);
    for (std::size_t rank = 0; rank < ranks.size(); ++rank)
      folder.write(fmt::format("{}/t.{}.et", name, rank), file_of(ranks[rank]));
    return folder.path(name);
  }

  static Result run(const std::string& path, const Words& settings = {}) {
    return simulate(loading::load(fmt::format("{{cluster: {{device: {}}}, timing: {{estimator: ideal}}, chakra: '{}'}}",
                                              testing::plain_device, path),
                                  settings));
  }
  static double micros(const std::string& path, const Words& settings = {}) {
    return testing::in_us(run(path, settings).makespan());
  }
  static std::string why_not(const std::string& path, const Words& settings = {}) try {
    run(path, settings);
    return "accepted";
  } catch (const DiagnosticError& error) {
    return error.diagnostic().cause;
  }

  loading::Folder folder;

 private:
  int traces_ = 0;
};

TEST_F(Chakra, ReadsBytesThatWereWrittenByHand) {
  // Node 0 leaves its id out. Node 7 has an unpacked dependency, an unknown field 11, and is_cpu_op as a uint32.
  const std::string bytes = "\x00"s + "\x04\x18\x04\x38\x05" + "\x19\x08\x07\x18\x04\x28\x00\x38\x03\x58\x01"s +
                            "\x52\x0d\x0a\x09is_cpu_op\x58\x01";
  const Result result = run(folder.write("resnet50.et", bytes));
  EXPECT_EQ(result.makespan(), microseconds(8));
  EXPECT_EQ(result.breakdown.compute, microseconds(5));
  EXPECT_EQ(result.last_rank(), 0);
}

TEST_F(Chakra, ACollectiveWaitsForItsLastRankAndRunsBesideCompute) {
  const auto rank = [](std::uint64_t first) {
    return Nodes{compute(1, first), all_reduce(2, {1}), compute(3, 40, {1})};
  };
  const std::string path = write({rank(10), rank(10), rank(25), rank(10)});
  EXPECT_DOUBLE_EQ(micros(path), 25 + 60);
  EXPECT_DOUBLE_EQ(micros(path + "/t"), 25 + 60);
  EXPECT_DOUBLE_EQ(micros(path, {"schedule.policy=serial"}), 25 + 60 + 40);
  EXPECT_EQ(run(path).serial_makespan, microseconds(25 + 60 + 40));
  EXPECT_DOUBLE_EQ(micros(path, {"schedule.policy=search", "schedule.effort=quick"}), 25 + 60);
  EXPECT_DOUBLE_EQ(micros(path, {"timing.operators.all_reduce.scale=2"}), 25 + 120);
}

TEST_F(Chakra, TheSizeOfAnAllGatherIsOneRanksPart) {
  EXPECT_DOUBLE_EQ(micros(write(std::vector(4, Nodes{collective(1, ChakraCollective::all_gather, megabyte)}))), 30);
  EXPECT_DOUBLE_EQ(micros(write(std::vector(4, Nodes{collective(1, ChakraCollective::reduce_scatter, 4 * megabyte)}))),
                   30);
}

TEST_F(Chakra, AGroupIsListedOrElseIsTheRanksThatUseIt) {
  const Nodes even{compute(1, 100), all_reduce(2, {1}, "1")};
  const Nodes odd{all_reduce(2, {}, "2"), compute(3, 70, {2})};
  EXPECT_DOUBLE_EQ(micros(write({even, odd, even, odd})), 100 + 40);

  const ChakraNode metadata{.type = Type::metadata, .input_values = R"(['[{"pg_name": "1", "ranks": [0, 2, 4, 6]}]'])"};
  const Result alone = run(write({{metadata, all_reduce(2, {}, "1")}}));
  EXPECT_EQ(alone.makespan(), microseconds(60));
  EXPECT_THAT(alone.warnings, Contains(HasSubstr("ranks that have no file")));
}

TEST_F(Chakra, OneFileKeepsItsRecordedTimesUntilItsRanksAreKnown) {
  ChakraNode timed = all_reduce(1);
  timed.duration_micros = 500;
  const std::string path = write({{timed}});
  EXPECT_DOUBLE_EQ(micros(path), 500);
  EXPECT_THAT(run(path).warnings, Contains(HasSubstr("ranks are unknown")));
  EXPECT_THAT(run(path).warnings, Contains(HasSubstr("interconnect changes nothing")));
  EXPECT_DOUBLE_EQ(micros(path, {"cluster.devices=4"}), 60);
  EXPECT_DOUBLE_EQ(micros(path, {"cluster.devices=4", "chakra.collectives=recorded"}), 500);
  EXPECT_THAT(why_not(write({{all_reduce(1)}})), HasSubstr("its ranks are unknown"));
}

TEST_F(Chakra, SendsMatchByTagAndAReceiveHoldsNothingUp) {
  const Nodes first{send(1, 1, {}, 8), compute(2, 50), send(3, 1, {2}, 9)};
  const Nodes second{recv(1, 0, {}, 9), recv(2, 0, {}, 8), compute(3, 100, {2}), compute(4, 5, {1})};
  EXPECT_DOUBLE_EQ(micros(write({first, second})), 10 + 100 + 5);
}

TEST_F(Chakra, AFreeStreamTakesTheReadyNodeWithTheLowestId) {
  ChakraNode host = compute(9, 10);
  host.is_cpu_op = true;
  // Node 1 is ready after node 3, but goes first once node 2 has ended.
  const auto placed = testing::placed_on(run(write({{compute(1, 5, {9}), compute(2, 20), compute(3, 7), host}})));
  EXPECT_DOUBLE_EQ(placed.at("2.k").start_us, 0);
  EXPECT_DOUBLE_EQ(placed.at("1.k").start_us, 20);
  EXPECT_DOUBLE_EQ(placed.at("3.k").start_us, 25);
}

TEST_F(Chakra, ANodeWithNoDurationIsPricedByItsWork) {
  ChakraNode node = compute(1, 0);
  node.num_ops = 30'000'000'000;
  node.tensor_size = 20 * megabyte;
  EXPECT_DOUBLE_EQ(micros(write({{node}})), 30);
  node.tensor_size = 80 * megabyte;
  EXPECT_DOUBLE_EQ(micros(write({{node}})), 40);
  EXPECT_THAT(run(write({{node, compute(2, 0)}})).warnings, Contains(HasSubstr("take no time: node 2")));
}

TEST_F(Chakra, AnExactDurationYieldsToAnEditedOne) {
  ChakraNode node = compute(1, 3);
  node.duration_ps = 2'500'000;
  EXPECT_DOUBLE_EQ(micros(write({{node}})), 2.5);
  node.duration_micros = 6;
  EXPECT_DOUBLE_EQ(micros(write({{node}})), 6);
}

TEST_F(Chakra, AScaleIsARatioOnAFasterLinkAndADifferenceOnASlowerOne) {
  const auto exported_as = [&](std::uint64_t duration) {
    ChakraNode node = send(1, 1);
    node.duration_micros = duration;
    node.comm_scale = 1.5;
    return micros(write({{node}, {recv(1, 0)}}));
  };
  EXPECT_DOUBLE_EQ(exported_as(15), 15);
  EXPECT_DOUBLE_EQ(exported_as(60), 15);
  EXPECT_DOUBLE_EQ(exported_as(6), 10 + 2);
}

TEST_F(Chakra, ControlDependenciesHoldExceptThoseOfPyTorch) {
  ChakraNode caller = compute(1, 10);
  caller.is_cpu_op = true;
  ChakraNode kernel = compute(2, 20);
  kernel.ctrl_deps = {1, 77};
  const Result plain = run(write({{caller, kernel}}));
  EXPECT_EQ(plain.makespan(), microseconds(30));
  EXPECT_THAT(plain.warnings, Contains(HasSubstr("lead to no node")));

  // The same kernel, with an rf_id.
  const std::string converted = "\x15\x08\x02\x18\x04\x22\x02\x01\x4d\x38\x14\x52\x09\x0a\x05rf_id\x48\x01";
  const Result result = run(folder.write("converted.et", file_of({caller}) + converted));
  EXPECT_EQ(result.makespan(), microseconds(20));
  EXPECT_THAT(result.warnings, IsEmpty());
}

TEST_F(Chakra, RanksThatDisagreeAreRefusedByTheNode) {
  const auto refusal = [&](const std::vector<Nodes>& ranks) { return why_not(write(ranks)); };
  EXPECT_THAT(refusal({{send(4, 1)}, {recv(1, 0, {}, 3)}}), ::testing::ContainsRegex("node 4 .*matches no receive"));
  EXPECT_THAT(refusal({{compute(1, 1)}, {recv(5, 0)}}), ::testing::ContainsRegex("node 5 .*matches no send"));
  EXPECT_THAT(refusal({{send(4, 0)}}), HasSubstr("from rank 0 to rank 0"));
  EXPECT_THAT(refusal({{all_reduce(1), all_reduce(6)}, {all_reduce(1)}}),
              ::testing::ContainsRegex("node 6 .*rank 1 never joins"));
  EXPECT_THAT(refusal({{all_reduce(1)}, {collective(2, ChakraCollective::all_reduce, 8)}}),
              HasSubstr("8 bytes in node 2"));
  EXPECT_THAT(refusal({{recv(1, 1), send(2, 1, {1})}, {recv(1, 0), send(2, 0, {1})}}),
              HasSubstr("wait for each other in a cycle: node 1 ('r')"));
  EXPECT_THAT(why_not(write(std::vector(4, Nodes{all_reduce(1)})), {"cluster.devices=2"}),
              HasSubstr("at least 4 ranks"));
}

TEST_F(Chakra, ABrokenFileIsRefusedByTheNode) {
  const auto refusal = [&](const std::string& bytes) { return why_not(folder.write("broken.et", bytes)); };
  EXPECT_THAT(refusal(file_of({compute(1, 1, {2}), compute(2, 1, {1})})),
              HasSubstr("cycle: node 1 ('k') waits for node 2 ('k'), which waits for the first"));
  EXPECT_THAT(refusal(file_of({compute(1, 1, {3})})), ::testing::ContainsRegex("node 1 .*depends on node 3"));
  EXPECT_THAT(refusal(file_of({compute(1, 1), compute(1, 2)})), HasSubstr("the same id"));
  EXPECT_THAT(refusal(file_of({collective(3, ChakraCollective::all_reduce, -1)})),
              ::testing::ContainsRegex("node 3 .*comm_size of -1"));
  EXPECT_THAT(refusal(file_of({compute(3, 1ULL << 60U)})), HasSubstr("limit of 1,000,000 s"));
  const std::string whole = file_of({compute(1, 1), compute(2, 1)});
  for (std::size_t size = file_of({compute(1, 1)}).size() + 1; size < whole.size(); ++size)
    EXPECT_THAT(refusal(whole.substr(0, size)), ::testing::ContainsRegex("after node 1 .*cut short"));
  EXPECT_THAT(refusal(""), HasSubstr("is empty"));
  EXPECT_THAT(refusal(file_of({})), HasSubstr("no node"));
  EXPECT_THAT(refusal(R"({"traceEvents": []})"), HasSubstr("'replay'"));
}

TEST_F(Chakra, AFolderHoldsOneFileForEachRank) {
  const std::string file = file_of({compute(1, 1)});
  for (const char* name :
       {"gap/t.0.et", "gap/t.2.et", "two/a.0.et", "two/b.0.et", "other/rank_0.et", "other/rank_1.et"})
    folder.write(name, file);
  EXPECT_THAT(why_not(folder.path("gap")), HasSubstr("no file for rank 1"));
  EXPECT_THAT(why_not(folder.path("two")), HasSubstr("not of one trace"));
  EXPECT_THAT(why_not(folder.path("none")), HasSubstr("there is no"));
  EXPECT_DOUBLE_EQ(micros(folder.path("two/b")), 1);
  EXPECT_DOUBLE_EQ(micros(folder.path("other")), 1);
}

TEST_F(Chakra, AGroupOfOneRankGetsAWarning) {
  EXPECT_THAT(run(write({{all_reduce(1, {}, "1")}, {compute(1, 10)}})).warnings,
              Contains(HasSubstr("group has one rank")));
}

TEST_F(Chakra, ANodeWithNoTypeKeepsItsDuration) {
  const Result result = run(write({{compute(1, 10), {.id = 2, .data_deps = {1}, .duration_micros = 50}}}));
  EXPECT_EQ(result.makespan(), microseconds(60));
  EXPECT_THAT(result.warnings, Contains(HasSubstr("no type")));
}

TEST_F(Chakra, APricedCollectiveHasItsErrorWhicheverRanksHaveFiles) {
  const double whole = error_of(run(write(std::vector(4, Nodes{all_reduce(1)}))));
  EXPECT_GT(whole, 0);
  EXPECT_DOUBLE_EQ(error_of(run(write({{all_reduce(1)}}), {"cluster.devices=4"})), whole);
}

TEST_F(Chakra, RepeatedDependenciesAreKeptOnce) {
  const std::string path = write({{compute(1, 1), compute(2, 1), compute(3, 1, {2, 1, 2, 1, 1})}});
  EXPECT_EQ(read_chakra_files(path).at(0).edges.size(), 2);
}

}  // namespace
}  // namespace streamsim
