#include "frontends/dataflow/dataflow_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.h"
#include "core/parallel.h"
#include "frontends/dataflow/dataflow_fingerprint.h"
#include "frontends/dataflow/dataflow_rules.h"
#include "frontends/dataflow/dataflow_tasks.h"
#include "schedule/lower_bound.h"
#include "schedule/synchronise.h"
#include "schedule/verify/verify.h"

namespace streamsim {
namespace {

// Powers of two, and the sizes whose pieces just fill whole waves of lanes, from the coarsest down.
std::vector<std::int64_t> splits_to_try(const DataflowSpec& program, const Stage& stage) {
  constexpr std::int64_t filled_waves = 4;
  constexpr std::int64_t most_added_waves = 8;
  const std::int64_t lanes = *program.lanes;
  const std::int64_t longest = std::ranges::max(program.ranges.at(stage.range));
  const std::int64_t unsplit = piece_count(program, stage, split_none);
  const auto finest_within = [&](std::int64_t pieces) {
    std::int64_t low = 1;
    for (std::int64_t high = longest; low < high;) {
      const std::int64_t middle = (low + high) / 2;
      if (piece_count(program, stage, middle) <= pieces)
        high = middle;
      else
        low = middle + 1;
    }
    return low;
  };
  std::set<std::int64_t, std::greater<>> sizes;
  for (std::int64_t wave = 0; wave < filled_waves; ++wave)
    sizes.insert(finest_within((ceil_div(unsplit, lanes) + wave) * lanes));
  const std::int64_t finest = finest_within(unsplit + most_added_waves * lanes);
  for (std::int64_t size = 1; size < longest; size *= 2)
    if (size >= finest) sizes.insert(size);
  sizes.erase(longest);
  std::vector<std::int64_t> splits{split_none};
  splits.insert(splits.end(), sizes.begin(), sizes.end());
  return splits;
}

// A program with nothing left open, and how it ran.
struct Tuned {
  DataflowSpec program;
  std::vector<LaneRole> roles;
  Outcome outcome;
  std::size_t candidate = 0;
};

// Varies one open key at a time, and keeps the best, until none helps.
class Tuner {
 public:
  Tuner(const Setup& setup, const DataflowSpec& open, KernelForm form, int jobs, DataflowChoice& log)
      : setup_(setup), open_(open), form_(form), jobs_(jobs), log_(log) {}

  Tuned run(const DataflowSpec& start) && {
    tried_.insert(name_of(start));
    enter(simulate(start));
    for (std::size_t before = 0; std::exchange(before, tried_.size()) != tried_.size();)
      for (std::size_t stage = 0; stage < open_.stages.size(); ++stage) try_all(variants(stage));
    return std::move(*best_);
  }

 private:
  std::string name_of(const DataflowSpec& program) const {
    std::string name = form_ == KernelForm::persistent ? "persistent" : "kernel per stage";
    for (const Stage& stage : program.stages) {
      if (stage.split)
        name += fmt::format(", {} {}", stage.name,
                            stage.split == split_none ? "unsplit" : fmt::format("split {}", *stage.split));
      if (stage.shape) name += fmt::format(", {}", streamsim::name_of(*stage.shape));
    }
    return name;
  }

  std::vector<DataflowSpec> variants(std::size_t index) const {
    std::vector<DataflowSpec> programs;
    const Stage& stage = open_.stages[index];
    if (stage.split == split_auto)
      for (const std::int64_t split : splits_to_try(open_, stage))
        programs.emplace_back(best_->program).stages[index].split = split;
    if (stage.shape == ReduceShape::automatic)
      for (const ReduceShape shape : {ReduceShape::flat, ReduceShape::tree, ReduceShape::chain})
        programs.emplace_back(best_->program).stages[index].shape = shape;
    return programs;
  }

  // In batches of a fixed size, so that where the budget ends does not depend on the threads.
  void try_all(std::vector<DataflowSpec> programs) {
    constexpr std::size_t batch = 4;
    constexpr std::array<std::int64_t, 3> budgets{50'000, 400'000, 10'000'000};
    std::erase_if(programs, [&](const DataflowSpec& program) { return !tried_.insert(name_of(program)).second; });
    for (std::size_t first = 0; first < programs.size(); first += batch) {
      if (spent_ > budgets.at(static_cast<std::size_t>(setup_.schedule.effort)))
        return warn("The search ran out of its budget before it had tried every split; see schedule.effort.");
      std::vector<std::optional<Tuned>> tried(std::min(batch, programs.size() - first));
      parallel_for(tried.size(), jobs_, [&](std::size_t i) { tried[i] = simulate_within_limits(programs[first + i]); });
      for (std::optional<Tuned>& tuned : tried) {
        if (tuned)
          enter(std::move(*tuned));
        else
          warn("The search left out candidates that would pass the limits of a program.");
      }
    }
  }

  Tuned simulate(const DataflowSpec& program) const {
    LaneJob lanes = make_lane_job(setup_.cluster, TimingModel(setup_.cluster.device, setup_.timing), setup_.schedule,
                                  program, form_);
    Outcome outcome{.policy = form_ == KernelForm::persistent ? Policy::search : Policy::serial,
                    .job = lanes.job,
                    .program = synchronise(lanes.job, lanes.schedule)};
    outcome.timeline = verify_and_execute(outcome.job, outcome.program);
    return {program, std::move(lanes.roles), std::move(outcome)};
  }

