#include "study/launch/launch.h"

#include <gmock/gmock.h>

#include <cstdlib>

#include "cli/invoke.h"
#include "scenario/document.h"

namespace streamsim {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

Words server_lines(const Words& settings) {
  return launch_lines(Document::from_text("cluster: {device: h100-sxm}\nmodel: qwen3-32b\nsoftware: vllm\n"
                                          "workload: {phase: serve, max_batch: 64, max_batch_tokens: 4096,"
                                          " requests: {count: 8, input_tokens: 512, output_tokens: 8}}",
                                          settings)
                          .scenario());
}

Words trainer_lines(const Words& settings) {
  return launch_lines(Document::from_text("cluster: {device: h100-sxm}\nmodel: llama-3.1-8b\n"
                                          "workload: {phase: train, batch: 64, tokens: 4096}",
                                          settings)
                          .scenario());
}

// The words that bash gives the program of a line, one to a line.
std::string words_after(const std::string& program, const std::string& line) {
  const ScratchFolder folder;
  folder.write("line.sh", program + "() { printf '%s\\n' \"$@\"; }\n" + line + "\n");
  EXPECT_EQ(std::system(("cd " + folder.path("") + " && bash line.sh > words").c_str()), 0);
  return folder.read("words");
}

TEST(Launch, StartsVllmWithTheLimitsThatWereSimulated) {
  EXPECT_THAT(server_lines({"parallel.tp=2"}),
              ElementsAre("# Start 1 server on 2 devices.",
                          "vllm serve Qwen/Qwen3-32B --tensor-parallel-size 2 --max-num-seqs 64 "
                          "--max-num-batched-tokens 4096 --max-model-len auto --gpu-memory-utilization 0.9"));
}

TEST(Launch, FormatsBecomeFlagsOrAskForACheckpoint) {
  EXPECT_THAT(server_lines({"precision={weights: fp8, activations: fp8, kv_cache: fp8}"}),
              Contains(AllOf(HasSubstr("--quantization fp8"), HasSubstr("--kv-cache-dtype fp8"))));
  EXPECT_THAT(server_lines({"precision=int4"}).front(), HasSubstr("a checkpoint of it with int4 weights"));
  EXPECT_THAT(server_lines({"precision=fp8", "software=trtllm"}).front(), HasSubstr("with fp8 weights"));
  EXPECT_THAT(server_lines({"model=deepseek-v3", "parallel.tp=8"}), Not(Contains(HasSubstr("--quantization"))));
}

TEST(Launch, NamesACheckpointOnlyWhereItIsTheModel) {
  EXPECT_THAT(server_lines({"model=gpt-oss-20b"}), Contains(StartsWith("vllm serve openai/gpt-oss-20b ")));
  EXPECT_THAT(server_lines({"model.layers=4"}).front(), StartsWith("# Replace qwen3-32b by the hub id"));
  const ScratchFolder folder;
  const std::string config =
      folder.write("config.json", R"({"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 512,
                                      "num_attention_heads": 8, "intermediate_size": 1024, "vocab_size": 1000})");
  EXPECT_THAT(server_lines({"model=" + config}),
              Contains(StartsWith("vllm serve " + std::filesystem::path(config).parent_path().string() + " ")));
}

