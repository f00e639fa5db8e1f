#include "graph/task_graph.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory_resource>
#include <tuple>
#include <unordered_map>

#include "graph/step_size.h"

namespace streamsim {

// Edges come from a tensor's producer, from `after` and a call's needs, from a framework's launch order, and from the
// written order of the uses of a buffer that something overwrites.
class TaskGraph::Unroller {
 public:
  explicit Unroller(TaskGraph& graph) : graph_(graph), workload_(graph.workload_) {}

  void run() {
    for (const Graph& block : workload_.blocks) {
      first_operator_.push_back(graph_.operators_.size());
      for (const Operator& op : block.operators) graph_.operators_.push_back(&op);
    }
    check_size(size_of(workload_), "workload");
    number_lasting_buffers();
    reserve();
    for (std::uint32_t call = 0; call < workload_.calls.size(); ++call) unroll(call);
    history_of_.resize(graph_.allocations_.size());
    for (TaskId task = 0; task < graph_.size() && !histories_.empty(); ++task) order_around_overwrites(task);
    const auto late = std::ranges::is_sorted_until(edges_, {}, by_consumer);
    std::ranges::sort(late, edges_.end(), {}, by_consumer);
    std::ranges::inplace_merge(edges_, late, {}, by_consumer);
    edges_.erase(std::ranges::unique(edges_).begin(), edges_.end());
    graph_.dag_ = Dag(graph_.size(), edges_);
  }

 private:
  struct Value {
    TaskId producer = no_task;
    BufferId buffer = 0;
  };

  struct Accesses {
    explicit Accesses(std::pmr::memory_resource* arena) : writers(arena), readers(arena), readers_passed(arena) {}

    std::pmr::vector<TaskId> writers;
    std::pmr::vector<TaskId> readers;
    std::pmr::map<PlacementId, std::size_t> readers_passed;  // by placement: how many readers its writes already follow
  };

  // The accesses to one buffer. Those of narrow tasks are kept by rank, as a graph with an operator for each rank would
  // otherwise take quadratic time.
  struct History {
    explicit History(std::pmr::memory_resource* arena) : wide(arena), by_rank(arena) {}

    Accesses wide;
    std::pmr::map<Rank, Accesses> by_rank;
  };

  static std::pair<TaskId, TaskId> by_consumer(const Dag::Edge& edge) { return {edge.second, edge.first}; }

  static constexpr BufferId unassigned = std::numeric_limits<BufferId>::max();

  // Buffers that outlast a call get one number if they are of one name, size and storage.
  void number_lasting_buffers() {
    std::map<std::tuple<Storage, Bytes, std::string_view>, std::uint32_t> numbers;
    for (const Graph& block : workload_.blocks) {
      std::vector<std::uint32_t>& of_block = numbers_.emplace_back(block.buffers.size());
      for (BufferId local = 0; local < block.buffers.size(); ++local)
        if (const Buffer& buffer = block.buffers[local]; buffer.storage != Storage::activation)
          of_block[local] =
              numbers.try_emplace({buffer.storage, buffer.bytes, buffer.name}, numbers.size()).first->second;
    }
  }

  void reserve() {
    std::vector<std::size_t> uses_in;  // by block, at most
    for (const Graph& block : workload_.blocks) {
      std::size_t& uses = uses_in.emplace_back();
      for (const Operator& op : block.operators) uses += op.inputs.size() + op.outputs.size();
    }
    std::size_t tasks = 0;
    std::size_t tensors = 0;
    std::size_t uses = 0;
    for (const Call& call : workload_.calls) {
      tasks += workload_.blocks[call.block].operators.size();
      tensors += workload_.blocks[call.block].tensors.size();
      uses += uses_in[call.block] + call.needs.size();
    }
    graph_.tasks_.reserve(tasks);
    graph_.first_use_.reserve(tasks + 1);
    graph_.uses_.reserve(uses);
    values_.reserve(tensors);
    edges_.reserve(uses);
  }

