#include "study/launch/launchers.h"

namespace streamsim::launch {
namespace {

// Experts are either spread or sliced, and over all the ranks of a stage.
void add_vllm_experts(const Deployment& deployment, const Servers& servers, Command& command, Script& script) {
  const ParallelSpec& parallel = servers.parallel;
  script.lacks(parallel.ep > 1 && parallel.moe_tp > 1, "ep together with moe_tp");
  script.lacks(parallel.ep * parallel.moe_tp < parallel.tp, "experts on fewer ranks than tp");
  if (parallel.ep == 1) return;
  command.add("--enable-expert-parallel");
  if (parallel.redundant_experts > 0)
    command.set("--enable-eplb --eplb-config",
                fmt::format(R"({{"num_redundant_experts":{}}})", parallel.redundant_experts));
  if (!servers.spreads_experts()) return;
  const std::optional<Dispatcher> dispatcher = deployment.step.software.dispatcher;
  script.lacks(dispatcher == Dispatcher::hybrid_ep, "hybrid_ep");
  if (dispatcher != Dispatcher::deepep) return;
  command.set("--all2all-backend", servers.pool == Servers::prefill ? "deepep_high_throughput" : "deepep_low_latency");
  command.add_if(script.takes(Rewrite::split_batch), "--enable-dbo");
}

void add_vllm_cache(const Deployment& deployment, const Servers& servers, Command& command, Script& script) {
  if (const std::optional<double> fraction = deployment.serving.memory_fraction)
    command.set("--gpu-memory-utilization", *fraction);
  command.add_if(deployment.step.precision.kv_cache == DType::fp8, "--kv-cache-dtype fp8");
  command.add_if(!deployment.serving.prefix_cache, "--no-enable-prefix-caching");
  if (servers.pool != Servers::both) {
    script.lacks(servers.host_cache > Bytes{}, "host_cache");  // its flag would replace the connector
    command.set("--kv-transfer-config", fmt::format(R"({{"kv_connector":"NixlConnector","kv_role":"{}"}})",
                                                    servers.pool == Servers::prefill ? "kv_producer" : "kv_consumer"));
  } else if (servers.host_cache > Bytes{}) {
    const double of_an_engine = servers.host_cache.real() * servers.parallel.tp * servers.parallel.pp;
    command.set("--kv-offloading-size", fmt::format("{:.6g}", of_an_engine / 0x1p30));
  }
}

Command vllm_command(const Deployment& deployment, const Servers& servers, Script& script) {
  const ParallelSpec& parallel = servers.parallel;
  const ModelStep& step = deployment.step;
  Command command{"vllm serve " + deployment.checkpoint};
  if (servers.pool != Servers::both)
    command.line.insert(0, fmt::format(R"(VLLM_NIXL_SIDE_CHANNEL_HOST="$HOST" VLLM_NIXL_SIDE_CHANNEL_PORT={} )",
                                       5500 + 100 * servers.pool));
  command.set("--tensor-parallel-size", parallel.tp);
  command.set_above_one("--pipeline-parallel-size", parallel.pp);
  command.set_above_one("--data-parallel-size", parallel.dp);
  script.lacks(step.model.has(FeedForward::dense) && parallel.mlp_tp != parallel.tp, "mlp_tp");
  script.lacks(parallel.lm_head_tp != parallel.tp, "lm_head_tp");
  if (deployment.has_experts()) add_vllm_experts(deployment, servers, command, script);
  command.set("--max-num-seqs", servers.max_batch);
  command.set("--max-num-batched-tokens", servers.max_batch_tokens);
  command.add("--max-model-len auto");  // else it does not start unless its cache holds the model's longest sequence
  command.add_if(deployment.quantizes, "--quantization fp8");
  add_vllm_cache(deployment, servers, command, script);
  if (const int depth = step.workload.draft.depth; depth > 0)
    command.set("--speculative-config", fmt::format(R"({{"method":"mtp","num_speculative_tokens":{}}})", depth));
  command.add_if(step.software.cuda_graphs == CudaGraphs::none, "--enforce-eager");
  command.add_if(step.software.all_reduce == Backend::nccl, "--disable-custom-all-reduce");
  if (servers.has_router()) command.set("--port", servers.port());
  return command;
}

void add_vllm_proxy(const Deployment& deployment, Script& script) {
  Command proxy{"python tests/v1/kv_connector/nixl_integration/toy_proxy_server.py --port 8000"};
  for (const Servers& servers : deployment.pools)
    proxy.add(fmt::format("--{0}-hosts {1} --{0}-ports {2}", servers.pool == Servers::prefill ? "prefiller" : "decoder",
                          join(servers.hosts("\"", "\""), " "),
                          join(Words(servers.count, std::to_string(servers.port())), " ")));
  script.comment("Then a router. This one is the example in the source of vLLM, and takes the servers in turn.");
  script.add(proxy);
  note_round_robin(deployment, script);
}

}  // namespace

void launch_vllm(const Deployment& deployment, Script& script) {
  for (const Servers& servers : deployment.pools) {
    Command command = vllm_command(deployment, servers, script);
    script.comment(servers.heading());
    if (servers.nodes.count > 1) {
      command.add(fmt::format(R"(--nnodes {} --master-addr "$MASTER_ADDR" --node-rank)", servers.nodes.count));
      script.add({command.line + " 0"});
      script.comment("On each other node:");
      command.add(R"("$NODE_RANK" --headless)");
    }
    script.add(command);
  }
  if (deployment.pools.size() > 1)
    add_vllm_proxy(deployment, script);
  else if (deployment.pools.front().has_router())
    script.comment(fmt::format("Put a {} router in front of them.", spelled(deployment.serving.router, router_names)));
}

}  // namespace streamsim::launch
