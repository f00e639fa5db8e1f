#include <algorithm>
#include <cmath>

#include "study/launch/launchers.h"

namespace streamsim::launch {
namespace {

void add_sglang_experts(const Deployment& deployment, const Servers& servers, Command& command, Script& script) {
  const ParallelSpec& parallel = servers.parallel;
  script.lacks(parallel.ep * parallel.moe_tp < parallel.tp, "experts on fewer ranks than tp");
  command.set_above_one("--ep-size", parallel.ep);
  if (parallel.redundant_experts > 0)
    command.set("--enable-eplb --ep-num-redundant-experts", parallel.redundant_experts);
  if (!servers.spreads_experts()) return;
  const std::optional<Dispatcher> dispatcher = deployment.step.software.dispatcher;
  const bool has_deepep = dispatcher == Dispatcher::deepep && parallel.moe_tp == 1;
  script.lacks(dispatcher > Dispatcher::nccl && !has_deepep,
               spelled(dispatcher.value_or(Dispatcher::nccl), dispatcher_names));
  if (!has_deepep) return;
  command.set("--moe-a2a-backend deepep --deepep-mode", std::array{"auto", "normal", "low_latency"}.at(servers.pool));
  command.add_if(script.takes(Rewrite::split_batch), "--enable-two-batch-overlap");
}

// With dp attention, SGLang's tp is all the ranks of a stage, and it shares its batch limits out among the dp ranks.
void add_sglang_layout(const Deployment& deployment, const Servers& servers, Command& command, Script& script) {
  constexpr std::int64_t usual_prefill_tokens = 16384;
  const ParallelSpec& parallel = servers.parallel;
  const int sharing = servers.spreads_experts() ? parallel.dp : 1;
  const int width = parallel.tp * sharing;
  command.set("--tp-size", width);
  command.set_above_one("--pp-size", parallel.pp);
  command.set_above_one("--dp-size", parallel.dp);
  command.add_if(sharing > 1, "--enable-dp-attention");
  const bool splits_head = sharing > 1 && parallel.lm_head_tp == parallel.tp;
  command.add_if(splits_head, "--enable-dp-lm-head");
  script.lacks(!splits_head && parallel.lm_head_tp != width, "lm_head_tp");
  if (deployment.step.model.has(FeedForward::dense) && parallel.mlp_tp != width) {
    const bool is_whole = deployment.has_experts() && parallel.mlp_tp == 1;
    command.add_if(is_whole, "--moe-dense-tp-size 1");
    script.lacks(!is_whole, "mlp_tp");
  }
  if (deployment.has_experts()) add_sglang_experts(deployment, servers, command, script);
  command.set("--max-running-requests", servers.max_batch * sharing);
  command.set("--chunked-prefill-size", servers.max_batch_tokens * sharing);
  if (servers.max_batch_tokens > usual_prefill_tokens) command.set("--max-prefill-tokens", servers.max_batch_tokens);
}

Command sglang_command(const Deployment& deployment, const Servers& servers, Script& script) {
  const ModelStep& step = deployment.step;
  Command command{"python -m sglang.launch_server --model-path " + deployment.checkpoint};
  add_sglang_layout(deployment, servers, command, script);
  command.add_if(deployment.quantizes, "--quantization fp8");
  if (const std::optional<double> fraction = deployment.serving.memory_fraction)
    command.set("--mem-fraction-static", *fraction);
  command.add_if(step.precision.kv_cache == DType::fp8, "--kv-cache-dtype fp8_e4m3");
  command.add_if(!deployment.serving.prefix_cache, "--disable-radix-cache");
  if (servers.host_cache > Bytes{} && deployment.serving.prefix_cache && servers.pool != Servers::decode)
    command.set("--enable-hierarchical-cache --hicache-size", std::llround(std::ceil(servers.host_cache.real() / 1e9)));
  if (const int depth = step.workload.draft.depth; depth > 0)
    command.add(
        fmt::format("--speculative-algorithm EAGLE --speculative-num-steps {} --speculative-eagle-topk 1 "
                    "--speculative-num-draft-tokens {}",
                    depth, depth + 1));
  command.add_if(step.software.cuda_graphs == CudaGraphs::none, "--disable-cuda-graph");
  command.add_if(step.software.all_reduce == Backend::nccl, "--disable-custom-all-reduce");
  if (servers.pool != Servers::both) command.set("--disaggregation-mode", servers.name());
  if (servers.has_router()) command.set(R"(--host "$HOST" --port)", servers.port());
  if (servers.nodes.count > 1)
    command.set(R"(--dist-init-addr "$MASTER_ADDR:5000" --node-rank "$NODE_RANK" --nnodes)", servers.nodes.count);
  return command;
}

// The nearest to `least_loaded` picks the less loaded of two servers, and so needs two in each pool.
std::string_view sglang_policy(const Deployment& deployment) {
  const Router router = deployment.serving.router;
  if (router == Router::prefix_aware) return "cache_aware";
  const bool has_lone_server = std::ranges::count(deployment.pools, 1, &Servers::count) > 0;
  return router == Router::round_robin || has_lone_server ? "round_robin" : "power_of_two";
}

}  // namespace

void launch_sglang(const Deployment& deployment, Script& script) {
  Command router{"python -m sglang_router.launch_router --port 30000"};
  router.set("--policy", sglang_policy(deployment));
  if (sglang_policy(deployment) == "round_robin") note_round_robin(deployment, script);
  router.add(deployment.pools.size() > 1 ? "--pd-disaggregation" : "--worker-urls");
  for (const Servers& servers : deployment.pools) {
    script.comment(servers.heading());
    script.add(sglang_command(deployment, servers, script));
    const std::string flag = servers.pool == Servers::both ? "" : fmt::format("--{} ", servers.name());
    router.add(join(servers.hosts(flag + "\"http://", fmt::format(":{}\"", servers.port())), " "));
  }
  if (!deployment.pools.front().has_router()) return;
  script.comment("Then the router.");
  script.add(router);
}

}  // namespace streamsim::launch
