#include "frontends/dataflow/lane_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "cost/kernels/lane.h"
#include "frontends/dataflow/dataflow_rules.h"
#include "frontends/dataflow/dataflow_tasks.h"
#include "schedule/search/jobs.h"

namespace streamsim {
namespace {

Work work_of(const Stage& stage, std::int64_t items) {
  return stage.per_item->work.scaled(static_cast<double>(items)) += stage.per_task->work;
}

std::string launch_name(const std::string& kernel) { return "launch " + kernel; }

class LaneJobBuilder {
 public:
  LaneJobBuilder(const Cluster& cluster, const TimingModel& timing, const DataflowSpec& program, KernelForm form)
      : cluster_(cluster),
        program_(program),
        is_persistent_(form == KernelForm::persistent),
        model_(timing.lanes()),
        tasks_(expand(program)),
        value_of_(tasks_.size()),
        end_of_(tasks_.size()),
        lane_free_(*program.lanes) {
    for (int lane = 0; lane < *program.lanes; ++lane) built_.schedule.streams.push_back(fmt::format("lane{}", lane));
    for (const Stage& stage : program.stages) bytes_.push_back(value_bytes(program, stage.output));
    graph_.operators.reserve(tasks_.size());
  }

  // Each lane takes its tasks in the order in which their inputs would be ready, were there no contention.
  LaneJob build() && {
    std::vector<std::vector<std::uint32_t>> readers(tasks_.size());
    std::vector<std::size_t> missing(tasks_.size());
    std::set<std::tuple<std::size_t, Time, std::uint32_t>> ready;  // kernel, time and task
    for (std::uint32_t task = 0; task < tasks_.size(); ++task) {
      for (const std::uint32_t input : tasks_[task].inputs) readers[input].push_back(task);
      missing[task] = tasks_[task].inputs.size();
      if (missing[task] == 0) ready.emplace(kernel_of(task), Time{}, task);
    }
    for (std::optional<std::size_t> running; !ready.empty();) {
      const auto [kernel, time, task] = ready.extract(ready.begin()).value();
      if (std::exchange(running, kernel) != kernel) launch(tasks_[task].stage);
      add_task(task, time);
      if (readers[task].empty()) graph_.outputs.push_back(value_of_[task]);
      for (const std::uint32_t reader : readers[task])
        if (--missing[reader] == 0) ready.emplace(kernel_of(reader), inputs_ready(reader), reader);
    }
    return finish();
  }

 private:
  std::size_t kernel_of(std::uint32_t task) const { return is_persistent_ ? 0 : tasks_[task].stage; }

  Time inputs_ready(std::uint32_t task) const {
    Time latest;
    for (const std::uint32_t input : tasks_[task].inputs) latest = std::max(latest, end_of_[input]);
    return latest;
  }

  // A launch waits for every task of the previous kernel, and every task of its own kernel waits for it.
  void launch(std::size_t stage) {
    const Cost cost = model_.launch();
    if (in_kernel_.empty() && cost.duration == Time{}) return;
    if (!in_kernel_.empty()) built_.schedule.barriers.push_back(graph_.operators.size());
    Operator op{.name = launch_name(is_persistent_ ? "all" : program_.stages[stage].name),
                .after = std::exchange(in_kernel_, {}),
                .whole = "launch",
                .new_kind = "launch",
                .tags = Tag::launch};
    launch_ = {add(std::move(op), {LaneRole::launch, stage}, 0, cost, {})};
    std::ranges::fill(lane_free_, std::ranges::max(lane_free_) + cost.duration);
  }

  // A kernel's end leaves its values in memory. Within a kernel they may stay on a lane or in a cluster.
  Handoff handoff_to(const LaneTask& task) {
    Handoff values;
    const Stage* source = source_of(program_, program_.stages[task.stage]);
    for (const std::uint32_t input : task.inputs) {
      const LaneTask& from = tasks_[input];
      const bool same_kernel = is_persistent_ || from.stage == task.stage;
      if (same_kernel && from.lane == task.lane) continue;
      const Stage& placer = source->kind == StageKind::reduce ? program_.stages.front() : *source;
      const bool asks = same_kernel && (source->via == Via::cluster || placer.placement == LanePlacement::cluster);
      const bool is_near = from.lane / program_.cluster_size == task.lane / program_.cluster_size;
      (asks && is_near ? values.within_cluster : values.through_memory) += bytes_[from.stage];
      if (asks && !is_near && source->via) leave_their_cluster_.insert(source->name);
    }
    return values;
  }

