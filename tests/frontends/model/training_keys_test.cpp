#include "frontends/model/spec/read_model_step.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

const std::string training = changed("prefill", "train");

TEST(TrainingScenario, ReadsItsWorkloadAndLayout) {
  const ModelStep step = step_of(
      training,
      {"workload={phase: train, batch: 8, tokens: 64, micro_batch: 2, recompute: selective, token_budget: 15e12}",
       "parallel={pp: 2, dp: 4, vpp: 2, pipeline: zero-bubble, sharding: zero2, shard_group: 2, stage_layers: [0, 22, "
       "21, 21]}"});
  EXPECT_EQ(step.workload.phase, Phase::train);
  EXPECT_EQ(step.workload.recompute, Recompute::selective);
  EXPECT_EQ(step.workload.token_budget, 15e12);
  EXPECT_EQ(step.parallel.vpp, 2);
  EXPECT_EQ(step.parallel.pipeline, Pipeline::zero_bubble);
  EXPECT_EQ(step.parallel.sharding, Sharding::zero2);
  EXPECT_EQ(step.parallel.shard_group, 2);
  EXPECT_THAT(step.parallel.stage_layers, ::testing::ElementsAre(0, 22, 21, 21));
  EXPECT_EQ(step_of(training, {"workload.micro_batch=2"}).workload.micro_batch, 2);
}

TEST(TrainingScenario, RefusesWhatBelongsToInference) {
  for (const std::string setting :
       {"workload.context=8", "workload.scope=layer", "workload.draft={depth: 1, acceptance: 1}"})
    EXPECT_THAT(refusal(training, {setting}), says("cannot go with 'phase: train'")) << setting;
  EXPECT_THAT(refusal(training, {"workload={phase: train}"}), says("'tokens' is missing"));
  EXPECT_THAT(refusal(training, {"workload.token_budget=0"}), says("15e12"));
  EXPECT_THAT(refusal(training, {"parallel={dp: 4, shard_group: 2}"}), says("needs a 'sharding'"));
}

TEST(TrainingScenario, InferenceTakesItsKeysOnlyAtTheirDefaults) {
  for (const std::string setting : {"workload.recompute=full", "workload.token_budget=1e9", "parallel.vpp=2",
                                    "parallel.pipeline=gpipe", "parallel.sharding=fsdp", "parallel.shard_group=2"})
    EXPECT_THAT(refusal(clean, {setting}), says("needs 'phase: train'")) << setting;
  EXPECT_EQ(refusal(clean, {"workload.recompute=none", "parallel={vpp: 1, pipeline: 1f1b, sharding: none}"}),
            "accepted");
}

TEST(TrainingScenario, TakesNoFormatFromTheCheckpoint) {
  const Precision usual = step_of(training, {"model=gpt-oss-20b"}).precision;
  EXPECT_EQ(usual.weights, DType::bf16);
  EXPECT_FALSE(usual.experts_only);
  EXPECT_EQ(step_of(training, {"precision=fp8"}).precision.activations, DType::fp8);
  for (const std::string setting : {"precision=int4", "precision=fp4", "precision.weights=fp8"})
    EXPECT_THAT(refusal(training, {setting}), says("bf16, fp16, fp32 or fp8")) << setting;
}

TEST(TrainingScenario, ReadsItsRewrites) {
  const ScheduleSpec schedule =
      load(training,
           {"schedule={overlap: [prefetch, weight_gradients], rewrites: {gradient_buckets: 25 MiB, prefetch: true}}"})
          .schedule;
  EXPECT_EQ(schedule.overlap, (std::vector{Rewrite::weight_gradients, Rewrite::prefetch}));
  EXPECT_EQ(schedule.rewrites, (Rewrites{.gradient_buckets = {25 << 20}, .prefetch = true}));
}

TEST(SoftwareProfile, DefaultsByPhase) {
  EXPECT_EQ(step_of(training).software.name, "megatron");
  EXPECT_EQ(step_of(clean).software.name, "trtllm");
  EXPECT_TRUE(step_of(clean).software.overlap.empty());
}

TEST(SoftwareProfile, ASettingChangesThePresetOrTheDefault) {
  const Software usual = step_of(training, {"software.attention=unfused"}).software;
  EXPECT_FALSE(usual.fused_attention);
  EXPECT_EQ(usual.overlap, load_software("megatron").overlap);
  const Software named = step_of(training, {"software=pytorch", "software.host_time=3 us"}).software;
  EXPECT_EQ(named.name, "pytorch");
  EXPECT_EQ(named.host_time, microseconds(3));
}

TEST(SoftwareProfile, AFileStandsAlone) {
  const Folder folder;
  const Software software =
      step_of(training, {"software=" + folder.write("mine.yaml", "{gradients: bf16, all_reduce: custom}")}).software;
  EXPECT_EQ(software.name, "mine");
  EXPECT_EQ(software.gradients, DType::bf16);
  EXPECT_EQ(software.all_reduce, Backend::custom);
  EXPECT_TRUE(software.overlap.empty());
}

TEST(SoftwareProfile, BadOnesAreRefused) {
  EXPECT_THAT(refusal(training, {"software=megatorn"}), says("did you mean 'megatron'"));
  EXPECT_THAT(refusal(training, {"software.collective_speed=0"}), says("above 0"));
  EXPECT_THAT(refusal(training, {"software.pointwise_passes=11"}), says("0.1 to 10"));
}

}  // namespace
}  // namespace streamsim::loading
