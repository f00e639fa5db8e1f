#include "config/syntax/source.h"
#include "frontends/model/spec/read_request_trace.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

const std::string azure = "TIMESTAMP,ContextTokens,GeneratedTokens\n";

std::vector<ServedRequest> read(const std::string& text) {
  return read_request_trace(make_source("trace", text)).requests;
}

TEST(RequestTrace, SavedFormsReadAlike) {
  const std::string slashed_rows = "2024/01/02 10:00:00,1200,7\n2024/01/02 10:00:01.5,9,1";
  for (const std::string& text :
       Words{"arrival_s;input_tokens;output_tokens\n0;1.200;7\n1,5;300;1\n",
             "My trace\n\nTimestamp,Context Tokens,Generated Tokens\n" + slashed_rows,
             azure + "2024-10-27T02:59:59+02:00,1200,7\n2024-10-27T02:00:00.5+01:00,9,1\n",
             "```\n" + azure + "0,1200,7\n1.5,9,1\n```\n",
             R"({"timestamp": "0", "input_length": 1200.0, "output_length": 7, "hash_ids": [1.0]}
              {"timestamp": 1500, "input_length": 9, "output_length": 1})"}) {
    const std::vector<ServedRequest> requests = read(text);
    ASSERT_EQ(requests.size(), 2) << text;
    EXPECT_EQ(requests[0].input_tokens, 1200) << text;
    EXPECT_EQ(requests[1].arrival, microseconds(1'500'000)) << text;
  }
}

TEST(RequestTrace, EachLayoutHasItsOwnUnits) {
  const std::string bailian =
      R"({"chat_id": 1, "timestamp": 0, "input_length": 32, "output_length": 7, "hash_ids": [4, 5]}
    {"chat_id": 2, "timestamp": 1.5, "input_length": 9, "output_length": 1})";
  const std::string burst = "Timestamp,Model,Request tokens,Response tokens\n0,m,40,0\n1,m,32,7\n2.5,m,9,1\n";
  for (const std::string& text :
       Words{bailian, burst, "arrived_at,num_prefill_tokens,num_decode_tokens\n0,32,7\n1.5,9,1\n"}) {
    const std::vector<ServedRequest> requests = read(text);
    ASSERT_EQ(requests.size(), 2) << text;
    EXPECT_EQ(requests[0].input_tokens, 32) << text;
    EXPECT_EQ(requests[1].arrival, microseconds(1'500'000)) << text;
  }
  EXPECT_EQ(read_request_trace(make_source("trace", bailian)).block_tokens, 16);
  EXPECT_EQ(read_request_trace(make_source("trace", burst)).skipped, 1);
}

TEST(RequestTrace, AnyOtherLayoutNeedsItsColumns) {
  const TraceColumns columns{
      .arrival = "at", .input_tokens = "in", .output_tokens = "out", .time_unit = microseconds(1000)};
  for (const std::string text :
       {"at,in,out\n0,8,2\n250,9,3\n", "{\"at\": 0, \"in\": 8, \"out\": 2}\n{\"at\": 250, \"in\": 9, \"out\": 3}\n"}) {
    EXPECT_THAT(refusal_of([&] { read(text); }), says("Bailian", "columns")) << text;
    EXPECT_EQ(read_request_trace(make_source("trace", text), columns).requests.at(1).arrival, microseconds(250'000));
  }
}

TEST(RequestTrace, IdsMustFitThePrompts) {
  EXPECT_THAT(refusal_of([] {
                read(R"({"timestamp": 0, "input_length": 96, "output_length": 1, "hash_ids": [1, 2, 3, 4, 5, 6]})");
              }),
              says("block_tokens"));
  const TraceColumns columns{.arrival = "at", .input_tokens = "in", .output_tokens = "out", .prefix_blocks = "idz"};
  EXPECT_THAT(refusal_of([&] { read_request_trace(make_source("trace", "at,in,out,ids\n0,8,2,1\n"), columns); }),
              says("idz"));
}

TEST(RequestTrace, WhatLiesBeyondTheCountIsNotJudged) {
  const auto source = make_source("trace", "arrival_s,input_tokens,output_tokens\n0,8,2\n1,8,0\n9000000,8,2\n");
  EXPECT_EQ(read_request_trace(source, {}, 1).skipped, 0);
  EXPECT_THAT(refusal_of([&] { read_request_trace(source); }), says("count"));
}

TEST(RequestTrace, NothingIsGuessed) {
  for (const std::string time : {"01/02/2024 10:00:00", "01-02-03 10:00:00", "2024-01-02 01:00:00 PM"})
    EXPECT_THAT(refusal_of([&] { read(azure + time + ",1,1\n"); }), says("trace:2:1", "year first")) << time;
  EXPECT_THAT(refusal_of([] { read(R"({"timestamp": 0, "input_length": 1.5, "output_length": 1})"); }), says("whole"));
  EXPECT_THAT(refusal_of([] { read("[\n{\"timestamp\": 0}\n]"); }), says("one JSON object"));
  EXPECT_THAT(refusal_of([] { read("{\"a\": " + std::string(2'000'000, '[')); }), says("limit of 1 MiB"));
  EXPECT_THAT(refusal_of([] { read("PK\x03\x04"); }), says("workbook"));
}

}  // namespace
}  // namespace streamsim::loading
