#include "invoke.h"

namespace streamsim {
namespace {

Invocation serve_trace(const ScratchFolder& folder, const std::string& trace, const std::string& command = "run") {
  folder.write("trace", trace);
  return invoke({command,
                 folder.write("serve.yaml",
                              "cluster: {device: h100-sxm}\nmodel: {extends: qwen3-0.6b, max_positions: 2000}\n"
                              "workload: {phase: serve, requests: {file: trace, rate_scale: 2}}\n"),
                 command == "run" ? "--csv=" + folder.path("rows.csv") : "--json"});
}

TEST(ServingCommand, ReadsEachFormatOfTraceAndWritesRows) {
  const ScratchFolder folder;
  for (const char* trace :
       {"arrival_s,input_tokens,output_tokens\n8,5000,1\n5,100,4\n",
        "TIMESTAMP,ContextTokens,GeneratedTokens\n2023-12-31 23:59:58.5,100,4\n2024-01-01 00:00:01.5,5000,1\n",
        R"({"timestamp": 0, "input_length": 100, "output_length": 4, "hash_ids": [7]})"
        "\n"
        R"({"timestamp": 3000, "input_length": 5000, "output_length": 1})"}) {
    const Invocation run = serve_trace(folder, trace);
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_NE(run.out.find("1 completed and 1 rejected"), std::string::npos) << run.out;
    EXPECT_NE(folder.read("rows.csv").find("\n0.000000000,100,4,completed,0,0,0,"), std::string::npos);
    EXPECT_TRUE(folder.read("rows.csv").ends_with("\n1.500000000,5000,1,rejected,,,,,,\n"));
  }
}

TEST(ServingCommand, NamesTheLineOfABadTrace) {
  const ScratchFolder folder;
  for (const char* trace : {"arrival_s,input_tokens,output_tokens\n0,many,1\n", "arrival_s,input_tokens\nsoon,1\n",
                            "\n{\"timestamp\": 0}\n", "arrival_s,input_tokens,output_tokens\n#N/A,1,1\n1,1,1\n"}) {
    const Invocation run = serve_trace(folder, trace);
    EXPECT_EQ(run.status, 2);
    EXPECT_NE(run.err.find("trace:2:"), std::string::npos) << run.err;
  }
}

TEST(ServingCommand, WarnsOfAShortRunAndSparesItsTrace) {
  const ScratchFolder folder;
  const std::string trace = "arrival_s,input_tokens,output_tokens\n0,10,900\n0.1,10,900\n";
  EXPECT_NE(serve_trace(folder, trace).err.find("too short"), std::string::npos);
  EXPECT_EQ(invoke({"run", folder.path("serve.yaml"), "--csv", folder.path("trace")}).status, 2);
  EXPECT_EQ(folder.read("trace"), trace);
}

TEST(ServingCommand, CompareIsForOneStep) {
  EXPECT_EQ(serve_trace(ScratchFolder(), "arrival_s,input_tokens,output_tokens\n0,1,1\n", "compare").status, 2);
}

}  // namespace
}  // namespace streamsim
