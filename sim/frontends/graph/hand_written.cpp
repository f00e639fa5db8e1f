#include "frontends/graph/hand_written.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "frontends/graph/graph_names.h"
#include "graph/step_size.h"

namespace streamsim {
namespace {

using Mode = Placement::Mode;

class GraphBuilder {
 public:
  GraphBuilder(const GraphSpec& spec, const Cluster& cluster)
      : spec_(spec), cluster_(cluster), names_(spec), built_(spec.ops.size()) {}

  Workload build() && {
    if (spec_.ops.empty()) throw ScenarioError("graph.ops", "the graph has no operators");
    for (const InputSpec& input : spec_.inputs)
      graph_.declare(input.name, input.type, input.weight ? Storage::weight : Storage::input);
    for (const std::uint32_t index : names_.running_order()) add(index);
    mark_outputs();
    const std::vector<Binding> carried = carried_inputs();
    check_size(size_of(graph_, spec_.repeats), spec_.repeats > 1 ? "graph.repeat" : "graph.ops");
    workload_.calls.reserve(spec_.repeats);
    for (int repeat = 0; repeat < spec_.repeats; ++repeat) {
      Call& call = workload_.calls.emplace_back();
      if (spec_.repeats > 1) call = {.prefix = fmt::format("r{}.", repeat), .repeat = repeat};
      if (repeat > 0) call.bindings = carried;
      for (Binding& binding : call.bindings) binding.call = repeat - 1;
    }
    workload_.blocks.push_back(std::move(graph_));
    return std::move(workload_);
  }

 private:
  // The operators of the graph that one written operator became: for a send, its recv too.
  struct Built {
    std::size_t first = 0;
    std::size_t last = 0;
  };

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
                .placement = place(written, mode, operator_key(index, "group")),
                .stream = written.stream,
                .time = written.time,
                .origin = operator_key(index),
                .new_kind = written.new_kind};
    for (const std::string& name : written.inputs) depend(op, name, true, operator_key(index, "inputs"));
    for (const std::string& name : written.after) depend(op, name, false, operator_key(index, "after"));
    if (!written.in_place.empty())
      op.in_place = overwritten_input(op, written.in_place, operator_key(index, "in_place"));

    built_[index].first = graph_.operators.size();
    Attributes attributes = written.attributes;
    attributes.group_size = workload_.placements[op.placement].footprints().front().ranks;
    const std::vector<TensorId> outputs = infer_and_add(op, std::move(attributes));
    if (sends) {
      op = {.name = op.name,
            .kind = OpKind::recv,
            .inputs = outputs,
            .after = op.after,
            .placement = place(written, Mode::receiver, op.origin),
            .stream = op.stream,
            .origin = op.origin};
      graph_.add(op);
    }
    built_[index].last = graph_.operators.size() - 1;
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
      std::ranges::copy(tensors_of(name, "graph.outputs"), std::back_inserter(graph_.outputs));
    if (!spec_.outputs.empty()) return;
    std::vector<bool> is_read(graph_.tensors.size());
    for (const Operator& op : graph_.operators)
      for (const TensorId input : op.inputs) is_read[input] = true;
    for (const Operator& op : graph_.operators)
      std::ranges::copy_if(op.outputs, std::back_inserter(graph_.outputs),
                           [&](TensorId output) { return !is_read[output]; });
  }

  void check_carry_stays_on_its_ranks(const std::vector<const Operator*>& readers, const std::string& output,
                                      const std::string& key) const {
    const GraphNames::Referent source = names_.find(output, key);
    if (source.is_input) return;
    const Placement& there = workload_.placements[graph_.operators[built_[source.index].last].placement];
    for (const Operator* op : readers) {
      const Placement& here = workload_.placements[op->placement];
      if (!here.meets(there))
        throw ScenarioError(key,
                            fmt::format("'{}' is made on {}, but '{}' would read it on {}; send it back first", output,
                                        describe_ranks(there.ranks()), op->name, describe_ranks(here.ranks())));
    }
  }

  std::vector<Binding> carried_inputs() const {
    std::vector<std::vector<const Operator*>> readers(spec_.inputs.size());
    for (const Operator& op : graph_.operators)
      for (const TensorId input : op.inputs)
        if (input < readers.size()) readers[input].push_back(&op);
    std::vector<Binding> bindings;
    for (const auto& [input, output] : spec_.carry) {
      const std::string key = "graph.repeat.carry." + input;
      const GraphNames::Referent target = names_.find(input, key);
      const std::vector<TensorId> sources = tensors_of(output, key);
      if (!target.is_input)
        throw ScenarioError(key, fmt::format("carry feeds an input, and '{}' is an operator", input));
      if (sources.size() > 1)
        throw ScenarioError(key, fmt::format("'{0}' has several outputs; name one, as in '{0}.0'", output));
      const TensorType& wanted = graph_.type(target.index);
      const TensorType& given = graph_.type(sources[0]);
      if (!given.opaque() && (given.shape != wanted.shape || given.dtype != wanted.dtype))
        throw ScenarioError(
            key, fmt::format("'{}' is {} {}, so it cannot feed '{}', which is {} {}", output, name_of(given.dtype),
                             describe(given.shape), input, name_of(wanted.dtype), describe(wanted.shape)));
      check_carry_stays_on_its_ranks(readers[target.index], output, key);
      bindings.push_back({static_cast<TensorId>(target.index), 0, sources[0]});
    }
    return bindings;
  }

  const GraphSpec& spec_;
  const Cluster& cluster_;
  GraphNames names_;
  std::vector<Built> built_;
  std::map<std::tuple<Mode, Ranks, int, int>, PlacementId> placements_;
  std::int64_t placed_ranks_ = 0;
  Graph graph_;
  Workload workload_;
};

}  // namespace

Workload hand_written_workload(const GraphSpec& spec, const Cluster& cluster) {
  return GraphBuilder(spec, cluster).build();
}

}  // namespace streamsim
