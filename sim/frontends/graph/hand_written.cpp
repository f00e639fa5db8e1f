#include "frontends/graph/hand_written.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "core/text.h"
#include "frontends/graph/graph_names.h"
#include "graph/step_size.h"

namespace streamsim {
namespace {

using Mode = Placement::Mode;

// The placements of a workload, each once.
class Placer {
 public:
  Placer(Workload& workload, const Cluster& cluster) : workload_(workload), cluster_(cluster) {}

  PlacementId place(const OperatorSpec& op, Mode mode, const std::string& key) {
    const GroupSpec group = op.group.value_or(GroupSpec{0, 0});
    const auto [entry, is_new] =
        placements_.try_emplace({mode, op.ranks, group.size, group.stride}, placements_.size());
    if (!is_new) return entry->second;
    const Ranks ranks = op.ranks.empty() ? rank_range(0, cluster_.devices) : op.ranks;
    if (placed_ranks_ += std::ssize(ranks); placed_ranks_ > limits::placed_ranks)
      throw ScenarioError(key, fmt::format("the graph's distinct groups pass the limit of {} ranks in all",
                                           with_commas(limits::placed_ranks)));
    if (op.group && std::ssize(ranks) % checked_product(group.size, group.stride) != 0)
      throw ScenarioError(
          key, fmt::format("groups of size {} and stride {} do not fill {}: size times stride must divide that",
                           group.size, group.stride, counted(std::ssize(ranks), "rank")));
    workload_.placements.emplace_back(
        mode, op.group ? strided_groups(ranks, group.size, group.stride) : std::vector<Ranks>{ranks},
        cluster_.device.tiers);
    return entry->second;
  }

 private:
  Workload& workload_;
  const Cluster& cluster_;
  std::map<std::tuple<Mode, Ranks, int, int>, PlacementId> placements_;
  std::int64_t placed_ranks_ = 0;
};

// A block, which still knows its tensors by name. Its inputs are its first tensors.
class WrittenBlock {
 public:
  WrittenBlock(const BlockSpec& spec, Workload& workload, Placer& placer)
      : spec_(spec), names_(spec), built_(spec.ops.size()), workload_(workload), placer_(placer) {
    for (const InputSpec& input : spec_.inputs)
      graph_.declare(input.name, input.type, input.weight ? Storage::weight : Storage::input);
    for (const std::uint32_t index : names_.running_order()) add(index);
    mark_outputs();
  }

  Graph take() && { return std::move(graph_); }

  // Feeds one of its inputs from what the block `source` calls `output`, as of the call `call`.
  Binding bind(const std::string& input, const WrittenBlock& source, const std::string& output, std::uint32_t call,
               const std::string& key) const {
    const GraphNames::Referent target = names_.find(input, key);
    const std::vector<TensorId> sources = source.tensors_of(output, key);
    if (!target.is_input)
      throw ScenarioError(key, fmt::format("only an input can be fed, and '{}' is an operator", input));
    if (sources.size() > 1)
      throw ScenarioError(key, fmt::format("'{0}' has several outputs; name one, as in '{0}.0'", output));
    const TensorType& wanted = graph_.type(target.index);
    const TensorType& given = source.graph_.type(sources[0]);
    if (!given.opaque() && (given.shape != wanted.shape || given.dtype != wanted.dtype))
      throw ScenarioError(
          key, fmt::format("'{}' is {} {}, so it cannot feed '{}', which is {} {}", output, name_of(given.dtype),
                           describe(given.shape), input, name_of(wanted.dtype), describe(wanted.shape)));
    check_stays_on_its_ranks(target.index, source, output, key);
    return {static_cast<TensorId>(target.index), call, sources[0]};
  }

  // The other blocks push its weights out of L2 between two runs.
  void cool_weights() {
    for (Operator& op : graph_.operators)
      if (auto* matmul = std::get_if<Matmul>(&op.sizes); matmul != nullptr && op.inputs.size() > 1)
        matmul->cold = graph_.buffer_of(op.inputs[1]).storage == Storage::weight;
  }