TEST(Launch, AUsersTextStaysOneWord) {
  const Words lines = server_lines({R"(model={extends: qwen3-32b, layers: 4, name: "-a'b $(echo c); \"d\"\ne"})"});
  EXPECT_THAT(words_after("vllm", join(lines, "\n")), StartsWith("serve\n./-a'b $(echo c); \"d\" e\n--tensor"));
}

TEST(Launch, RanksThatShareNoExpertsAreServersOfTheirOwn) {
  EXPECT_THAT(server_lines({"model=qwen3-30b-a3b", "parallel={dp: 8, ep: 4}", "workload.replicas=3"}),
              ElementsAre(StartsWith("# Start 6 servers on 4 devices each."),
                          AllOf(HasSubstr("--data-parallel-size 4 --enable-expert-parallel"), HasSubstr("--port 8000")),
                          "# Put a least_loaded router in front of them."));
}

TEST(Launch, VllmHasAHeadAndHeadlessNodes) {
  const Words lines = server_lines({"parallel={tp: 8, pp: 2}"});
  EXPECT_THAT(lines.at(1), HasSubstr(R"(--nnodes 2 --master-addr "$MASTER_ADDR" --node-rank 0)"));
  EXPECT_THAT(lines.at(3), HasSubstr(R"(--node-rank "$NODE_RANK" --headless)"));
  EXPECT_THAT(server_lines({"parallel.tp=8", "cluster.device=gb200"}).front(), HasSubstr("over 2 nodes"));
}

TEST(Launch, SglangSharesItsLimitsAmongDpRanks) {
  EXPECT_THAT(server_lines({"software={extends: sglang, dispatcher: deepep}", "model=deepseek-v3",
                            "parallel={dp: 16, ep: 16}", "schedule.overlap=split_batch"}),
              ElementsAre("# Start 1 server on 16 devices, over 2 nodes.",
                          HasSubstr("--tp-size 16 --dp-size 16 --enable-dp-attention --enable-dp-lm-head "
                                    "--moe-dense-tp-size 1 --ep-size 16 --moe-a2a-backend deepep --deepep-mode auto "
                                    "--enable-two-batch-overlap --max-running-requests 1024 "
                                    "--chunked-prefill-size 65536")));
}

TEST(Launch, EachPoolHasItsCommandAndARouterJoinsThem) {
  const std::string pools = "workload.pools={prefill: {replicas: 2}, decode: {parallel: {tp: 4}, max_batch: 32}}";
  EXPECT_THAT(server_lines({pools}),
              AllOf(Contains(AllOf(HasSubstr("--tensor-parallel-size 1"), HasSubstr("kv_producer"))),
                    Contains(AllOf(HasSubstr("--tensor-parallel-size 4 --max-num-seqs 32"), HasSubstr("kv_consumer"))),
                    Contains(HasSubstr(R"(--prefiller-hosts "$PREFILL_1" "$PREFILL_2" --prefiller-ports 8100 8100)"))));
  EXPECT_THAT(server_lines({pools, "software=sglang"}),
              AllOf(Contains(HasSubstr("--disaggregation-mode prefill")),
                    Contains(HasSubstr(R"(--policy round_robin --pd-disaggregation --prefill "http://$PREFILL_1:8100")"
                                       R"( --prefill "http://$PREFILL_2:8100" --decode "http://$DECODE_1:8200")"))));
  const Words lines = server_lines({pools, "software=trtllm"});
  EXPECT_THAT(words_after("trtllm-serve", "DECODE_1=d\n" + join(lines, "\n") + "\ncat trtllm-router.yaml"),
              AllOf(HasSubstr("--tp_size\n4\n--max_batch_size\n32\n"),
                    HasSubstr("generation_servers: {num_instances: 1, urls: ['d:8200']")));
}

TEST(Launch, TrtllmChunksOnlyWhereAPromptNeedsIt) {
  EXPECT_THAT(server_lines({"software=trtllm"}), Not(Contains(HasSubstr("enable_chunked_prefill"))));
  EXPECT_THAT(server_lines({"software=trtllm", "workload.requests.input_tokens=5000"}),
              Contains(HasSubstr("enable_chunked_prefill: true")));
}

TEST(Launch, SaysWhatNoFlagGives) {
  EXPECT_EQ(server_lines({"parallel={tp: 4, mlp_tp: 2}", "schedule.overlap=chunks"}).back(),
            "# Simulated, but not in these commands: mlp_tp; chunks.");
  EXPECT_THAT(server_lines({"parallel.cp=2"}), ElementsAre(StartsWith("# No command of vllm is known")));
  EXPECT_THAT(trainer_lines({"parallel={pp: 4, pipeline: zero_bubble}"}).back(), HasSubstr("zero_bubble pipeline"));
}

TEST(Launch, AStepBecomesAServerOfThatBatch) {
  EXPECT_THAT(server_lines({"workload={phase: decode, batch: 48}", "parallel.dp=2"}),
              Contains(HasSubstr("--data-parallel-size 2 --max-num-seqs 24 ")));
}

TEST(Launch, MegatronGetsTheLayoutAndTheBatch) {
  EXPECT_THAT(trainer_lines({"parallel={tp: 2, pp: 4, vpp: 2, dp: 2, sequence_parallel: true, sharding: zero1}",
                             "workload.recompute=[norms, experts]"}),
              ElementsAre(StartsWith("# On each of 2 nodes."),
                          R"(CUDA_DEVICE_MAX_CONNECTIONS=1 torchrun --nproc_per_node 8 --node_rank "$NODE_RANK" )"
                          R"(--master_addr "$MASTER_ADDR" --nnodes 2 pretrain_gpt.py "${MODEL_ARGS[@]}" )"
                          "--tensor-model-parallel-size 2 --sequence-parallel --pipeline-model-parallel-size 4 "
                          "--num-virtual-stages-per-pipeline-rank 2 --use-distributed-optimizer --overlap-grad-reduce "
                          "--overlap-param-gather --seq-length 4096 --micro-batch-size 1 --global-batch-size 64 "
                          "--recompute-granularity selective --recompute-modules layernorm --bf16"));
  EXPECT_THAT(trainer_lines({"parallel.pp=4", "model.layers=30"}),
              Contains(HasSubstr("--pipeline-model-parallel-layout 'Et*7|t*8|t*8|t*7L'")));
  EXPECT_THAT(trainer_lines({"model=mixtral-8x7b", "parallel={ep: 8}", "software.dispatcher=deepep"}),
              Contains(AllOf(HasSubstr("--expert-model-parallel-size 8 --expert-tensor-parallel-size 1"),
                             HasSubstr("flex --moe-flex-dispatcher-backend deepep"))));
}

TEST(Launch, IsEmptyWhereNothingStartsIt) {
  EXPECT_THAT(server_lines({"software=pytorch"}), IsEmpty());
  EXPECT_THAT(server_lines({"software=megatron"}), IsEmpty());
  EXPECT_THAT(trainer_lines({"software=vllm"}), IsEmpty());
  EXPECT_THAT(server_lines({"workload={phase: decode, scope: layer}"}), IsEmpty());
  EXPECT_THAT(launch_lines(Document({STREAMSIM_ROOT "/scenarios/branches.yaml"}).scenario()), IsEmpty());
}

TEST(Launch, SaysWhereTheRouterTakesTurnsAndNamesDevicesThatDiffer) {
  const std::string pools = "workload.pools={prefill: {replicas: 2}, decode: {device: h200-sxm}}";
  for (const char* software : {"software=vllm", "software=sglang"}) {
    EXPECT_THAT(server_lines({pools, software}),
                AllOf(Contains(HasSubstr("a least_loaded router")), Contains(HasSubstr("on 1 h200-sxm device"))));
    EXPECT_THAT(server_lines({pools, software, "workload.router=round_robin"}), Not(Contains(HasSubstr("Simulated"))));
  }
}

}  // namespace
}  // namespace streamsim
