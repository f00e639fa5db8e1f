#include "frontends/chakra/chakra_workload.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cost/collectives/measured_range.h"
#include "frontends/chakra/issue_order.h"
#include "frontends/chakra/transfers.h"
#include "frontends/replay/replay_workload.h"

namespace streamsim {
namespace {

using NodeType = ChakraNode::Type;

// The exact time holds only while it agrees with the standard field, which another tool may have changed since.
std::optional<Time> duration_of(const ChakraNode& node) {
  const Time whole = microseconds(static_cast<std::int64_t>(node.duration_micros));
  if (node.duration_ps && std::abs(*node.duration_ps - whole.count) <= microseconds(1).count)
    return Time{*node.duration_ps};
  return whole > Time{} ? std::optional(whole) : std::nullopt;
}

// What a backend saves or contention costs does not grow with a slower link, so there the difference is kept, and not
// the ratio.
double scale_for(const ChakraNode& node, Time plain) {
  const double scale = node.comm_scale.value_or(1);
  const double exported_plain = duration_of(node).value_or(plain).real() / scale;
  return plain.real() <= exported_plain ? scale : 1 + (scale - 1) * exported_plain / plain.real();
}

bool is_on_host(const ChakraNode& node) { return node.is_cpu_op || node.type <= NodeType::metadata; }

std::string stream_of(const ChakraNode& node, const ChakraFile& file) {
  // PyTorch's converter may number the stream of a CPU operator, which has none.
  if (node.stream && !(node.is_cpu_op && file.is_from_pytorch)) return fmt::format("stream{}", *node.stream);
  if (is_on_host(node)) return std::string(host_stream);
  if (node.type == NodeType::compute) return "compute";
  if (node.type == NodeType::recv) return "recv";
  return node.type == NodeType::load || node.type == NodeType::store ? "memory" : "comm";
}

class ChakraBuilder {
 public:
  ChakraBuilder(const ChakraSpec& spec, ChakraStreams streams, const TimingModel& timing, ChakraCounts& counts)
      : spec_(spec),
        trace_(*spec.trace),
        has_one_stream_(streams == ChakraStreams::one),
        timing_(timing),
        counts_(counts) {}

  Workload run() && {
    number_stream(std::string(host_stream));
    for (const ChakraTask& task : trace_.tasks) add(task);
    const std::vector<Dag::Vertex> order = issue_order(trace_.dag, claims_, rank_streams_.size());
    std::vector<std::uint32_t> call_of(order.size());
    workload_.calls.reserve(order.size());
    for (const Dag::Vertex task : order) {
      call_of[task] = workload_.calls.size();
      Call& call = workload_.calls.emplace_back(std::move(calls_[task]));
      for (const Dag::Vertex before : trace_.dag.predecessors(task))
        if (before == trace_.tasks[task].sender)
          call.bindings.push_back({received, call_of[before], result});
        else
          call.needs.push_back({call_of[before], result});
    }
    add_warnings();
    return std::move(workload_);
  }

 private:
  // The tensors of a block.
  static constexpr TensorId result = 0;
  static constexpr TensorId received = 1;

  // An operator, and what it takes alone.
  struct Timed {
    Operator op;
    Time duration;
    double error = 0;  // of an estimate that the operator has as its given time
  };

  // Something that a user should know of some nodes.
  struct Doubt {
    std::int64_t count = 0;
    ChakraTask::Member first{};
  };

  void add(const ChakraTask& task) {
    const ChakraTask::Member first = task.members.front();
    const ChakraNode& node = trace_.node(first);
    Timed timed = is_on_host(node)                 ? on_host(task)
                  : node.type <= NodeType::compute ? kernel(task)
                  : is_collective(node)            ? collective(task)
                                                   : end_of_send(task);
    timed.op.name = node.name.empty() ? std::string(timed.op.about().name) : node.name;
    timed.op.origin = "chakra";

    Call call{.prefix = trace_.files.size() > 1 ? fmt::format("r{}.{}.", trace_.rank(first), node.id)
                                                : fmt::format("{}.", node.id),
              .recorded_stream = number_stream(stream_of(node, trace_.files[first.file]))};
    if (call.recorded_stream == 0) timed.op.stream = host_stream;
    call.block = block_of(std::move(timed.op), timed.duration);
    if (timed.error > 0) counts_.errors[call.block] = timed.error;
    const std::uint32_t stream = has_one_stream_ ? std::min(call.recorded_stream, 1U) : call.recorded_stream;
    StreamClaim& claim = claims_.emplace_back(StreamClaim{node.id});
    for (const ChakraTask::Member& member : task.members) {
      call.lead = std::max(call.lead, Time{trace_.node(member).delay_ps.value_or(0)});
      claim.streams.push_back(rank_streams_.try_emplace({member.file, stream}, rank_streams_.size()).first->second);
    }
    claim.duration = call.lead + timed.duration;
    calls_.push_back(std::move(call));
  }

