#include "config/extends.h"
#include "config/key_forms.h"
#include "frontends/common/read_schedule.h"
#include "frontends/model/spec/read_model_step.h"

namespace streamsim {
namespace {

constexpr auto gradient_names = std::span(dtype_names).first<2>();
constexpr auto all_reduce_names = std::span(backend_names).first<3>();
constexpr auto attention_by_flag = std::to_array<std::string_view>({"unfused", "fused"});

bool as_fused(const Node& node) { return as_choice(node, std::to_array<std::string_view>({"fused", "unfused"})) == 0; }

std::string as_stack(const Node& node) {
  const std::string name = canonical(as_text(node));
  return name == "none" ? "" : name;
}

double as_speed(const Node& node) {
  const double speed = as_number(node);
  if (speed <= 0 || speed > 2) refuse_value(node, "a number above 0, and at most 2");
  return speed;
}

double as_passes(const Node& node) {
  const double passes = as_number(node);
  if (passes < 0.1 || passes > 10) refuse_value(node, "a number from 0.1 to 10");
  return passes;
}

double as_share_of_one(const Node& node) {
  const double part = as_amount(node);
  if (part > 1) refuse_value(node, "a share from 0 to 1");
  return part;
}

std::vector<SmallDevices> read_small_devices(const Node& node) {
  std::vector<SmallDevices> rows;
  for (const Node& item : as_items(node)) Fields(item, keys::small_devices).fill(rows.emplace_back());
  return rows;
}

}  // namespace

// clang-format off
namespace keys {

constexpr std::string_view for_serving = "Its default in [serving](serving.md#keys)";
constexpr Key software_keys[] = {
  {"extends", preset, custom, "A profile to [start from](scenarios.md#extends)"},
  {"name", text, into<&Software::name>, "For reports", "The file's stem"},
  {"description", text, into<&Software::description>, "For reports"},
  {"launcher", choice(launcher_names), into<&Software::launcher>, "Whose [command lines](launch.md) start a plan"},
  {"run_error", number, into<&Software::run_error, as_share_of_one>,
   "The mean error that the profile and its host add to the kernels', for `ranges`. [A fit](fitting.md#ranges) writes it",
   "That of a preset on an unknown host, as with 0"},
  {"kernels", identifier, into<&Software::kernels, as_stack>,
   "The stack whose [measured kernels](stacks.md) it runs: `vllm`, `sglang`, `trtllm`, or one in the device's `stacks`", "The device's own calibration"},
  {"int4_expert_kernels", identifier, into<&Software::int4_expert_kernels, as_stack>,
   "Another stack, whose kernel runs a model's [int4 experts](stacks.md#in-a-model)", "As `kernels`"},
  {"attention", choice(attention_by_flag), into<&Software::fused_attention, as_fused>,
   "Unfused scores go through memory"},
  {"fusion", choice(fusion_names), into<&Software::fusion>,
   "Which operators become one kernel. The scenario's own key overrides it"},
  {"all_reduce", choice(all_reduce_names), into<&Software::all_reduce>, "Its [transport](overlap.md#transports)"},
  {"dispatcher", choice(dispatcher_names), into<&Software::dispatcher>,
   "What [carries tokens to their experts](overlap.md#transports)", "An all-to-all at NCCL's speed that sends a token once to each node"},
  {"overlap", list(choice(overlap_words)), into<&Software::overlap, read_overlap>,
   "The rewrites that `run` allows where [`schedule.overlap`](scenarios.md#schedule) is left out"},
  {"gradients", choice(gradient_names), into<&Software::gradients>, "As they are accumulated and reduced"},
  {"cuda_graphs", choice(cuda_graph_names), into<&Software::cuda_graphs>,
   "Which kernels are replayed from a CUDA graph, and so cost [the host](overlap.md#the-host) nothing"},
  {"piecewise_tokens", count, into<&Software::piecewise_tokens>,
   "A step with prompts and more tokens than this has no `piecewise` graph", "No limit"},
  {"kernel_launch_time", time, into<&Software::kernel_launch_time>, "The host's cost for each other kernel"},
  {"host_time", time, into<&Software::host_time>, "The host's cost for each step"},
  {"collective_speed", number, into<&Software::collective_speed, as_speed>,
   "Of its collectives against nccl-tests, whose ranks arrive together. Above 0, at most 2"},
  {"replica_speed", number, into<&Software::replica_speed, as_speed>,
   "The same for the gradients and weights of data parallelism, whose long transfers wait less", "As `collective_speed`"},
  {"dispatch_speed", number, into<&Software::dispatch_speed, as_speed>,
   "The same for `deepep` and `hybrid_ep`, against their own benchmarks", "As `collective_speed`"},
  {"attention_speed", number, into<&Software::attention_speed, as_speed>,
   "Of its fused attention, against the measured kernels. Above 0, at most 2"},
  {"pointwise_passes", number, into<&Software::pointwise_passes, as_passes>,
   "How many times the least traffic its pointwise kernels move, from 0.1 to 10"},
  {"sequence_time", time, into<&Software::sequence_time>, "The host's cost for each sequence of an inference step"},
  {"launch_time", time, into<&Software::launch_time>,
   "The host's cost for each layer of an inference step that is not one CUDA graph, besides its launches"},
  {"frontend_time", time, into<&Software::frontend_time>,
   "In serving, the API server's work on each request. Each `dp` rank has one, which takes a request at a time"},
  {"request_time", time, into<&Software::request_time>, "In serving, from the client to the scheduler, with no queue"},
  {"routing_time", time, into<&Software::routing_time>,
   "In training, the host's cost for each pass through [a layer of experts](training.md#experts), besides its launches"},
  {"readback_time", time, into<&Software::readback_time>,
   "How long the device idles in each forward pass through one, while the host reads the experts' counts"},
  {"max_batch", count, into<&Software::max_batch, as_batch_limit>, for_serving},
  {"max_batch_tokens", count, into<&Software::max_batch_tokens, as_batch_limit>, for_serving},
  {"small_devices", list(map(small_devices)), into<&Software::small_devices, read_small_devices>,
   "Lower defaults on some devices. They yield to a limit that another file or the scenario gives"},
  {"memory_rule", choice(memory_rule_names), into<&Software::memory_rule>,
   "What `memory_fraction` is [a share of](serving.md#memory)"},
  {"memory_fraction", number, into<&Software::memory_fraction, as_memory_fraction>, for_serving,
   "0.9; for `weights_and_cache`, SGLang's formula"},
  {"runtime_memory", size, into<&Software::runtime_memory>,
   "That a server holds outside its allocator", "A step's [workspace](models.md#memory)"},
  {"group_memory", size, into<&Software::group_memory>, "More of `runtime_memory`, where a stage has several ranks"},
  {"sampler_memory", size, into<&Software::sampler_memory>,
   "A server's activations are at least this for each word of the vocabulary and each of `max_batch` sequences"},
  {"prompts_first", flag, into<&Software::prompts_first>, "A waiting prompt runs alone, and the decodes wait for it"},
  {"chunked_prefill", flag, into<&Software::chunked_prefill>,
   "A prompt is cut to fill a step. Else only one that no step could hold is"},
  {"schedules_ahead", flag, into<&Software::schedules_ahead>,
   "Each step is planned while the one before runs, so a request joins one step late"},
  {"scheduler_time", time, into<&Software::scheduler_time>, "With `schedules_ahead`, the least time between steps"},
  {"pads_batches", flag, into<&Software::pads_batches>, "A server pads a decode to a size that has a CUDA graph"},
  {"prefix_block", count, into<&Software::prefix_block>, "Tokens in a block of the prefix cache; 1 for a radix tree"},
  {"reserved_output", number, into<&Software::reserved_output, as_share_of_one>,
   "With `preempts`, the share of all outputs to come that admission keeps room for"},
  {"preempts", flag, into<&Software::preempts>,
   "A full cache drops a sequence; else a request waits for room for its whole output"},
  {"packs_gradients", flag, into<&Software::packs_gradients>,
   "Gradients are copied into their bucket and out again; else they are views of it"},
  {"keeps_activation", flag, into<&Software::keeps_activation>,
   "Training keeps a gated MLP's activation; else the backward pass works it out again, which is cheap once fused"}};
constexpr Section software{"software", software_keys};

constexpr Key small_devices_keys[] = {
  {"below", size, into<&SmallDevices::below>, "For devices with less memory than this", "None"},
  {"named", text, into<&SmallDevices::named>, "And for those whose names start so"},
  {"max_batch", count, into<&SmallDevices::max_batch, as_batch_limit>, "At most"},
  {"max_batch_tokens", count, into<&SmallDevices::max_batch_tokens, as_batch_limit>, "At most"}};
constexpr Section small_devices{"small_devices", small_devices_keys};

}  // namespace keys
// clang-format on

Software read_software(const Node& node, const Software& usual) {
  const Node map = expand(node);
  const Fields fields(map, keys::software);
  // Presets and files always have a name.
  Software software = fields.find("name") ? Software{} : usual;
  fields.fill(software, "name description attention fusion keeps_activation");
  fields.fill(software);
  const auto is_given_over_them = [&](std::string_view key) {
    const Node* rows = fields.find("small_devices");
    return fields.find(key) && (!rows || rows->source != fields.need(key).source);
  };
  for (SmallDevices& row : software.small_devices) {
    if (is_given_over_them("max_batch")) row.max_batch.reset();
    if (is_given_over_them("max_batch_tokens")) row.max_batch_tokens.reset();
  }
  if (software.name.empty()) software.name = "custom";
  return software;
}

BatchLimits Software::limits_on(const Device& device) const {
  BatchLimits limits{max_batch, max_batch_tokens};
  for (const SmallDevices& row : small_devices) {
    if (device.capacity >= row.below &&
        (row.named.empty() || !canonical(device.name).starts_with(canonical(row.named))))
      continue;
    limits = {std::min(limits.max_batch, row.max_batch.value_or(max_batch)),
              std::min(limits.max_batch_tokens, row.max_batch_tokens.value_or(max_batch_tokens))};
  }
  return limits;
}

Software load_software(const std::string& name_or_path) {
  return read_software(reference_to("software", name_or_path));
}

}  // namespace streamsim
