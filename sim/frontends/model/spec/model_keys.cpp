#include "config/key_forms.h"

namespace streamsim::keys {

// clang-format off
constexpr auto model_keys = std::to_array<Key>({
  {"extends", preset, "A model to start from"},
  {"name", text, "For reports"},
  {"hub_ids", list(text), "Other names by which a preset is found"},
  {"layers", count, "Depth"},
  {"hidden", count, "Width"},
  {"heads", count, "Query heads"},
  {"kv_heads", count, "Key and value heads"},
  {"head_dim", count, "Width of a head"},
  {"ffn", count, "Inner width of a dense MLP"},
  {"vocab", count, "Tokens in the vocabulary"},
  {"max_positions", count, "Tokens in the longest sequence"},
  {"mixers", list(choice(mixer_names)), "The first half of each layer, repeated over the layers"},
  {"feed_forwards", list(choice(feed_forward_names)), "The second half of each layer, repeated over the layers"},
  {"dense_layers", count, "Leading layers that are dense"},
  {"window", count, "Tokens that a sliding layer sees"},
  {"chunk", count, "Tokens within which a chunked layer attends"},
  {"latent", map(latent), "Latent attention"},
  {"linear", map(linear), "Gated delta-rule attention"},
  {"mamba", map(mamba), "Mamba-2"},
  {"experts", map(experts), "Routed experts"},
  {"precision", either(choice(format_names), precision), "The checkpoint's formats"},
  {"gated_mlp", flag, "MLPs and experts have a gate"},
  {"tied_embeddings", flag, "The head shares the embedding's weights"},
  {"qk_norm", flag, "Queries and keys are normalised in each head"},
  {"qkv_bias", flag, "The query, key and value projections have a bias"},
  {"out_bias", flag, "Attention's output projection has a bias"},
  {"mlp_bias", flag, "The MLP has biases"},
  {"layer_norm", flag, "Layer norms in place of RMS norms"},
  {"post_norms", flag, "A second norm after each half of a layer"},
  {"learned_positions", flag, "A table of positions in place of rope"},
  {"attention_sinks", flag, "One learned sink for each head"},
  {"output_gate", flag, "A gate on attention's output"}});
constexpr Section model{"model", model_keys};

constexpr auto latent_keys = std::to_array<Key>({
  {"q_rank", count, "Width of the compressed queries"},
  {"kv_rank", count, "Width of the cached latent"},
  {"nope_dim", count, "Width of a head's key without rope"},
  {"rope_dim", count, "Width of a head's key with rope"},
  {"v_dim", count, "Width of a head's value"},
  {"index_heads", count, "Heads of the indexer"},
  {"index_dim", count, "Width of the indexer's heads"},
  {"index_top_k", count, "Tokens that the indexer picks"}});
constexpr Section latent{"latent", latent_keys};

constexpr auto linear_keys = std::to_array<Key>({
  {"key_heads", count, "Divides value_heads"},
  {"value_heads", count, "Heads of the values"},
  {"key_dim", count, "Width of a key head"},
  {"value_dim", count, "Width of a value head"},
  {"conv", count, "Length of the convolution"}});
constexpr Section linear{"linear", linear_keys};

constexpr auto mamba_keys = std::to_array<Key>({
  {"heads", count, "Heads of the scan"},
  {"head_dim", count, "Width of a head"},
  {"state", count, "Size of the state for each channel"},
  {"groups", count, "Divides heads"},
  {"conv", count, "Length of the convolution"},
  {"conv_bias", flag, "The convolution has a bias"}});
constexpr Section mamba{"mamba", mamba_keys};

constexpr auto experts_keys = std::to_array<Key>({
  {"count", count, "Routed experts"},
  {"top_k", count, "Experts that a token uses"},
  {"ffn", count, "Inner width of one"},
  {"shared_ffn", count, "Inner width of all shared experts together"},
  {"groups", count, "Equal groups of experts"},
  {"top_groups", count, "Groups that a token may use"},
  {"shared_gate", flag, "A gate scales the shared experts' output"},
  {"bias", flag, "The router and the experts have biases"}});
constexpr Section experts{"experts", experts_keys};

constexpr auto precision_keys = std::to_array<Key>({
  {"weights", choice(format_names), "Of the linear layers"},
  {"activations", choice(format_names), "Of their arithmetic"},
  {"kv_cache", choice(format_names), "Of the cache"},
  {"experts_only", flag, "Only routed experts take the narrow formats"},
  {"scale_group", count, "Narrow weights that share a scale"}});
constexpr Section precision{"precision", precision_keys};

constexpr auto workload_keys = std::to_array<Key>({
  {"phase", choice(phase_names), "What the model does"},
  {"routing", routing, "How tokens spread over experts"}});
constexpr Section workload{"workload", workload_keys, {&step, &serving}};

constexpr auto step_keys = std::to_array<Key>({
  {"batch", count, "Sequences in the whole cluster"},
  {"tokens", count, "New tokens in each sequence"},
  {"context", count, "Tokens of each sequence that are cached already"},
  {"scope", choice(scope_names), "The whole model, or one layer"},
  {"layer", count, "Its index from 0"},
  {"micro_batch", count, "Sequences that go through a pipeline together"},
  {"draft", map(draft), "Speculative decoding"},
  {"recompute", choice(recompute_names), "What the backward pass runs again"},
  {"token_budget", number, "Tokens of a whole training run"}});
constexpr Section step{"step", step_keys};

constexpr auto draft_keys = std::to_array<Key>({
  {"depth", count, "Tokens drafted in each step"},
  {"acceptance", number, "Chance that a drafted token is accepted"},
  {"layers", count, "Of the draft head"}});
constexpr Section draft{"draft", draft_keys};

constexpr auto serving_keys = std::to_array<Key>({
  {"requests", map(requests), "The traffic to serve"},
  {"replicas", count, "Copies of the whole parallel layout"},
  {"max_batch", count, "Sequences that run at once"},
  {"max_batch_tokens", count, "New tokens in a step"},
  {"memory_fraction", number, "The cache's share of the free memory"},
  {"prefix_cache", flag, "Equal starts of prompts are computed once"},
  {"router", choice(router_names), "What picks a request's replica"},
  {"goals", map(goals), "Times that a request must meet to count as goodput"},
  {"pools", map(pools), "Devices of their own for prefill and for decode"}});
constexpr Section serving{"serving", serving_keys};

constexpr auto requests_keys = std::to_array<Key>({
  {"count", count, "How many"},
  {"input_tokens", either(count, lengths), "Length of a prompt"},
  {"output_tokens", either(count, lengths), "Length of an answer"},
  {"shared_prefix", count, "Tokens that every prompt starts with"},
  {"rate", frequency, "Of Poisson arrivals"},
  {"concurrency", count, "Clients that each send a request when their last one ends"},
  {"seed", count, "Of the draws"},
  {"file", text, "A trace, in place of lengths and a rate"},
  {"rate_scale", number, "How many times as fast the trace is sent"}});
constexpr Section requests{"requests", requests_keys};

constexpr auto lengths_keys = std::to_array<Key>({
  {"min", count, "The fewest tokens"},
  {"max", count, "The most tokens"},
  {"mean", count, "Of a log-normal draw, in tokens"},
  {"deviation", count, "Of a log-normal draw, in tokens"}});
constexpr Section lengths{"lengths", lengths_keys};

constexpr auto goals_keys = std::to_array<Key>({
  {"ttft", time, "To the first token"},
  {"tpot", time, "For each later token"}});
constexpr Section goals{"goals", goals_keys};

constexpr auto pools_keys = std::to_array<Key>({
  {"prefill", map(pool), "Reads the prompts"},
  {"decode", map(pool), "Writes the answers"}});
constexpr Section pools{"pools", pools_keys};

constexpr auto pool_keys = std::to_array<Key>({
  {"device", either(preset, device), "In place of the cluster's"},
  {"parallel", map(parallel), "In place of the scenario's"},
  {"replicas", count, "Copies of its layout"},
  {"max_batch", count, "Sequences that run at once"},
  {"max_batch_tokens", count, "New tokens in a step"}});
constexpr Section pool{"pool", pool_keys};

constexpr auto parallel_keys = std::to_array<Key>({
  {"tp", count, "Tensor-parallel ranks"},
  {"cp", count, "Context-parallel ranks"},
  {"dp", count, "Data-parallel copies"},
  {"pp", count, "Pipeline stages"},
  {"ep", count, "Ranks over which the experts are spread"},
  {"moe_tp", count, "Ranks that share each expert"},
  {"mlp_tp", count, "Ranks that share a dense MLP"},
  {"lm_head_tp", count, "Ranks that share the head"},
  {"sequence_parallel", flag, "Between blocks, the tp ranks share the tokens"},
  {"cp_exchange", choice(exchange_names), "How the cp ranks exchange keys and values"},
  {"stage_layers", list(count), "Layers in each stage or chunk"},
  {"vpp", count, "Chunks in each stage"},
  {"pipeline", choice(pipeline_names), "The order of forward and backward passes"},
  {"sharding", choice(sharding_names), "What the replicas share out"},
  {"shard_group", count, "Replicas that share one copy"}});
constexpr Section parallel{"parallel", parallel_keys};
// clang-format on

}  // namespace streamsim::keys
