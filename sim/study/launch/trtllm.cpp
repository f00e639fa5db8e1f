#include <algorithm>

#include "study/launch/launchers.h"

namespace streamsim::launch {
namespace {

std::int64_t longest_prompt(const RequestsSpec& requests) {
  if (!requests.trace || requests.trace->empty()) return requests.input_tokens.most;
  return std::ranges::max(*requests.trace, {}, &ServedRequest::input_tokens).input_tokens;
}

// The options that go in a file, as YAML on one line.
std::string trtllm_options(const Deployment& deployment, const Servers& servers) {
  const ModelStep& step = deployment.step;
  Words cache{fmt::format("enable_block_reuse: {}", deployment.serving.prefix_cache)};
  if (const std::optional<double> fraction = deployment.serving.memory_fraction)
    cache.push_back(fmt::format("free_gpu_memory_fraction: {}", *fraction));
  if (step.precision.kv_cache == DType::fp8) cache.emplace_back("dtype: fp8");
  if (servers.host_cache > Bytes{}) cache.push_back(fmt::format("host_cache_size: {}", servers.host_cache.count));

  Words options{fmt::format("kv_cache_config: {{{}}}", join(cache))};
  options.push_back(step.software.cuda_graphs == CudaGraphs::none
                        ? "cuda_graph_config: null"
                        : fmt::format("cuda_graph_config: {{enable_padding: {}, max_batch_size: {}}}",
                                      step.software.pads_batches, servers.max_batch));
  if (servers.spreads_experts()) options.emplace_back("enable_attention_dp: true");
  // Without chunks it refuses a prompt that no step holds.
  if (step.software.chunked_prefill || longest_prompt(deployment.serving.requests) > servers.max_batch_tokens)
    options.emplace_back("enable_chunked_prefill: true");
  if (const int spare = servers.parallel.redundant_experts; spare > 0)
    options.push_back(fmt::format("moe_config: {{load_balancer: {{num_slots: {}, layer_updates_per_iter: 1}}}}",
                                  deployment.experts() + spare));
  if (const int depth = step.workload.draft.depth; depth > 0)
    options.push_back(fmt::format("speculative_config: {{decoding_type: MTP, max_draft_len: {}}}", depth));
  if (servers.pool != Servers::both) options.emplace_back("cache_transceiver_config: {backend: NIXL}");
  if (servers.pool == Servers::prefill) options.emplace_back("disable_overlap_scheduler: true");
  return "{" + join(options) + "}";
}

void add_trtllm_servers(const Deployment& deployment, const Servers& servers, Script& script) {
  const ParallelSpec& parallel = servers.parallel;
  const std::optional<Dispatcher> dispatcher = deployment.step.software.dispatcher;
  script.lacks(servers.spreads_experts() && dispatcher > Dispatcher::nccl,
               spelled(dispatcher.value_or(Dispatcher::nccl), dispatcher_names));
  script.lacks(parallel.ep * parallel.moe_tp < parallel.tp, "experts on fewer ranks than tp");
  script.lacks(deployment.step.model.has(FeedForward::dense) && parallel.mlp_tp != parallel.tp, "mlp_tp");
  script.lacks(parallel.lm_head_tp != parallel.tp, "lm_head_tp");

  const std::string file = fmt::format("trtllm-{}.yaml", servers.name());
  Command command{"trtllm-serve " + deployment.checkpoint};
  if (servers.nodes.count > 1)
    command.line.insert(0, fmt::format("srun --nodes {} --ntasks-per-node {} --mpi=pmix trtllm-llmapi-launch ",
                                       servers.nodes.count, servers.nodes.devices_each));
  command.set("--tp_size", parallel.stage_ranks());
  command.set_above_one("--pp_size", parallel.pp);
  if (deployment.has_experts()) command.set("--ep_size", parallel.ep);
  command.set("--max_batch_size", servers.max_batch);
  command.set("--max_num_tokens", servers.max_batch_tokens);
  command.set("--extra_llm_api_options", file);
  if (servers.has_router()) command.set(R"(--host "$HOST" --port)", servers.port());
  script.comment(servers.heading());
  script.add({fmt::format("echo {} > {}", shell_word(trtllm_options(deployment, servers)), file)});
  script.add(command);
}

}  // namespace

void launch_trtllm(const Deployment& deployment, Script& script) {
  const Router router = deployment.serving.router;
  Words options{"hostname: localhost", "port: 8000", "backend: pytorch"};
  for (const Servers& servers : deployment.pools) {
    add_trtllm_servers(deployment, servers, script);
    options.push_back(fmt::format("{}_servers: {{num_instances: {}, urls: [{}], router: {{type: {}}}}}",
                                  servers.pool == Servers::prefill ? "context" : "generation", servers.count,
                                  join(servers.hosts("'", fmt::format(":{}'", servers.port()))),
                                  router == Router::round_robin ? "round_robin" : "load_balancing"));
  }
  if (deployment.pools.size() > 1) {
    script.lacks(router == Router::prefix_aware, "a prefix_aware router");
    script.comment("Then the router.");
    script.add({fmt::format(R"(echo "{{{}}}" > trtllm-router.yaml)", join(options))});
    script.add({"trtllm-serve disaggregated -c trtllm-router.yaml"});
  } else if (deployment.pools.front().has_router()) {
    script.comment(fmt::format("Put a {} router in front of them.", spelled(router, router_names)));
  }
}

}  // namespace streamsim::launch