  static Timed given(OpKind kind, PlacementId placement, Time time) {
    return {{.kind = kind, .placement = placement, .time = time, .time_source = "recorded"}, time};
  }

  Timed on_host(const ChakraTask& task) {
    const ChakraNode& node = trace_.node(task.members.front());
    const Time time = node.type == NodeType::metadata ? Time{} : duration_of(node).value_or(Time{});
    if (node.type == NodeType::invalid && !node.is_cpu_op && time > Time{})
      doubt(task, "Nodes that have a duration and no type take it on the host");
    return given(OpKind::host, place(task), time);
  }

  Timed kernel(const ChakraTask& task) {
    const ChakraNode& node = trace_.node(task.members.front());
    const Bytes bytes{node.tensor_size.value_or(0)};
    const std::int64_t flops = node.type == NodeType::compute ? node.num_ops.value_or(0) : 0;
    if (const std::optional<Time> time = duration_of(node); time || (flops == 0 && bytes == Bytes{})) {
      if (!time) doubt(task, "Nodes of the device with no duration and no work take no time");
      ++counts_.recorded_kernels;
      return given(OpKind::compute, place(task), time.value_or(Time{}));
    }
    if (node.type != NodeType::compute) doubt(task, "Loads and stores of remote memory are timed as the device's own");
    Work work;
    (node.type == NodeType::store ? work.write : work.read) = bytes;
    work.mma_ops[timing_.device().multiplies(DType::bf16) ? DType::bf16 : DType::fp16] = static_cast<double>(flops);
    ++counts_.priced_kernels;
    const Operator op{.kind = OpKind::custom, .placement = place(task), .sizes = work};
    return {op, timing_.operator_cost(op, work, {}, {}).duration};
  }

  // The rank that came last to a collective waited for nobody, so its duration is the transfer's.
  std::optional<Time> shortest_duration(const ChakraTask& task) const {
    std::optional<Time> shortest;
    for (const ChakraTask::Member& member : task.members)
      if (const std::optional<Time> time = duration_of(trace_.node(member)))
        shortest = std::min(*time, shortest.value_or(*time));
    return shortest;
  }

  Timed recorded_transfer(OpKind kind, PlacementId placement, Time time) {
    ++counts_.recorded_transfers;
    return given(kind, placement, time);
  }

  Timed priced_transfer(const ChakraTask& task, OpKind kind, PlacementId placement, Bytes bytes,
                        const Footprint& group) {
    const ChakraNode& node = trace_.node(task.members.front());
    const Time plain = plain_time(timing_, kind, bytes, group);
    const double scale = scale_for(node, plain);
    ++counts_.priced_transfers;
    counts_.scaled_transfers += node.comm_scale ? 1 : 0;
    return {{.kind = kind, .placement = placement, .passes = scale, .sizes = Transfer{bytes}}, plain.scaled(scale)};
  }

