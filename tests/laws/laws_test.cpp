// What must hold for any model, layout, phase, precision and rewrite. STREAMSIM_LAW_DRAWS=20000 tries more of them.
#include <gmock/gmock.h>

#include <cstdlib>

#include "laws/closed_form.h"
#include "support/observed.h"

namespace streamsim::testing::laws {
namespace {

unsigned draw_count() {
  const char* asked = std::getenv("STREAMSIM_LAW_DRAWS");
  return asked ? std::stoul(asked) : 180;
}

// Tries the law on each draw that suits and is not refused, up to the first few that break it.
void for_draws(unsigned count, const auto& suits, const auto& law) {
  constexpr int most_failures = 8;
  const ::testing::TestResult& so_far = *::testing::UnitTest::GetInstance()->current_test_info()->result();
  unsigned tried = 0;
  unsigned refused = 0;
  for (unsigned seed = 0; tried < count && so_far.total_part_count() < most_failures; ++seed) {
    Draw draw = random_draw(seed);
    if (!suits(draw)) continue;
    const std::string text = scenario_text(draw);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + text);
    const Observed seen = observe(text);
    ++tried;
    if (seen.refusal.empty()) {
      law(draw, seen);
      continue;
    }
    ++refused;
    EXPECT_THAT(seen.refusal, ::testing::HasSubstr("these rewrites do not apply"));
  }
  EXPECT_LE(refused, count / 20);
}

bool any_draw(const Draw& /*draw*/) { return true; }

// Shards and chunks are whole numbers of elements and bytes.
void expect_within(double found, const Range& range, const std::string& what, double rounding = 1e-3) {
  EXPECT_TRUE(found >= range.least * (1 - rounding) && found <= range.most * (1 + rounding))
      << what << " is " << found << ", and should be from " << range.least << " to " << range.most;
}

// Whatever only one side names is 0 on the other.
void expect_each_within(ByOperator found, Ranges ranges, const std::string& unit) {
  for (const auto& [name, sum] : found) ranges.try_emplace(name);
  for (const auto& [name, range] : ranges) expect_within(found[name], range, unit + " of " + name);
}

void expect_the_models_work(const Draw& draw, const Observed& seen) {
  const Arithmetic sums = arithmetic_of(draw);
  expect_each_within(seen.flops, sums.flops, "FLOPs");
  expect_within(seen.routed, sums.routed, "tokens routed");
  EXPECT_DOUBLE_EQ(seen.weights, sums.dense_weights + sums.expert_weights);
  expect_within(seen.optimizer_numbers, {optimizer_numbers_of(draw)}, "the optimiser's state");
  expect_within(seen.cache_bytes, {sums.cache_bytes}, "the cache");
  if (!draw.trains()) expect_within(seen.weight_bytes, {sums.weight_bytes}, "the weights' bytes");
}

void expect_the_models_figures(const Draw& draw, const Observed& seen) {
  const double devices = draw.layout.stage_ranks() * draw.layout.pp;
  EXPECT_EQ(seen.parameters, parameters_of(draw));
  const Arithmetic alone = on_one_device(draw);
  expect_within(seen.model_flops, alone.model_flops * (draw.trains() ? 1 : 0), "the model's FLOPs", 1e-9);
  expect_within(seen.mfu * seen.makespan_s * devices, alone.seconds_at_the_peak, "the time at the peak", 1e-9);
  EXPECT_LT(seen.mfu, 1);
  EXPECT_THAT(seen.warnings, ::testing::Not(::testing::Contains(::testing::HasSubstr("MFU"))));
}

TEST(Laws, AStepDoesTheWorkOfItsClosedForm) {
  std::set<std::string> made;
  for_draws(draw_count(), any_draw, [&](const Draw& draw, const Observed& seen) {
    made.merge(choices_made(draw));
    expect_the_models_work(draw, seen);
    expect_each_within(seen.bytes, traffic_of(draw), "bytes");
    expect_the_models_figures(draw, seen);
  });
  std::set<std::string> wanted = choices_in_the_schema();
  wanted.insert({"an indexer", "no indexer", "except", "draft", "context", "micro_batch", "phase: prefill",
                 "phase: decode", "phase: train", "routing: balanced", "routing: uniform", "routing: power_law_1.2"});
  wanted.insert({"ratio: 0", "ratio: 4", "ratio: 16", "qk_norm_kind: per_head", "qk_norm_kind: across_heads",
                 "post_norms_only", "bias_free_norms", "experts.shared_ffn", "experts.latent", "experts.own_norms",
                 "residual_streams", "layer_embedding", "vision_parameters"});
  for (const std::string key :
       {"heads", "kv_heads", "head_dim", "v_head_dim", "ffn", "window", "experts", "compressed", "latent",
        "keys_as_values", "shares_cache", "parallel_mlp: shared_norm", "parallel_mlp: own_norm"})
    wanted.insert("per_layer " + key);
  for (const std::string format : {"bf16", "fp16", "fp32", "fp8"}) wanted.insert("training in " + format);
  for (const std::string format :
       {"bf16", "fp32", "fp8", "int8", "int4", "{kv_cache: fp8}", "{weights: fp4, activations: fp4, kv_cache: fp8}",
        "{weights: fp4, activations: fp4, experts_only: true}"})
    wanted.insert("inference in " + format);
  for (const std::string& choice : wanted) EXPECT_TRUE(made.contains(choice)) << "no draw has " << choice;
}

Observed with_twice_the_batch(Draw draw) {
  draw.batch *= 2;
  return observe(scenario_text(draw));
}

// A pipeline that is still filling can hide more of its communication than a full one, hence the 5%. HEFT is left
// out, as it orders a longer step differently.
TEST(Laws, TimeGrowsAtMostInProportionToTheMicroBatches) {
  const auto has_equal_micro_batches = [](const Draw& draw) {
    return draw.policy != "heft" && draw.micro_batch > 0 && draw.batch % (draw.micro_batch * draw.layout.dp) == 0;
  };
  for_draws(draw_count() / 4, has_equal_micro_batches, [](const Draw& draw, const Observed& seen) {
    expect_within(with_twice_the_batch(draw).makespan_s / seen.makespan_s, {1, 2.1}, "the growth of the step");
  });
}

// HEFT may run any number of micro-batches ahead.
TEST(Laws, MemoryStopsGrowingOnceThePipelineIsFull) {
  const auto fill_the_pipeline = [](Draw& draw) {
    draw.batch = draw.layout.dp * draw.micro_batch * 4 * draw.layout.pp;
    return draw.trains() && draw.layout.pipeline != "gpipe" && draw.policy != "heft";
  };
  for_draws(draw_count() / 8, fill_the_pipeline, [](const Draw& draw, const Observed& seen) {
    const double token_ids = 2.0 * 4 * draw.batch / draw.layout.dp * draw.tokens;  // with their positions
    EXPECT_NEAR(with_twice_the_batch(draw).peak_bytes, seen.peak_bytes, token_ids + 0.02 * seen.activation_bytes);
  });
}

// In the layout of its report, whose step took about 20 s. Experts that span replicas get one micro-batch's tokens.
TEST(Laws, DeepSeekV3TrainsInTensOfSeconds) {
  const Observed seen = observe(
      "{cluster: {device: h100-sxm, devices: 2048}, model: deepseek-v3, precision: fp8, schedule: {overlap: none},"
      " software: {dispatcher: deepep}, workload: {phase: train, batch: 15360, tokens: 4096, routing: balanced},"
      " parallel: {pp: 16, ep: 64, pipeline: dualpipe, sharding: zero1}}");
  expect_within(seen.makespan_s, {15, 40}, "the step's time");
  const double rows = 58.0 * 15'360 * 4096 * 8;  // layers with experts, sequences, tokens, top_k
  EXPECT_DOUBLE_EQ(seen.flops.at("experts_down"), rows * 2 * 2048 * 7168);
}

}  // namespace
}  // namespace streamsim::testing::laws