  // The starting program has run, so a variant can only fail by being too large.
  std::optional<Tuned> simulate_within_limits(const DataflowSpec& program) const {
    try {
      return simulate(program);
    } catch (const ScenarioError&) {
      return {};
    }
  }

  void enter(Tuned tuned) {
    std::vector<Candidate>& candidates = log_.choice.candidates;
    const Time makespan = tuned.outcome.timeline.makespan;
    spent_ += std::ssize(tuned.roles);
    tuned.candidate = candidates.size();
    candidates.push_back({name_of(tuned.program), makespan});
    if (!best_ || makespan < best_->outcome.timeline.makespan) best_ = std::move(tuned);
  }

  void warn(const std::string& warning) {
    if (std::ranges::count(log_.warnings, warning) == 0) log_.warnings.push_back(warning);
  }

  const Setup& setup_;
  const DataflowSpec& open_;
  KernelForm form_;
  int jobs_;
  DataflowChoice& log_;
  std::set<std::string> tried_;
  std::optional<Tuned> best_;
  std::int64_t spent_ = 0;  // operators simulated
};

void check_schedule(const ScheduleSpec& schedule) {
  if (schedule.policy != Policy::search && schedule.policy != Policy::serial && schedule.policy != Policy::program)
    throw ScenarioError("schedule.policy",
                        "a dataflow program's policy is 'search', for one persistent kernel, or 'serial', for a kernel "
                        "for each stage");
  const auto refuse_if = [](bool is_written, std::string_view key) {
    if (is_written)
      throw ScenarioError(fmt::format("schedule.{}", key),
                          fmt::format("'{}' is for streams of operators, and cannot go with 'dataflow'", key));
  };
  refuse_if(schedule.streams.has_value(), "streams");
  refuse_if(schedule.overlap && !schedule.overlap->empty(), "overlap");
  refuse_if(schedule.rewrites.has_value(), "rewrites");
  refuse_if(schedule.pack_collectives, "pack_collectives");
}

DataflowSpec on_device(DataflowSpec program, const Device& device) {
  program.lanes = program.lanes.value_or(device.sms);
  if (*program.lanes > device.sms)
    throw ScenarioError("dataflow.lanes",
                        fmt::format("a lane is an SM, and {} has {}", device.name, counted(device.sms, "SM")));
  return resolved(std::move(program));
}

DataflowSpec plainest(DataflowSpec program) {
  for (Stage& stage : program.stages) {
    if (stage.split == split_auto) stage.split = split_none;
    if (stage.shape == ReduceShape::automatic) stage.shape = ReduceShape::flat;
  }
  return program;
}

// The handoffs were priced for the program's placement, so a written order must keep to it.
Outcome run_as_written(const Setup& setup, const Job& job) {
  Outcome outcome = written_program(setup, job);
  for (const RankProgram& part : outcome.program.parts)
    for (const Step& step : part.steps)
      if (step.kind == Step::run && outcome.program.streams[step.stream] != job.graph->op(step.target).stream)
        throw ScenarioError("schedule.program",
                            fmt::format("'{}' is placed on {}, and must run there", job.graph->name(step.target),
                                        job.graph->op(step.target).stream));
  outcome.timeline = verify_and_execute(outcome.job, outcome.program);
  return outcome;
}

}  // namespace

DataflowChoice choose_dataflow(const Setup& setup, const DataflowSpec& written, int jobs) {
  check_schedule(setup.schedule);
  const DataflowSpec open = on_device(written, setup.cluster.device);
  DataflowChoice found;
  if (!setup.timing.operators.empty())
    found.warnings.emplace_back("timing.operators has no effect on the tasks of a dataflow program.");

  KernelForm form = KernelForm::kernel_per_stage;
  Tuned best = Tuner(setup, open, form, jobs, found).run(plainest(open));
  found.choice.serial_makespan = best.outcome.timeline.makespan;
  if (written_form(setup.schedule, open) == KernelForm::persistent) {
    form = KernelForm::persistent;
    best = Tuner(setup, open, form, jobs, found).run(best.program);
    if (best.outcome.timeline.makespan > found.choice.serial_makespan)
      found.warnings.emplace_back(
          "The persistent kernel is slower than a kernel for each stage (schedule.policy: serial).");
  }
  if (setup.schedule.policy == Policy::program) {
    best.outcome = run_as_written(setup, best.outcome.job);
    best.candidate = found.choice.candidates.size();
    found.choice.candidates.push_back({"program", best.outcome.timeline.makespan});
  }

  found.choice.candidates[best.candidate].chosen = true;
  found.choice.lower_bound = lower_bound(Problem(best.outcome.job, {}), true);
  found.use = lane_use(best.program, form, best.roles, best.outcome);
  found.use.fingerprint = fingerprint(open, setup.cluster.device);
  found.choice.best = std::move(best.outcome);
  return found;
}

}  // namespace streamsim
