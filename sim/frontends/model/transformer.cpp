#include "frontends/model/transformer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "frontends/model/assembler.h"
#include "frontends/model/caveats.h"

namespace streamsim {
namespace {

// The first stage's ranks. Where the batch does not divide evenly, the first replicas take one sequence more; the
// others run apart, or pad theirs if they must step together.
std::vector<Submesh> first_submeshes(const ModelStep& step) {
  const int replica = step.parallel.tp * step.parallel.cp;
  const std::int64_t least = step.workload.batch / step.parallel.dp;
  const int fuller = static_cast<int>(step.workload.batch % step.parallel.dp) * replica;
  if (fuller == 0 || joins_replicas(step)) return {{0, step.parallel.stage_ranks(), fuller == 0 ? least : least + 1}};
  std::vector<Submesh> submeshes{{0, fuller, least + 1}};
  if (least > 0) submeshes.push_back({fuller, step.parallel.stage_ranks() - fuller, least});
  return submeshes;
}

// A decode is bound by reading the weights, which each micro-batch would do again.
std::int64_t count_micro_batches(const ModelStep& step, std::int64_t sequences) {
  const WorkloadSpec& work = step.workload;
  if (work.scope == Scope::layer || work.micro_batch)
    return work.micro_batch ? ceil_div(sequences, *work.micro_batch) : 1;
  return work.phase == Phase::decode ? 1 : std::min<std::int64_t>(sequences, step.parallel.pp);
}

// Whole sequences where they divide evenly, else a stretch of the tokens of each.
std::vector<Batch> cut_batch(const WorkloadSpec& work, std::int64_t sequences, int parts) {
  const std::int64_t tokens = work.tokens + (work.phase == Phase::decode ? work.draft.depth : 0);
  const auto share = [&](std::int64_t total, int part) { return ceil_div(total - part, parts); };
  std::vector<Batch> batches;
  std::int64_t cached = work.context;
  for (int part = 0; part < parts; ++part) {
    if (sequences % parts == 0 || work.tokens < parts || work.phase == Phase::decode) {
      if (part < sequences) batches.push_back({{share(sequences, part), tokens, work.context + tokens}});
    } else {
      cached += share(tokens, part);
      batches.push_back({{sequences, share(tokens, part), cached}, part == parts - 1});
    }
    if (work.decodes.count > 0)
      batches.back().decodes = {share(work.decodes.count, part), work.decodes.q_len, work.decodes.kv_len};
  }
  return batches;
}

int chosen_layer(const ModelStep& step) {
  if (step.workload.layer) return *step.workload.layer;
  const std::vector<int>& layers = step.model.layers;
  std::vector<int> counts(step.model.kinds.size());
  for (const int kind : layers) ++counts[kind];
  return static_cast<int>(std::ranges::max_element(layers, {}, [&](int kind) { return counts[kind]; }) -
                          layers.begin());
}

// The draft head's layers come after the model's, and every draft token runs the same ones.
void draft(Assembler& assembler, const ModelStep& step, std::span<MicroBatch> micro_batches) {
  const auto first_layer = static_cast<int>(step.model.layers.size());
  const Layer& kind = step.model.layer(first_layer - 1);
  for (int token = 0; token < step.workload.draft.depth && step.workload.draft.layers > 0; ++token) {
    const std::string prefix = fmt::format("draft{}.", token);
    std::vector<LayerBlock> layer_blocks{{draft_entry_block, first_layer, prefix + "entry."}};
    for (int layer = 0; layer < step.workload.draft.layers; ++layer)
      for (const BuildBlock build : blocks_of(kind, step))
        layer_blocks.push_back({build, first_layer + layer, fmt::format("{}layer{}.", prefix, layer), &kind});
    layer_blocks.push_back({head_block, no_repeat, prefix});
    for (MicroBatch& micro_batch : micro_batches) {
      Batch& batch = micro_batch.batch;
      batch.decodes.q_len = 1;
      // The first pass reads the prompts too, for the draft head's own cache.
      if (step.workload.phase == Phase::decode || token > 0) batch.sequences.q_len = 1;
    }
    assembler.interleave(micro_batches, layer_blocks);
  }
}

void run_through_stages(Assembler& assembler, const ModelStep& step, std::span<MicroBatch> micro_batches) {
  const std::vector<int> bounds = stage_bounds(step, step.parallel.pp);
  for (int stage = 0; stage < step.parallel.pp; ++stage) {
    std::vector<LayerBlock> layer_blocks = blocks_of_layers(step, bounds[stage], bounds[stage + 1]);
    if (stage == 0) layer_blocks.insert(layer_blocks.begin(), {embedding_block});
    if (stage == step.parallel.pp - 1) layer_blocks.push_back({head_block});
    assembler.interleave(micro_batches, layer_blocks);
    for (MicroBatch& micro_batch : micro_batches.first(stage == step.parallel.pp - 1 ? 0 : micro_batches.size())) {
      Submesh next = micro_batch.submesh;
      next.first += step.parallel.stage_ranks();
      assembler.send(micro_batch, next, fmt::format("stage{}.", stage));
      assembler.receive(micro_batch, next, fmt::format("stage{}.", stage));
    }
  }
  // Of a prompt in stretches, only the last has a token to draft from.
  draft(assembler, step, micro_batches.front().batch.ends_sequences ? micro_batches : micro_batches.last(1));
}

bool communicates(const Graph& block) {
  return std::ranges::any_of(block.operators, [](const Operator& op) { return op.about().communicates(); });
}

// In a whole model, a split batch's first part computes beside the last collective of the layer before. One layer shows
// that by starting with the last part's final collective, which takes the place of the one that would end it.
void run_across_layers(Assembler& assembler, std::span<MicroBatch> parts, std::span<const LayerBlock> layer) {
  Workload& workload = assembler.workload();
  const std::size_t first_call = workload.calls.size();
  MicroBatch dry = parts.back();
  for (const LayerBlock& layer_block : layer) assembler.call(dry, layer_block);
  Call before = workload.calls.back();
  workload.calls.resize(first_call);

  Graph shortened = workload.blocks[before.block];
  Operator last = shortened.operators.back();
  if (last.about().family != Family::collective) {
    if (std::ranges::any_of(workload.blocks, communicates))
      workload.warnings.emplace_back(
          "This layer does not end on a collective, so it may show less overlap than the whole model; try 'scope: "
          "model'.");
    return assembler.interleave(parts, layer);
  }
  Graph opening;
  const TensorType result = shortened.type(last.outputs[0]);
  shortened.operators.pop_back();
  std::ranges::replace(shortened.outputs, last.outputs[0], last.inputs[0]);
  last.inputs = {opening.declare("partial", shortened.type(last.inputs[0]), Storage::input)};
  last.outputs.clear();
  const Sizes sizes = last.sizes;
  opening.outputs = opening.add(std::move(last), {.sizes = sizes, .outputs = {result}});
  workload.blocks.push_back(std::move(opening));
  workload.blocks.push_back(std::move(shortened));

  workload.calls.push_back({workload.blocks.size() - 2, before.prefix, before.repeat, before.part});
  const std::size_t shortened_block = workload.blocks.size() - 1;
  assembler.interleave(parts, layer);
  workload.calls.back().block = shortened_block;
  const auto entry = std::find_if(workload.calls.begin() + first_call + 1, workload.calls.end(),
                                  [&](const Call& call) { return call.part == before.part; });
  entry->bindings.push_back(
      {1, static_cast<std::uint32_t>(first_call), workload.blocks[shortened_block - 1].outputs[0]});
}

}  // namespace

bool can_split(const ModelStep& step, int parts) {
  const std::int64_t sequences = first_submeshes(step).front().sequences;
  return sequences / count_micro_batches(step, sequences) >= parts ||
         (step.workload.phase != Phase::decode && step.workload.tokens >= std::int64_t{parts} * step.parallel.cp);
}

Workload transformer_workload(const ModelStep& step, const Cluster& cluster, const HostModel& host, int parts,
                              bool across_layers) {
  check_layout(step, cluster.device);
  Assembler assembler(step, cluster.device, host);
  for (const Submesh& submesh : first_submeshes(step)) {
    const std::int64_t count = count_micro_batches(step, submesh.sequences);
    if (count * parts * std::ssize(step.model.layers) > limits::tasks / 8)
      throw ScenarioError("workload.micro_batch", fmt::format("{} micro-batches pass the limit of {} operators",
                                                              with_commas(count), with_commas(limits::tasks)));
    std::vector<Need> results;
    Submesh last_submesh = submesh;
    for (int micro = 0; micro < count; ++micro) {
      std::vector<MicroBatch> micro_batches;
      for (const Batch& batch : cut_batch(step.workload, ceil_div(submesh.sequences - micro, count), parts)) {
        const int part = micro * parts + static_cast<int>(micro_batches.size());
        micro_batches.push_back({submesh, batch, part, count * parts > 1 ? fmt::format("b{}.", part) : ""});
      }
      if (across_layers && micro_batches.size() > 1)
        run_across_layers(assembler, micro_batches, blocks_of_layers(step, chosen_layer(step), chosen_layer(step) + 1));
      else if (step.workload.scope == Scope::layer)
        assembler.interleave(micro_batches, blocks_of_layers(step, chosen_layer(step), chosen_layer(step) + 1));
      else
        run_through_stages(assembler, step, micro_batches);
      for (const MicroBatch& micro_batch : micro_batches)
        std::ranges::copy(assembler.outputs_of(*micro_batch.last_call), std::back_inserter(results));
      last_submesh = micro_batches.front().submesh;
    }
    if (step.workload.scope == Scope::model) assembler.call_host(last_submesh, std::move(results));
  }
  Workload& workload = assembler.workload();
  workload.workspace = workspace_of(workload);
  std::ranges::copy(caveats_of(step), std::back_inserter(workload.warnings));
  return std::move(workload);
}

double tokens_yielded(const WorkloadSpec& workload) {
  auto tokens = static_cast<double>(workload.tokens);
  for (int drafted = 1; drafted <= workload.draft.depth; ++drafted)
    tokens += std::pow(workload.draft.acceptance, drafted);
  return tokens;
}

}  // namespace streamsim
