#include "report/export/chakra.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.h"
#include "engine/engine.h"
#include "engine/launches.h"
#include "frontends/chakra/transfers.h"
#include "frontends/replay/replay_summary.h"
#include "schedule/search/jobs.h"

namespace streamsim {
namespace {

using ChakraIds = std::vector<std::uint64_t>;

std::uint64_t nearest_microsecond(Time time) {
  return (time.count + microseconds(1).count / 2) / microseconds(1).count;
}

// ASTRA-sim's roofline divides by both figures.
std::int64_t at_least_one(double amount) { return checked_round(std::clamp(amount, 1.0, 1e18)); }

const Transfer* transfer_in(const Operator& op) {
  const auto* fused = std::get_if<FusedMatmul>(&op.sizes);
  return fused ? &fused->transfer : std::get_if<Transfer>(&op.sizes);
}

// What the files of all ranks share. Every rank is simulated here, as each needs its own times.
struct ChakraStep {
  ChakraStep(const Setup& setup, const Outcome& outcome)
      : program(outcome.program),
        job(refolded(outcome.job, setup.cluster, program, false)),
        timeline(execute(job, program)),
        timing(setup.cluster.device, setup.timing),
        devices(setup.cluster.devices) {
    group_numbers.emplace(rank_range(0, devices), 0);
    for (const Placement& placement : job.graph->workload().placements) {
      std::map<Rank, std::size_t>& groups = group_of.emplace_back();
      for (std::size_t group = 0; group < placement.groups().size() && placement.mode() != Placement::Mode::apart;
           ++group)
        for (const Rank rank : placement.runners_of(group)) groups[rank] = group;
    }
  }

  const Program& program;
  Job job;
  Timeline timeline;
  TimingModel timing;
  int devices;
  std::vector<std::map<Rank, std::size_t>> group_of;  // by placement and rank
  std::map<Ranks, std::size_t> group_numbers;         // 0 is every rank, as ASTRA-sim has it
  const ReplaySummary* replay = nullptr;
  bool has_absent_ranks = false;
  bool has_unsized_transfers = false;
  bool has_parallel_kernels = false;
};

// A node depends on the last one of its stream, and on those that the stream has waited for since. That keeps the
// schedule in a reader that knows nothing of streams.
class ChakraRankWriter {
 public:
  ChakraRankWriter(ChakraStep& step, int simulated)
      : step_(step),
        graph_(*step.job.graph),
        simulated_(simulated),
        rank_(step.job.folding->ranks()[simulated].rank),
        behind_(step.program.streams.size()) {}

  std::string run() && {
    for (const Step& each : step_.program.parts[step_.job.folding->ranks()[simulated_].part].steps) {
      if (step_.job.rules.has_host) host_ += host_cost(step_.job, each);
      switch (each.kind) {
        case Step::run: add_task(each); break;
        case Step::record: behind_event_[each.target] = behind_[each.stream]; break;
        case Step::wait: merge(behind_[each.stream], behind_event_[each.target]); break;
        case Step::barrier: barrier(); break;
      }
    }
    std::string file;
    append_record(file, ChakraHeader{step_.devices});
    // Nothing may depend on this node: ASTRA-sim issues it first for its id, and would not go on to its successors.
    if (!groups_.empty())
      append_record(file, ChakraNode{.name = "## process_group:init ##",
                                     .type = ChakraNode::Type::metadata,
                                     .input_values = "['[" + join(groups_) + "]']",
                                     .is_cpu_op = true});
    return file + nodes_;
  }

 private:
  static void merge(ChakraIds& ids, const ChakraIds& more) {
    ChakraIds both;
    std::ranges::set_union(ids, more, std::back_inserter(both));
    ids = std::move(both);
  }

  void barrier() {
    ChakraIds all;
    for (const ChakraIds& ids : behind_) merge(all, ids);
    std::ranges::fill(behind_, all);
  }

  // Each stream carries its rounding over to its next node, so that thousands of short kernels keep their sum.
  std::uint64_t add(ChakraNode node, Time start, Time end) {
    Time& busy = busy_[node.stream];
    node.id = ends_.size();
    node.start_time_micros = nearest_microsecond(start);
    node.duration_micros = nearest_microsecond(busy + (end - start)) - nearest_microsecond(busy);
    node.duration_ps = (end - start).count;
    busy += end - start;
    ends_.push_back(end);
    append_record(nodes_, node);
    return node.id;
  }