  BufferId allocate(const Call& call, BufferId local) {
    const Buffer& buffer = workload_.blocks[call.block].buffers[local];
    const auto next = static_cast<BufferId>(graph_.allocations_.size());
    if (buffer.storage != Storage::activation) {
      const auto owner = static_cast<std::uint64_t>(buffer.storage == Storage::input ? call.part : call.repeat);
      const auto [entry, is_new] = shared_.try_emplace(owner << 32U | numbers_[call.block][local], next);
      if (!is_new) return entry->second;
    }
    graph_.allocations_.push_back({buffer.bytes, buffer.storage});
    return next;
  }

  void unroll(std::uint32_t index) {
    const Call& call = workload_.calls[index];
    const Graph& block = workload_.blocks[call.block];
    first_value_.push_back(values_.size());
    values_.resize(values_.size() + block.tensors.size());
    const std::span<Value> values = std::span(values_).last(block.tensors.size());

    buffers_.assign(block.buffers.size(), unassigned);
    for (const Binding& binding : call.bindings) {
      const Value& fed = values[binding.input] = values_[first_value_[binding.call] + binding.output];
      buffers_[block.tensors[binding.input].buffer] = fed.buffer;
      graph_.allocations_[fed.buffer].is_result = false;
    }
    for (BufferId local = 0; local < buffers_.size(); ++local)
      if (buffers_[local] == unassigned) buffers_[local] = allocate(call, local);
    for (TensorId tensor = 0; tensor < values.size(); ++tensor)
      values[tensor].buffer = buffers_[block.tensors[tensor].buffer];

    needed_.clear();
    std::uint32_t op_index = first_operator_[call.block];
    for (const Operator& op : block.operators) {
      const std::size_t first_edge = edges_.size();
      if (&op == &block.operators.front())
        for (const Need& need : call.needs) needed_.push_back(values_[first_value_[need.call] + need.tensor].producer);
      if (&op == &block.operators.back())
        for (const Need& need : call.needs)
          graph_.uses_.push_back({values_[first_value_[need.call] + need.tensor].buffer, BufferUse::read});
      add_task({op_index++, index, op.placement}, op, values);
      if (edges_.size() > first_edge + 1) std::ranges::sort(edges_.begin() + first_edge, edges_.end());
    }
    for (const TensorId output : block.outputs)
      graph_.allocations_[values[output].buffer].is_result = workload_.keeps_results;
  }

  void add_task(Task task, const Operator& op, std::span<Value> values) {
    const TaskId id = graph_.size();
    if (op.kind == OpKind::recv) task.sender = values[op.inputs[0]].producer;
    graph_.tasks_.push_back(task);
    for (const TaskId producer : needed_) link(producer, id);
    const KindInfo& kind = op.about();
    if (kind.role == Role::compute || kind.role == Role::host) needed_.clear();
    if (op.launch_order != LaunchOrder::free) keep_launch_order(id, op.launch_order);
    for (const TensorId input : op.inputs) {
      link(values[input].producer, id);
      graph_.uses_.push_back({values[input].buffer, BufferUse::read});
    }
    for (const TensorId earlier : op.after) link(values[earlier].producer, id);
    for (const TensorId output : op.outputs) {
      values[output].producer = id;
      if (kind.family == Family::view) continue;
      const auto is_under_it = [&](TensorId input) { return values[input].buffer == values[output].buffer; };
      const bool overwrites = op.in_place && std::ranges::any_of(op.inputs, is_under_it);
      graph_.uses_.push_back({values[output].buffer, overwrites ? BufferUse::overwrite : BufferUse::write});
      if (overwrites) keep_history_of(values[output].buffer);
    }
    graph_.first_use_.push_back(graph_.uses_.size());
  }

  void keep_history_of(BufferId buffer) {
    history_of_.resize(graph_.allocations_.size());
    if (!history_of_[buffer]) history_of_[buffer] = &histories_.emplace_back(&arena_);
  }

