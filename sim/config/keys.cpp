#include "config/key_forms.h"
#include "study/plan/read_plan.h"

namespace streamsim {

const Key* Section::find(std::string_view key) const {
  if (const auto found = std::ranges::find(keys, key, &Key::name); found != keys.end()) return &*found;
  for (const Section* part : parts)
    if (const Key* found = part != nullptr ? part->find(key) : nullptr) return found;
  return nullptr;
}

namespace keys {
namespace {

constexpr auto overlap_words = adding(rewrite_names, "all", "none");
constexpr auto policy_words = adding(policy_names, name_of(Policy::recorded));
constexpr auto barrier_word = std::to_array<std::string_view>({"barrier"});
constexpr Form axes{.table = Form::Table::axes};
constexpr Form peaks{.scalar = Form::Scalar::op_rate, .may_be_by_dtype = true};

// clang-format off
constexpr Section program_step{"program_step", {}, {&stream_step, &barrier_step, &rewrites_step}};

}  // namespace

constexpr auto scenario_keys = std::to_array<Key>({
  {"version", count, "Of the format: 1"},
  {"$schema", text, "For an editor: the path of this schema"},
  {"name", text, "Title of the report"},
  {"extends", text, "The path of a scenario to start from"},
  {"cluster", map(cluster), "The devices"},
  {"model", either(preset, model), "A preset, a Hugging Face config.json or its folder, or a map"},
  {"workload", map(workload), "The step that the model takes, or the requests that it serves"},
  {"parallel", map(parallel), "The model's layout on the devices"},
  {"precision", either(choice(format_names), precision), "Formats of weights, activations and cache"},
  {"software", either(preset, software), "The stack that runs the model"},
  {"graph", map(graph), "Operators written by hand, in place of a model"},
  {"dataflow", map(dataflow), "The stages of one kernel, in place of a model"},
  {"fusion", choice(fusion_names), "Which operators become one kernel"},
  {"timing", map(timing), "How operators are priced"},
  {"schedule", map(schedule), "How operators are put on streams"},
  {"replay", either(text, replay), "A PyTorch profiler trace, in place of a model"},
  {"sweep", axes, "For each dotted key, the values that 'streamsim sweep' tries"},
  {"plan", map(plan), "Limits and choices for 'streamsim plan'"}});
constexpr Section scenario{"scenario", scenario_keys};

constexpr auto cluster_keys = std::to_array<Key>({
  {"device", either(preset, device), "A preset's name, a file's path or a map"},
  {"devices", count, "How many"},
  {"devices_per_node", count, "Size of the tier inside the outermost"},
  {"network", map(network), "The outermost tier"},
  {"stragglers", list(map(straggler)), "Slow ranks"}});
constexpr Section cluster{"cluster", cluster_keys};

constexpr auto network_keys = std::to_array<Key>({
  {"bandwidth", bandwidth, "For each device, in one direction"},
  {"latency", time, "Of one hop"}});
constexpr Section network{"network", network_keys};

constexpr auto straggler_keys = std::to_array<Key>({
  {"rank", count, "Counted from 0"},
  {"slowdown", number, "Its kernels take this many times as long"}});
constexpr Section straggler{"straggler", straggler_keys};

constexpr auto device_keys = std::to_array<Key>({
  {"extends", preset, "A device to start from"},
  {"name", text, "For reports"},
  {"description", text, "For reports"},
  {"matrix", peaks, "Dense matrix peaks by dtype"},
  {"vector", peaks, "Vector peaks by dtype"},
  {"memory", map(memory), "The device's own memory"},
  {"sms", count, "Streaming multiprocessors"},
  {"interconnect", list(map(tier)), "Tiers, innermost first"},
  {"sync_overhead", time, "From an event to the start of what waits for it on another stream"},
  {"sustained", map(sustained), "Shares of a burst's matrix speed that last through training"},
  {"price_per_hour", number, "Of one device, in any currency"},
  {"calibration", {.table = Form::Table::calibration}, "Fitted parameters of the kernel models"},
  {"timing", map(timing), "As in a scenario, which adds to it"}});
constexpr Section device{"device", device_keys};

constexpr auto memory_keys = std::to_array<Key>({
  {"capacity", size, "Of device memory"},
  {"bandwidth", bandwidth, "Of device memory"},
  {"l2", size, "Of the last-level cache"}});
constexpr Section memory{"memory", memory_keys};

constexpr auto tier_keys = std::to_array<Key>({
  {"devices", count, "In one domain"},
  {"bandwidth", bandwidth, "For each device, in one direction"},
  {"latency", time, "Of one hop"},
  {"topology", choice(topology_names), "How the devices are joined"}});
constexpr Section tier{"tier", tier_keys};

constexpr auto sustained_keys = std::to_array<Key>({
  {"bf16", number, "In 16 bits"},
  {"fp8", number, "In 8 bits"}});
constexpr Section sustained{"sustained", sustained_keys};

constexpr auto software_keys = std::to_array<Key>({
  {"extends", preset, "A profile to start from"},
  {"name", text, "For reports"},
  {"description", text, "For reports"},
  {"attention", choice(attention_names), "Whether attention's scores stay on the chip"},
  {"fusion", choice(fusion_names), "Which operators become one kernel"},
  {"all_reduce", choice(backend_names), "Its backend"},
  {"overlap", list(choice(overlap_words)), "The rewrites that 'run' allows"},
  {"gradients", choice(gradient_names), "Their format as they are accumulated and reduced"},
  {"host_time", time, "The host's cost for each step"},
  {"collective_speed", number, "Against nccl-tests"},
  {"attention_speed", number, "Against the measured kernels"},
  {"pointwise_passes", number, "How many times the least traffic its pointwise kernels move"},
  {"sequence_time", time, "The host's cost for each sequence of an inference step"},
  {"launch_time", time, "The least that a serving step with a prompt takes for each layer"},
  {"request_time", time, "From the client to the scheduler"},
  {"max_batch", count, "Its default in serving"},
  {"max_batch_tokens", count, "Its default in serving"},
  {"memory_fraction", number, "Its default in serving"},
  {"preempts", flag, "A full cache drops a sequence"},
  {"keeps_activation", flag, "Training keeps a gated MLP's activation"}});
constexpr Section software{"software", software_keys};

constexpr auto timing_keys = std::to_array<Key>({
  {"estimator", choice(estimator_names), "Fitted kernel models, or data-sheet peaks"},
  {"contention", choice(contention_names), "Whether operators that run together slow each other"},
  {"operators", named(map(operator_timing)), "Overrides by kind of operator"}});
constexpr Section timing{"timing", timing_keys};

constexpr auto operator_timing_keys = std::to_array<Key>({
  {"new", flag, "Defines a kind of this name"},
  {"time", time, "Replaces the estimate"},
  {"scale", number, "Multiplies the time"}});
constexpr Section operator_timing{"operator_timing", operator_timing_keys, {&work}};

constexpr auto schedule_keys = std::to_array<Key>({
  {"policy", choice(policy_words), "What puts operators on streams"},
  {"streams", map(streams), "How many operators of each role run at once"},
  {"sync_overhead", time, "Replaces the device's"},
  {"overlap", list(choice(overlap_words)), "The rewrites that the search may use"},
  {"rewrites", map(rewrites), "One rewriting, in place of the search's choice"},
  {"pack_collectives", flag, "Packs the inputs of each collective that has several"},
  {"effort", choice(effort_names), "Of the search"},
  {"seed", count, "Of the search"},
  {"memory_cap", size, "That the peak must stay within"},
  {"program", list(either(choice(barrier_word), program_step)), "A stream program, in place of the policy"}});
constexpr Section schedule{"schedule", schedule_keys};

constexpr auto streams_keys = std::to_array<Key>({
  {"compute", count, "Compute operators that run at once"},
  {"comm", count, "Transfers that run at once"}});
constexpr Section streams{"streams", streams_keys};

constexpr auto rewrites_keys = std::to_array<Key>({
  {"split_batch", count, "Parts of the batch that run side by side"},
  {"chunks", count, "Parts of a matmul and its collective"},
  {"fused_collectives", flag, "A matmul and its all-reduce are one kernel"},
  {"comm_sms", count, "SMs that a collective takes"},
  {"gradient_buckets", size, "The least size of a bucket"},
  {"weight_gradients", flag, "Weight gradients may run late"},
  {"prefetch", flag, "Sharded weights are gathered ahead of their use"}});
constexpr Section rewrites{"rewrites", rewrites_keys};

constexpr auto stream_step_keys = std::to_array<Key>({
  {"run", text, "The operator to launch"},
  {"record", text, "The event to record"},
  {"wait", text, "The event to wait for"},
  {"stream", text, "Where the step is queued"},
  {"ranks", list(count), "The ranks that take this step"}});
constexpr Section stream_step{"stream_step", stream_step_keys};

constexpr auto barrier_step_keys = std::to_array<Key>({
  {"barrier", flag, "Joins all streams of the device"},
  {"ranks", list(count), "The ranks that take this step"}});
constexpr Section barrier_step{"barrier_step", barrier_step_keys};

constexpr auto rewrites_step_keys = std::to_array<Key>({
  {"rewrites", map(rewrites), "As the first step: how the graph was rewritten"}});
constexpr Section rewrites_step{"rewrites_step", rewrites_step_keys};

constexpr auto plan_keys = std::to_array<Key>({
  {"device_types", list(either(preset, device)), "The devices to choose from"},
  {"max_devices", count, "The largest cluster to try"},
  {"limits", map(plan_limits), "Times that an option must meet"},
  {"minimize", choice(objective_names), "What ranks the options"},
  {"vary", axes, "For each dotted key, the values to try"}});
constexpr Section plan{"plan", plan_keys};

constexpr auto plan_limits_keys = std::to_array<Key>({
  {"step_time", time, "Of one step"},
  {"ttft_mean", time, "Mean time to the first token"},
  {"ttft_p50", time, "Median time to the first token"},
  {"ttft_p90", time, "90th percentile of the time to the first token"},
  {"ttft_p99", time, "99th percentile of the time to the first token"},
  {"tpot_mean", time, "Mean time for each later token"},
  {"tpot_p50", time, "Median time for each later token"},
  {"tpot_p90", time, "90th percentile of the time for each later token"},
  {"tpot_p99", time, "99th percentile of the time for each later token"}});
constexpr Section plan_limits{"limits", plan_limits_keys};

constexpr auto replay_keys = std::to_array<Key>({
  {"file", text, "A trace, or a folder with one for each rank"},
  {"host_gaps", flag, "The host takes its recorded time"},
  {"collectives", choice(collective_source_names), "Whether they take their recorded time or the cluster's"}});
constexpr Section replay{"replay", replay_keys};
// clang-format on

}  // namespace keys
}  // namespace streamsim