  // Rewrites must leave in memory what another block reads.
  void keep(TensorId tensor) {
    if (tensor >= spec_.inputs.size() && std::ranges::count(graph_.outputs, tensor) == 0)
      graph_.outputs.push_back(tensor);
  }

 private:
  // The operators of the graph that one written operator became: for a send, its recv too.
  struct Built {
    std::size_t first = 0;
    std::size_t last = 0;
  };

  std::vector<TensorId> tensors_of(const std::string& name, const std::string& key) const {
    const GraphNames::Referent referent = names_.find(name, key);
    if (referent.is_input) return {static_cast<TensorId>(referent.index)};
    const std::vector<TensorId>& outputs = graph_.operators[built_[referent.index].last].outputs;
    if (!referent.output) return outputs;
    if (*referent.output >= outputs.size())
      throw ScenarioError(key, fmt::format("there is no '{}': '{}' has {}, numbered from 0", name,
                                           spec_.ops[referent.index].name, counted(std::ssize(outputs), "output")));
    return {outputs[*referent.output]};
  }

  // Ranks only wait for each other in collectives and sends, so a dependency needs a rank in common.
  void depend(Operator& op, const std::string& name, bool reads, const std::string& key) {
    std::ranges::copy(tensors_of(name, key), std::back_inserter(reads ? op.inputs : op.after));
    const GraphNames::Referent referent = names_.find(name, key);
    if (referent.is_input && !reads)
      throw ScenarioError(key, fmt::format("'after' takes operators, and '{}' is an input", name));
    if (referent.is_input) return;
    const Operator& start = graph_.operators[built_[referent.index].first];
    const Placement& here = workload_.placements[op.placement];
    const Placement& there = workload_.placements[graph_.operators[built_[referent.index].last].placement];
    if (start.kind == OpKind::send) op.after.push_back(start.outputs[0]);
    if (!here.meets(there) && !here.meets(workload_.placements[start.placement]))
      throw ScenarioError(key, fmt::format("'{}' runs on {} and '{}' on {}; join them with a send or a collective",
                                           op.name, describe_ranks(here.ranks()), name, describe_ranks(there.ranks())));
    const auto has_it = [&](Rank rank) {
      return there.holds(rank) || workload_.placements[start.placement].holds(rank);
    };
    if (reads && !there.covers(here) && !std::ranges::all_of(here.ranks(), has_it))
      workload_.warnings.push_back(
          fmt::format("'{}' reads '{}', whose result is only on {}; its other ranks go ahead without it.", op.name,
                      name, describe_ranks(there.ranks())));
  }

  std::size_t overwritten_input(const Operator& op, const std::string& name, const std::string& key) const {
    const auto found = std::ranges::find(op.inputs, tensors_of(name, key).front());
    if (found == op.inputs.end() || op.about().family == Family::view || op.kind == OpKind::send)
      throw ScenarioError(
          key, found == op.inputs.end()
                   ? fmt::format("'{}' can overwrite only one of its inputs, and '{}' is none", op.name, name)
                   : fmt::format("a {} writes nothing, so it takes no in_place", op.about().name));
    return found - op.inputs.begin();
  }

  void add(std::size_t index) {
    const OperatorSpec& written = spec_.ops[index];
    const bool sends = written.kind == OpKind::send;
    const Mode mode = sends ? Mode::sender : info(written.kind).meets_other_ranks() ? Mode::together : Mode::apart;
    Operator op{.name = written.name,
                .kind = written.kind,
                .placement = placer_.place(written, mode, operator_key(spec_, index, "group")),
                .stream = written.stream,
                .time = written.time,
                .origin = operator_key(spec_, index),
                .new_kind = written.new_kind,
                .passes = written.passes};
    for (const std::string& name : written.inputs) depend(op, name, true, operator_key(spec_, index, "inputs"));
    for (const std::string& name : written.after) depend(op, name, false, operator_key(spec_, index, "after"));
    if (!written.in_place.empty())
      op.in_place = overwritten_input(op, written.in_place, operator_key(spec_, index, "in_place"));

    built_[index].first = graph_.operators.size();
    Attributes attributes = written.attributes;
    attributes.group_size = workload_.placements[op.placement].footprints().front().ranks;
    const std::vector<TensorId> outputs = infer_and_add(op, std::move(attributes));
    if (sends) {
      op = {.name = op.name,
            .kind = OpKind::recv,
            .inputs = outputs,
            .after = op.after,
            .placement = placer_.place(written, Mode::receiver, op.origin),
            .stream = op.stream,
            .origin = op.origin};
      graph_.add(op);
    }
    built_[index].last = graph_.operators.size() - 1;
    for (const TensorId input : graph_.operators[built_[index].first].inputs)
      if (input < spec_.inputs.size()) readers_.emplace(input, built_[index].first);
  }