  Timed collective(const ChakraTask& task) {
    const ChakraNode& node = trace_.node(task.members.front());
    const ChakraCollectiveInfo& about = chakra_collectives.at(*node.comm_type);
    const Ranks& group = trace_.groups[task.group];
    const PlacementId placement = place(task);
    Bytes bytes{node.comm_type == static_cast<int>(ChakraCollective::barrier) ? 1 : 0};
    for (const ChakraTask::Member& member : task.members)
      bytes = std::max(bytes, Bytes{trace_.node(member).comm_size.value_or(0)});
    if (about.sizes_one_shard) bytes = bytes.times(std::ssize(group));

    const std::optional<Time> time = shortest_duration(task);
    const bool wants_price = spec_.prices_transfers && about.has_own_model;
    if (time && (!wants_price || group.size() < 2 || bytes == Bytes{})) {
      if (wants_price && group.empty())
        doubt(task,
              "Collectives keep their recorded times where their ranks are unknown; give every rank's file, or "
              "cluster.devices");
      Timed timed = recorded_transfer(about.has_own_model ? about.kind : OpKind::comm, placement, *time);
      if (about.has_own_model) timed.op.sizes = Transfer{bytes};
      return timed;
    }
    if (group.empty())
      refuse_chakra(trace_.describe(task.members.front()) +
                    " has no duration, and its ranks are unknown; give a folder with every rank's file" +
                    (node.pg_name.empty() ? ", or set cluster.devices" : ""));
    if (bytes == Bytes{} && !node.comm_size)
      refuse_chakra(trace_.describe(task.members.front()) + " has no comm_size and no duration");
    if (group.size() == 1)
      doubt(task,
            "Collectives whose group has one rank take no time, so a file may be cut short or lack the metadata that "
            "lists the group");
    if (!about.has_own_model)
      doubt(task, "Collectives with no duration and no model of their own are priced as the nearest that has one");
    const auto [footprint, is_new] = footprints_.try_emplace(task.group);
    if (is_new) footprint->second = footprint_of(group, timing_.device().tiers);
    Timed timed = priced_transfer(task, about.kind, placement, bytes, footprint->second);
    if (task.members.size() == group.size()) return timed;
    doubt(task, "Collectives are priced with ranks that have no file, and never wait for those");
    if (timing_.lacks_calibration(timed.op))
      pricing_doubts_.insert(fmt::format("{} is not calibrated for collectives.", timing_.device().name));
    if (std::string beyond = beyond_measured_range(timed.op, footprint->second, timing_.device()); !beyond.empty())
      pricing_doubts_.insert(std::move(beyond));
    timed.error = timing_.error_of(timed.op, footprint->second);
    timed.op.time = timed.duration;
    timed.op.time_source = "priced";
    return timed;
  }

  Timed end_of_send(const ChakraTask& task) {
    const ChakraTask::Member member = task.members.front();
    const ChakraNode& node = trace_.node(member);
    const std::optional<Time> time = duration_of(node);
    const std::optional<Rank> peer = peer_of(node);
    if (!peer && !time)
      refuse_chakra(trace_.describe(member) + " has no duration, and no comm_src or comm_dst for its peer");
    if (!peer) {
      doubt(task, "Sends and receives that name no peer keep their recorded times, and wait for no other rank");
      return recorded_transfer(OpKind::comm, place(task), *time);
    }
    if (node.type == NodeType::recv)
      return {{.kind = OpKind::recv,
               .inputs = {received},
               .placement = place(Placement::Mode::receiver, {*peer, trace_.rank(member)}),
               .channel = Channel::receive,
               .sizes = Work{}}};

    if (!time && !node.comm_size) refuse_chakra(trace_.describe(member) + " has no comm_size and no duration");
    const Bytes bytes{node.comm_size.value_or(0)};
    const PlacementId placement = place(Placement::Mode::sender, {trace_.rank(member), *peer});
    Timed timed = time && (!spec_.prices_transfers || bytes == Bytes{})
                      ? recorded_transfer(OpKind::send, placement, *time)
                      : priced_transfer(task, OpKind::send, placement, bytes,
                                        workload_.placements[placement].footprints().front());
    timed.op.channel = Channel::send;
    timed.op.sizes = Transfer{bytes};
    return timed;
  }

  PlacementId place(const ChakraTask& task) {
    Ranks ranks;
    for (const ChakraTask::Member& member : task.members) ranks.push_back(trace_.rank(member));
    return place(ranks.size() > 1 ? Placement::Mode::together : Placement::Mode::apart, ranks);
  }

  PlacementId place(Placement::Mode mode, const Ranks& ranks) {
    const auto [entry, is_new] = placements_.try_emplace({mode, ranks}, workload_.placements.size());
    if (is_new) workload_.placements.emplace_back(mode, std::vector<Ranks>{ranks}, timing_.device().tiers);
    return entry->second;
  }