  void add_launch(const std::string& name) {
    if (const Time issued = launch_.empty() ? Time{} : ends_[launch_.front()]; host_ > issued)
      launch_ = {
          add({.name = "launch " + name, .type = ChakraNode::Type::compute, .data_deps = launch_, .is_cpu_op = true},
              issued, host_)};
  }

  void add_task(const Step& run) {
    const TaskId task = run.target;
    const Operator& op = graph_.op(task);
    const KindInfo& kind = op.about();
    const int participant = step_.job.participant_index(task, simulated_);
    const Span& span = step_.timeline.spans[step_.job.folding->instance(task, participant)];
    const bool is_alone = step_.job.participants(task)[participant].members == 1;
    const bool is_idle =
        (kind.family == Family::view && kind.role != Role::host) || (kind.family == Family::collective && is_alone);
    if (is_idle && span.start == span.end) return;

    ChakraNode node{.name = graph_.name(task), .type = ChakraNode::Type::compute, .data_deps = behind_[run.stream]};
    add_launch(node.name);
    merge(node.data_deps, launch_);
    Time unblocked;
    for (const std::uint64_t id : node.data_deps) unblocked = std::max(unblocked, ends_[id]);
    if (span.ready > unblocked) node.delay_ps = (span.ready - unblocked).count;
    node.is_cpu_op = kind.role == Role::host;
    if (!node.is_cpu_op || op.stream.empty()) node.stream = run.stream;

    ChakraIds& behind = behind_[run.stream] = {};
    if (kind.role != Role::comm) {
      const Work& work = step_.job.cost(task, step_.job.participants(task)[participant]).work;
      behind.push_back(add(with_work(node, work), span.start, span.end));
      if (!node.is_cpu_op) note_kernel(span);
    }
    if (!kind.communicates()) return;
    // A fused kernel's collective runs beside it, for as long.
    if (kind.family == Family::fused) node.stream = run.stream + behind_.size();
    if (op.kind == OpKind::send || op.kind == OpKind::recv)
      make_end_of_send(node, task, span.end - span.start);
    else
      make_collective(node, task, span.end - span.start);
    behind.push_back(add(std::move(node), span.start, span.end));
  }

  static ChakraNode with_work(ChakraNode node, const Work& work) {
    const double flops = work.total_mma_ops() + work.total_vector_ops();
    if (flops == 0 && work.traffic() == Bytes{}) return node;
    node.num_ops = at_least_one(flops);
    node.tensor_size = at_least_one(work.traffic().real());
    return node;
  }

  void note_kernel(const Span& span) {
    if (span.start == span.end) return;
    step_.has_parallel_kernels = step_.has_parallel_kernels || (span.start < kernel_.end && kernel_.start < span.end);
    if (span.end > kernel_.end) kernel_ = span;
  }

  Ranks group_in(TaskId task) const {
    const std::map<Rank, std::size_t>& groups = step_.group_of[graph_[task].placement];
    return groups.empty() ? Ranks{rank_} : graph_.placement(task).groups()[groups.at(rank_)];
  }

  void scale(ChakraNode& node, OpKind kind, Bytes bytes, const Ranks& group, Time duration) const {
    const Time plain = plain_time(step_.timing, kind, bytes, footprint_of(group, step_.timing.device().tiers));
    if (plain != duration && plain > Time{}) node.comm_scale = share(std::max(duration, Time{1}), plain);
  }

  void make_end_of_send(ChakraNode& node, TaskId task, Time duration) {
    const bool sends = graph_[task].sender == no_task;
    const TaskId send = sends ? task : graph_[task].sender;
    const Transfer* transfer = transfer_in(graph_.op(send));
    const Ranks ends = group_in(task);
    node.type = sends ? ChakraNode::Type::send : ChakraNode::Type::recv;
    node.comm_size = transfer ? transfer->bytes.count : 0;
    node.comm_src = ends.front();
    node.comm_dst = ends.back();
    node.comm_tag = send;
    if (node.comm_size == 0)
      step_.has_unsized_transfers = true;
    else if (sends)
      scale(node, OpKind::send, transfer->bytes, ends, duration);
  }

  // What a replay's trace says of a comm kernel. Its ranks with a file must all have met in it, or a reader would hang.
  const RecordedCollective* recorded_as(TaskId task, const Ranks& members) const {
    const RecordedCollective* recorded = step_.replay ? step_.replay->collective_of(task) : nullptr;
    if (recorded == nullptr || !recorded->kind) return nullptr;
    Ranks written = recorded->ranks;
    std::erase_if(written, [&](Rank rank) { return rank >= step_.devices; });
    std::ranges::sort(written);
    return written == members ? recorded : nullptr;
  }