  std::vector<TensorId> infer_and_add(const Operator& op, Attributes attributes) {
    try {
      return graph_.add(op, std::move(attributes));
    } catch (const UnknownSizes& error) {
      throw ScenarioError(op.origin, fmt::format("{} '{}' {}; give it inputs with shapes, its size keys or a time",
                                                 op.about().name, op.name, error.what()));
    } catch (const ShapeError& error) {
      throw ScenarioError(op.origin, fmt::format("{} '{}' {}", op.about().name, op.name, error.what()));
    } catch (const ScenarioError& error) {
      throw ScenarioError(op.origin, error.what());
    }
  }

  void mark_outputs() {
    for (const std::string& name : spec_.outputs)
      std::ranges::copy(tensors_of(name, spec_.key + ".outputs"), std::back_inserter(graph_.outputs));
    if (!spec_.outputs.empty()) return;
    std::vector<bool> is_read(graph_.tensors.size());
    for (const Operator& op : graph_.operators)
      for (const TensorId input : op.inputs) is_read[input] = true;
    for (const Operator& op : graph_.operators)
      std::ranges::copy_if(op.outputs, std::back_inserter(graph_.outputs),
                           [&](TensorId output) { return !is_read[output]; });
  }

  void check_stays_on_its_ranks(TensorId input, const WrittenBlock& source, const std::string& output,
                                const std::string& key) const {
    const GraphNames::Referent maker = source.names_.find(output, key);
    if (maker.is_input) return;
    const Placement& there = workload_.placements[source.graph_.operators[source.built_[maker.index].last].placement];
    for (auto [reader, end] = readers_.equal_range(input); reader != end; ++reader) {
      const Operator& op = graph_.operators[reader->second];
      const Placement& here = workload_.placements[op.placement];
      if (!here.meets(there))
        throw ScenarioError(key,
                            fmt::format("'{}' is made on {}, but '{}' would read it on {}; send it back first", output,
                                        describe_ranks(there.ranks()), op.name, describe_ranks(here.ranks())));
    }
  }

  const BlockSpec& spec_;
  GraphNames names_;
  std::vector<Built> built_;
  std::multimap<TensorId, std::size_t> readers_;  // the operators that read each input
  Graph graph_;
  Workload& workload_;
  Placer& placer_;
};

void add_repeats(const GraphSpec& spec, WrittenBlock block, Workload& workload) {
  if (spec.ops.empty()) throw ScenarioError("graph.ops", "the graph has no operators");
  std::vector<Binding> carried;
  carried.reserve(spec.carry.size());
  for (const auto& [input, output] : spec.carry)
    carried.push_back(block.bind(input, block, output, 0, "graph.repeat.carry." + input));
  workload.blocks.push_back(std::move(block).take());
  check_size(size_of(workload.blocks[0], spec.repeats), spec.repeats > 1 ? "graph.repeat" : "graph.ops");
  workload.calls.reserve(spec.repeats);
  for (int repeat = 0; repeat < spec.repeats; ++repeat) {
    Call& call = workload.calls.emplace_back();
    if (spec.repeats > 1) call = {.prefix = fmt::format("r{}.", repeat), .repeat = repeat};
    if (repeat > 0) call.bindings = carried;
    for (Binding& binding : call.bindings) binding.call = repeat - 1;
  }
}

// The graph's own inputs are block 0, which has no operators, and call 0 is of that.
class CallBuilder {
 public:
  CallBuilder(const GraphSpec& spec, Workload& workload, Placer& placer) : spec_(spec), workload_(workload) {
    blocks_.reserve(spec.blocks.size() + 1);
    blocks_.emplace_back(spec, workload, placer);
    for (const BlockSpec& block : spec.blocks) blocks_.emplace_back(block, workload, placer).cool_weights();
    for (const InputSpec& input : spec.inputs) graph_inputs_.insert(input.name);
    for (const CallSpec& call : spec.calls) next_layer_ = std::max(next_layer_, call.layer.value_or(no_repeat) + 1);
  }