  std::uint32_t number_stream(const std::string& name) {
    const auto [entry, is_new] = streams_.try_emplace(name, streams_.size());
    if (is_new) workload_.recorded_streams.push_back(name);
    if (streams_.size() > limits::streams)
      refuse_chakra(fmt::format("the trace passes the limit of {} streams", with_commas(limits::streams)));
    return entry->second;
  }

  // A block takes a kilobyte, so kernels of one name and duration share theirs.
  std::size_t block_of(Operator op, Time duration) {
    const std::size_t next = workload_.blocks.size();
    if (std::holds_alternative<std::monostate>(op.sizes)) {
      const auto [entry, is_new] =
          blocks_.try_emplace({duration, op.placement, op.kind, op.stream.empty(), op.name}, next);
      if (!is_new) return entry->second;
    }
    Graph& block = workload_.blocks.emplace_back();
    op.outputs = {block.declare("", {}, Storage::activation)};
    if (!op.inputs.empty()) block.declare("", {}, Storage::activation);
    block.operators.push_back(std::move(op));
    return next;
  }

  void doubt(const ChakraTask& task, std::string_view sentence) {
    ++doubts_.try_emplace(sentence, Doubt{.first = task.members.front()}).first->second.count;
  }

  // PyTorch's converter often has no record of which kernels a collective waits for.
  bool transfers_ignore_kernels() const {
    bool has_collectives = false;
    for (Dag::Vertex task = 0; task < trace_.tasks.size(); ++task) {
      if (!is_collective(trace_.node(task))) continue;
      has_collectives = true;
      for (const Dag::Vertex before : trace_.dag.predecessors(task))
        if (trace_.node(before).type == NodeType::compute && !trace_.node(before).is_cpu_op) return false;
    }
    return trace_.files.front().is_from_pytorch && has_collectives && counts_.recorded_kernels > 0;
  }

  void add_warnings() {
    Words& warnings = workload_.warnings;
    for (const auto& [sentence, doubt] : doubts_)
      warnings.push_back(
          fmt::format("{}: {}{}.", sentence, trace_.describe(doubt.first),
                      doubt.count > 1 ? fmt::format(", and {} more", with_commas(doubt.count - 1)) : ""));
    warnings.insert(warnings.end(), pricing_doubts_.begin(), pricing_doubts_.end());
    if (spec_.prices_transfers && counts_.recorded_transfers > 0 && counts_.priced_transfers == 0)
      warnings.emplace_back("Every transfer keeps its recorded time, so the cluster's interconnect changes nothing.");
    if (transfers_ignore_kernels())
      warnings.emplace_back(
          "No collective of this trace depends on a kernel, so each starts when it is launched, and may overlap more "
          "than it did.");
    std::int64_t dropped = 0;
    for (const ChakraFile& file : trace_.files) dropped += file.dropped_ctrl_deps;
    if (dropped > 0)
      warnings.push_back(
          fmt::format("Control dependencies that lead to no node are left out: {}.", with_commas(dropped)));
    for (const auto& entry : timing_.spec().operators)
      if (std::ranges::none_of(workload_.blocks,
                               [&](const Graph& block) { return block.operators[0].kind_name() == entry.first; }))
        warnings.push_back(fmt::format("timing.operators.{} changes nothing in this trace.", entry.first));
  }

  const ChakraSpec& spec_;
  const ChakraTrace& trace_;
  bool has_one_stream_;  // besides the host's
  const TimingModel& timing_;
  ChakraCounts& counts_;
  std::vector<Call> calls_;  // by task, as are the claims
  std::vector<StreamClaim> claims_;
  std::map<std::string, std::uint32_t> streams_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> rank_streams_;  // by file and stream
  std::map<std::pair<Placement::Mode, Ranks>, PlacementId> placements_;
  std::map<std::uint32_t, Footprint> footprints_;  // by group
  std::map<std::tuple<Time, PlacementId, OpKind, bool, std::string>, std::size_t> blocks_;
  std::map<std::string_view, Doubt> doubts_;
  std::set<std::string> pricing_doubts_;
  Workload workload_;
};

}  // namespace

Workload chakra_workload(const ChakraSpec& spec, ChakraStreams streams, const TimingModel& timing,
                         ChakraCounts& counts) {
  return ChakraBuilder(spec, streams, timing, counts).run();
}

}  // namespace streamsim