  void add_task(std::uint32_t index, Time ready) {
    const LaneTask& task = tasks_[index];
    const Stage& stage = program_.stages[task.stage];
    Operator op{.name = task.name,
                .kind = OpKind::custom,
                .after = launch_,
                .whole = stage.name,
                .new_kind = std::string(name_of(stage.kind))};
    for (const std::uint32_t input : task.inputs) op.inputs.push_back(value_of_[input]);
    Time& clock = lane_free_[task.lane];
    clock = std::max(clock, ready);

    const Handoff values = handoff_to(task);
    if (values.through_memory + values.within_cluster > Bytes{} && program_.handoff != Time{}) {
      const Cost cost = model_.handoff(values, program_.handoff);
      op.after = {add({.name = "handoff to " + task.name,
                       .kind = OpKind::comm,
                       .inputs = op.inputs,
                       .after = launch_,
                       .whole = "handoff to " + stage.name,
                       .new_kind = "handoff"},
                      {LaneRole::handoff, task.stage}, task.lane, cost, {})};
      clock += cost.duration;
    }
    const Cost cost =
        model_.task(stage.per_task->time + stage.per_item->time.times(task.items), work_of(stage, task.items));
    value_of_[index] = add(std::move(op), {LaneRole::work, task.stage}, task.lane, cost,
                           TensorType::dense({bytes_[task.stage].count}, DType::int8));
    in_kernel_.push_back(value_of_[index]);
    end_of_[index] = clock += cost.duration;
  }

  TensorId add(Operator op, LaneRole role, int lane, const Cost& cost, const TensorType& value) {
    op.stream = built_.schedule.streams[lane];
    built_.schedule.stream_of.push_back(lane);
    built_.roles.push_back(role);
    costs_.push_back(cost);
    return graph_.add(std::move(op), {.outputs = {value}}).front();
  }

  LaneJob finish() {
    Workload workload{.calls = {Call{}}};
    workload.placements.emplace_back(Placement::Mode::apart, std::vector<Ranks>{rank_range(0, cluster_.devices)},
                                     cluster_.device.tiers);
    workload.blocks.push_back(std::move(graph_));
    for (const std::string& name : leave_their_cluster_)
      workload.warnings.push_back(fmt::format(
          "Some shards of '{}' leave their cluster, so they pass through memory; 'placement: cluster' on the maps "
          "around it keeps them in.",
          name));
    Job& job = built_.job = unpriced_job(std::move(workload), cluster_);
    constexpr double lane_error = 0.25;  // no measurement of a persistent kernel is behind its tasks' times
    for (Cost& cost : costs_) cost.error = cost.bound == Bound::given ? 0 : lane_error;
    job.costs = std::make_shared<const CostTable>(std::move(costs_));
    built_.schedule.order.resize(job.graph->size());
    std::iota(built_.schedule.order.begin(), built_.schedule.order.end(), 0);
    return std::move(built_);
  }

  const Cluster& cluster_;
  const DataflowSpec& program_;
  bool is_persistent_;
  LaneModel model_;
  std::vector<LaneTask> tasks_;
  std::vector<TensorId> value_of_;  // by lane task
  std::vector<Time> end_of_;        // likewise, as planned
  std::vector<Time> lane_free_;
  std::vector<Bytes> bytes_;      // of each stage's value
  std::vector<TensorId> launch_;  // of the running kernel, if it has one
  std::vector<TensorId> in_kernel_;
  std::set<std::string> leave_their_cluster_;
  Graph graph_;
  std::vector<Cost> costs_;
  LaneJob built_;
};

}  // namespace

LaneJob make_lane_job(const Cluster& cluster, const TimingModel& timing, const ScheduleSpec& schedule,
                      const DataflowSpec& program, KernelForm form) {
  LaneJob built = LaneJobBuilder(cluster, timing, program, form).build();
  built.job.rules = timing.lane_rules(schedule.sync_overhead);
  return built;
}

KernelForm written_form(const ScheduleSpec& schedule, const DataflowSpec& program) {
  const auto launches_a_stage = [&](const StepSpec& step) {
    const auto is_its_target = [&](const Stage& stage) { return step.target == launch_name(stage.name); };
    return step.kind == Step::run && std::ranges::any_of(program.stages, is_its_target);
  };
  return schedule.policy == Policy::serial || std::ranges::count_if(schedule.program, launches_a_stage) > 1
             ? KernelForm::kernel_per_stage
             : KernelForm::persistent;
}

}  // namespace streamsim