  // A transfer that has only a time becomes a broadcast, the one collective whose duration ASTRA-sim keeps.
  void make_collective(ChakraNode& node, TaskId task, Time duration) {
    const Operator& op = graph_.op(task);
    OpKind kind = op.about().family == Family::fused ? collective_in(op.kind) : op.kind;
    const Transfer* transfer = transfer_in(op);
    Bytes bytes = transfer ? transfer->bytes : Bytes{};
    Ranks group = group_in(task);
    std::ranges::sort(group);
    if (const RecordedCollective* recorded = recorded_as(task, group)) {
      kind = recorded->kind.value_or(kind);
      bytes = recorded->bytes;
      group = recorded->ranks;
      std::ranges::sort(group);
      step_.has_absent_ranks = step_.has_absent_ranks || group.back() >= step_.devices;
    }
    node.type = ChakraNode::Type::collective;
    node.pg_name = name_of_group(group);
    const auto* about = std::ranges::find_if(
        chakra_collectives, [&](const ChakraCollectiveInfo& each) { return each.kind == kind && each.has_own_model; });
    if (about == chakra_collectives.end() || bytes == Bytes{} || group.size() == 1) {
      node.comm_type = static_cast<int>(ChakraCollective::broadcast);
      node.comm_size = 0;
      step_.has_unsized_transfers = true;
      return;
    }
    const std::int64_t shards = about->sizes_one_shard ? std::ssize(group) : 1;
    node.comm_type = about - chakra_collectives.begin();
    node.comm_size = ceil_div(bytes.count, shards);
    if (transfer) scale(node, kind, Bytes{*node.comm_size}.times(shards), group, duration);
  }

  std::string name_of_group(const Ranks& group) {
    const std::size_t number = step_.group_numbers.try_emplace(group, step_.group_numbers.size()).first->second;
    if (number > 0 && listed_.insert(number).second) {
      Words ranks;
      for (const Rank rank : group) ranks.push_back(std::to_string(rank));
      groups_.push_back(fmt::format(R"({{"pg_name": "{}", "ranks": [{}]}})", number, join(ranks)));
    }
    return std::to_string(number);
  }

  ChakraStep& step_;
  const TaskGraph& graph_;
  int simulated_;
  Rank rank_;
  std::vector<ChakraIds> behind_;  // by stream: the nodes that its next one must follow
  std::map<EventId, ChakraIds> behind_event_;
  Time host_;                                 // when the host has issued the steps so far
  ChakraIds launch_;                          // the latest, if any
  std::vector<Time> ends_{Time{}};            // by id; 0 is the metadata's
  std::map<ChakraNode::Integer, Time> busy_;  // by stream
  Span kernel_;                               // that ends last so far
  std::set<std::size_t> listed_;
  Words groups_;  // in JSON
  std::string nodes_;
};

void check_export_size(const TaskGraph& graph, int devices) {
  constexpr std::int64_t most_files = 65'536;
  if (devices > most_files)
    throw InputError(fmt::format("--chakra writes a file for each rank, and {} pass its limit of {}",
                                 counted(devices, "rank"), with_commas(most_files)));
  std::int64_t nodes = 0;
  for (TaskId task = 0; task < graph.size(); ++task) nodes += std::ssize(graph.placement(task).ranks());
  if (nodes > limits::instances)
    throw InputError(
        fmt::format("--chakra writes every rank's operators, and {} pass its limit of {}; take fewer "
                    "layers, micro-batches or replicas",
                    with_commas(nodes), with_commas(limits::instances)));
}

}  // namespace

Words export_chakra(const Setup& setup, const Result& result,
                    const std::function<void(Rank, const std::string& bytes)>& write) {
  check_export_size(*result.outcome.job.graph, setup.cluster.devices);
  ChakraStep step(setup, result.outcome);
  step.replay = dynamic_cast<const ReplaySummary*>(result.summary.get());
  for (int simulated = 0; const SimulatedRank& each : step.job.folding->ranks())
    write(each.rank, ChakraRankWriter(step, simulated++).run());
  Words notes;
  if (step.has_unsized_transfers)
    notes.emplace_back(
        "some transfers have a time but no size, so --chakra writes such a collective as a broadcast of that duration, "
        "and such a send with no bytes");
  if (step.has_absent_ranks)
    notes.emplace_back("some collectives have ranks with no trace, and ASTRA-sim needs a file for each of those too");
  if (step.has_parallel_kernels)
    notes.emplace_back("some kernels run side by side, and ASTRA-sim will run them one at a time");
  return notes;
}

}  // namespace streamsim
