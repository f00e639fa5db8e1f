#include "report/json/json.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "report/examples.h"
#include "report/export/trace.h"

namespace streamsim {
namespace {

using Json = nlohmann::ordered_json;

Json run_json(const Scenario& scenario, Detail detail) {
  return Json::parse(json_report(scenario, simulate(scenario), detail));
}

std::string keys_of(const Json& object) {
  Words keys;
  for (const auto& member : object.items()) keys.push_back(member.key());
  return join(keys, " ");
}

std::vector<Json> events_of(const std::string& trace, const std::string& phase) {
  std::vector<Json> events = Json::parse(trace)["traceEvents"];
  std::erase_if(events, [&](const Json& event) { return event["ph"] != phase; });
  return events;
}

TEST(JsonReport, HasTheDocumentedKeys) {
  const Json result =
      run_json(four_layers({"cluster.device={extends: h100-sxm, price_per_hour: 3}"}), Detail::every_operator);
  EXPECT_EQ(
      keys_of(result),
      "version name makespan_s serial_makespan_s lower_bound_s gap tokens_per_s mfu price_per_hour breakdown totals "
      "fusion schedule memory model ranges warnings ops program critical_path");
  EXPECT_EQ(keys_of(result["breakdown"]),
            "compute_s comm_s overlapped_s exposed_comm_s exposed_by_group_s idle_s host_bound_s");
  EXPECT_EQ(keys_of(result["totals"]), "kernels flops hbm_bytes loop_reorders");
  EXPECT_EQ(keys_of(result["schedule"]),
            "policy allowed_rewrites rewrites rewrite_settings streams records waits barriers");
  EXPECT_EQ(keys_of(result["memory"]),
            "rank weights_bytes kv_cache_bytes activations_bytes workspace_bytes gradients_bytes optimizer_bytes "
            "peak_bytes capacity_bytes headroom_bytes fits largest_batch");
  EXPECT_EQ(keys_of(result["model"]), "parameters active_parameters vision_parameters kv_bytes_per_token state_bytes");
  EXPECT_EQ(keys_of(result["ops"][0]),
            "name op rank stream start_s end_s estimator bound read_bytes write_bytes update_bytes mma_ops vector_ops");
}

TEST(JsonReport, LeavesOutWhatDoesNotApply) {
  const Json result = run_json(fork_and_join(), Detail::summary);
  for (const char* key : {"tokens_per_s", "mfu", "model", "ops", "program"}) EXPECT_FALSE(result.contains(key)) << key;
}

TEST(JsonReport, HoldsTheTimelineAndItsProgram) {
  const Json result = run_json(fork_and_join(), Detail::every_operator);
  EXPECT_EQ(result["makespan_s"], 0.018);
  EXPECT_EQ(result["breakdown"]["overlapped_s"], 0.003);
  EXPECT_EQ(result["ops"][2]["start_s"], 0.007);
  EXPECT_EQ(result["ops"][2]["stream"], "comm0");
  EXPECT_EQ(result["program"][0].dump(), R"({"run":"a","stream":"compute0"})");
  EXPECT_EQ(result["program"][1].dump(), R"({"record":"e0","stream":"compute0"})");
}

TEST(JsonReport, StepsNameTheirRanksOnlyWhereRanksDiffer) {
  const Scenario scenario =
      fork_and_join({"cluster.devices=3", "graph.ops=[{name: a, op: compute, time: 1 ms, ranks: [1, 2]}]"});
  Result result = simulate(scenario);
  for (RankProgram& part : result.outcome.program.parts)
    if (!part.steps.empty()) part.steps.push_back({Step::barrier});
  const Json json = Json::parse(json_report(scenario, result, Detail::every_operator));
  EXPECT_EQ(json["program"].dump(),
            R"([{"run":"a","stream":"compute0","ranks":[1,2]},{"barrier":true,"ranks":[1,2]}])");
  EXPECT_EQ(json["ops"][0]["rank"], 1);
}

TEST(JsonReport, AComparisonHoldsBothResults) {
  const Scenario scenario = fork_and_join({"schedule.policy=search"});
  const Json json = Json::parse(json_report(scenario, compare(scenario), Detail::summary));
  EXPECT_EQ(keys_of(json), "single multi speedup ranges candidates");
  EXPECT_EQ(json["single"]["makespan_s"], 0.020);
  EXPECT_DOUBLE_EQ(json["speedup"].get<double>(), 20.0 / 18);
  EXPECT_EQ(json["candidates"][0].dump(), R"({"name":"serial","makespan_s":0.02,"fits":true})");
}

TEST(JsonWriter, AnyTextStaysOneString) {
  JsonWriter json;
  json.value(Words{"a\"b\\\n\x1b", "\xff"});
  EXPECT_EQ(Json::parse(std::move(json).finish()), Json::array({"a\"b\\\n\x1b", "\xEF\xBF\xBD"}));
}

TEST(Trace, AnArrowJoinsTheSlicesOfEachWait) {
  const Result result = simulate(fork_and_join());
  const std::string trace = trace_report(sides_of(result));
  const auto slices = events_of(trace, "X");
  const auto tails = events_of(trace, "s");
  const auto heads = events_of(trace, "f");
  ASSERT_EQ(slices.size(), 4);
  ASSERT_EQ(tails.size(), 2);
  ASSERT_EQ(heads.size(), 2);
  EXPECT_EQ(slices[2]["ts"], 7000);
  EXPECT_EQ(slices[2]["dur"], 8000);
  EXPECT_EQ(tails[0]["id"], heads[0]["id"]);
  EXPECT_EQ(tails[0]["tid"], slices[0]["tid"]);
  EXPECT_EQ(tails[0]["ts"], 5999.999);
  EXPECT_EQ(heads[0]["tid"], slices[2]["tid"]);
  EXPECT_EQ(heads[0]["ts"], 7000);
  EXPECT_EQ(heads[1]["ts"], 16000);
}

TEST(Trace, TheMemoryTrackReachesThePeak) {
  const Result result = simulate(four_layers());
  std::int64_t highest = 0;
  for (const Json& sample : events_of(trace_report(sides_of(result)), "C"))
    highest = std::max(highest, sample["args"]["fixed_bytes"].get<std::int64_t>() +
                                    sample["args"]["activations_bytes"].get<std::int64_t>());
  EXPECT_EQ(highest, result.memory.peak().count);
}

TEST(Trace, TimestampsNeverHaveAnExponent) {
  const Result result =
      simulate(fork_and_join({"graph.ops=[{name: a, op: compute, time: 1 ns}, {name: b, op: compute, time: 1e6 s}]"}));
  EXPECT_THAT(trace_report(sides_of(result)), ::testing::HasSubstr(R"("ts": 0.001, "dur": 1000000000000.000,)"));
}

TEST(Trace, EachSideIsAProcessWhoseSlicesDoNotOverlapOnATrack) {
  const Comparison comparison = compare(four_layers());
  const std::string trace = trace_report(sides_of(comparison));
  std::map<std::pair<int, int>, std::map<std::int64_t, std::int64_t>> tracks;
  const auto nanoseconds = [](const Json& time) { return std::llround(1000 * time.get<double>()); };
  double worst_slowdown = 0;
  for (const Json& slice : events_of(trace, "X")) {
    if (slice["cat"] == "host") continue;
    auto& track = tracks[{slice["pid"], slice["tid"]}];
    EXPECT_TRUE(track.emplace(nanoseconds(slice["ts"]), nanoseconds(slice["dur"])).second);
    worst_slowdown = std::max(worst_slowdown, slice["args"]["slowdown"].get<double>());
  }
  EXPECT_GT(worst_slowdown, 1);
  EXPECT_EQ(tracks.size(), 3);
  EXPECT_EQ(events_of(trace, "M").size(), 2 + 3 + 2);  // processes, streams and hosts
  for (const auto& [track, slices] : tracks) {
    std::int64_t free_at = 0;
    for (const auto& [start, length] : slices) EXPECT_LE(std::exchange(free_at, start + length), start);
  }
}

}  // namespace
}  // namespace streamsim