  // The task follows the latest one that holds the launch order on its pipeline stage, or on both if it joins two.
  void keep_launch_order(TaskId task, LaunchOrder order) {
    const Placement& placement = graph_.placement(task);
    auto holder = order_holders_.try_emplace(placement.ranks().front(), no_task).first;
    for (; holder != order_holders_.end() && holder->first <= placement.ranks().back(); ++holder) {
      if (holder->first != placement.ranks().front() && !placement.holds(holder->first)) continue;
      link(holder->second, task);
      if (order == LaunchOrder::holds) holder->second = task;
    }
  }

  bool is_narrow(TaskId task) const {
    constexpr std::size_t many_placements = 64;
    return workload_.placements.size() > many_placements && graph_.placement(task).ranks().size() <= 2;
  }

  void order_around_overwrites(TaskId task) {
    for (const BufferUse& use : graph_.uses(task)) {
      if (!history_of_[use.buffer] || graph_.op(task).about().family == Family::view) continue;
      History& history = *history_of_[use.buffer];
      follow(history.wide, task, use.access);
      if (!is_narrow(task)) {
        for (auto& [rank, accesses] : history.by_rank) follow(accesses, task, use.access);
        join(history.wide, task, use.access);
        continue;
      }
      for (const Rank rank : graph_.placement(task).ranks()) {
        Accesses& accesses = history.by_rank.try_emplace(rank, &arena_).first->second;
        follow(accesses, task, use.access);
        join(accesses, task, use.access);
      }
    }
  }

  void follow(Accesses& earlier, TaskId task, BufferUse::Access access) {
    for (const TaskId writer : earlier.writers) link(writer, task);
    if (access != BufferUse::overwrite) return;
    for (std::size_t& next = earlier.readers_passed[graph_[task].placement]; next < earlier.readers.size(); ++next)
      link(earlier.readers[next], task);
    // This write stands in for earlier ones only on the ranks that it runs on.
    std::erase_if(earlier.writers,
                  [&](TaskId writer) { return graph_.placement(task).covers(graph_.placement(writer)); });
  }

  static void join(Accesses& accesses, TaskId task, BufferUse::Access access) {
    if (access == BufferUse::read) accesses.readers.push_back(task);
    if (access == BufferUse::overwrite) accesses.writers.push_back(task);
  }

  void link(TaskId from, TaskId to) {
    if (from == no_task || from == to) return;
    if (from == graph_[to].sender || share_a_rank(graph_[from].placement, graph_[to].placement))
      edges_.emplace_back(from, to);
  }

  bool share_a_rank(PlacementId a, PlacementId b) {
    if (a == b) return true;
    const auto [entry, is_new] = meetings_.try_emplace(std::uint64_t{a} << 32U | b);
    if (is_new) entry->second = workload_.placements[a].meets(workload_.placements[b]);
    return entry->second;
  }

  TaskGraph& graph_;
  const Workload& workload_;
  std::vector<std::uint32_t> first_operator_;  // by block
  std::vector<std::size_t> first_value_;       // by call
  std::vector<Value> values_;
  std::vector<Dag::Edge> edges_;
  std::vector<std::vector<std::uint32_t>> numbers_;  // by block and buffer
  std::vector<BufferId> buffers_;                    // of the call being unrolled
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<std::uint64_t, BufferId> shared_{&arena_};  // by owner and number
  std::deque<History> histories_;
  std::vector<History*> history_of_;                  // by buffer; null unless something overwrites it
  std::vector<TaskId> needed_;                        // by the call's tasks, up to its first kernel
  std::map<Rank, TaskId> order_holders_;              // by the first rank of the stage
  std::unordered_map<std::uint64_t, bool> meetings_;  // by pair of placements
};

TaskGraph::TaskGraph(Workload workload) : workload_(std::move(workload)) { Unroller(*this).run(); }

}  // namespace streamsim