  void build() && {
    workload_.calls.emplace_back();
    for (std::size_t index = 0; index < spec_.calls.size(); ++index)
      add(spec_.calls[index], fmt::format("graph.calls.{}", index));
    for (WrittenBlock& block : blocks_) workload_.blocks.push_back(std::move(block).take());
    check_size(size_of(workload_), "graph.calls");
  }

 private:
  // A call's name may have dots in it, so the longest that is known counts.
  std::pair<std::uint32_t, std::string> source_of(const std::string& tensor, const std::string& key) const {
    if (graph_inputs_.contains(tensor)) return {0, tensor};
    for (std::size_t dot = tensor.rfind('.'); dot != std::string::npos && dot > 0; dot = tensor.rfind('.', dot - 1))
      if (const auto found = calls_.find(tensor.substr(0, dot)); found != calls_.end())
        return {found->second, tensor.substr(dot + 1)};
    throw ScenarioError(key,
                        fmt::format("'{}' is neither an input of the graph nor CALL.NAME, of an earlier call", tensor));
  }

  void add(const CallSpec& written, const std::string& key) {
    Call call{.block = written.block + 1,
              .prefix = written.name + ".",
              .repeat = written.layer.value_or(no_repeat),
              .pass = written.backward ? Pass::backward : Pass::forward};
    std::map<std::string, std::string> feeds(written.feed.begin(), written.feed.end());
    for (const InputSpec& input : spec_.blocks[written.block].inputs) {
      if (graph_inputs_.contains(input.name)) feeds.try_emplace(input.name, input.name);
      if (!input.weight && !feeds.contains(input.name))
        throw ScenarioError(key, fmt::format("nothing feeds the input '{}' of the call '{}'; add it to 'feed', or to "
                                             "the graph's inputs",
                                             input.name, written.name));
    }
    // Weights are shared by layer, so a call that has some of its own needs a layer to itself.
    if (!written.layer && feeds.size() < spec_.blocks[written.block].inputs.size()) call.repeat = next_layer_++;
    for (const auto& [input, tensor] : feeds) {
      const std::string feed_key = fmt::format("{}.feed.{}", key, input);
      const auto [from, output] = source_of(tensor, feed_key);
      WrittenBlock& source = blocks_[workload_.calls[from].block];
      source.keep(call.bindings.emplace_back(blocks_[call.block].bind(input, source, output, from, feed_key)).output);
    }
    if (!calls_.emplace(written.name, workload_.calls.size()).second)
      throw ScenarioError(key + ".name", fmt::format("the name '{}' is taken by an earlier call", written.name));
    workload_.calls.push_back(std::move(call));
  }

  const GraphSpec& spec_;
  Workload& workload_;
  std::vector<WrittenBlock> blocks_;
  std::set<std::string> graph_inputs_;
  std::map<std::string, std::uint32_t> calls_;
  int next_layer_ = 0;
};

}  // namespace

Workload hand_written_workload(const GraphSpec& spec, const Cluster& cluster) {
  Workload workload;
  Placer placer(workload, cluster);
  if (spec.calls.empty())
    add_repeats(spec, WrittenBlock(spec, workload, placer), workload);
  else
    CallBuilder(spec, workload, placer).build();
  return workload;
}

}  // namespace streamsim
