#include "frontends/model/largest_batch.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "frontends/model/model_frontend.h"
#include "frontends/model/parallel/layout.h"
#include "schedule/search/jobs.h"
#include "schedule/search/search.h"
#include "schedule/search/variants.h"
#include "schedule/verify/verify.h"

namespace streamsim {
namespace {

using Memories = std::vector<MemoryUse>;  // of one schedule, by simulated rank

bool all_fit(const Memories& memories) { return fullest(memories).fits(); }

// A search that is short of memory falls back on one stream, where the live buffers do not depend on durations.
bool ends_on_one_stream(const ScheduleSpec& schedule) {
  return schedule.policy == Policy::search || schedule.policy == Policy::serial;
}

// Whether every cache and activation has a fixed size for each sequence. Micro-batches, the busiest expert's rows and
// rows that are dealt out among ranks do not.
bool grows_in_proportion(const ModelStep& step) {
  const ParallelSpec& parallel = step.parallel;
  return parallel.pp == 1 && !step.model.has(FeedForward::experts) && !parallel.sequence_parallel &&
         parallel.mlp_tp == parallel.tp && parallel.lm_head_tp == parallel.tp;
}

std::vector<Memories> memories_of(const std::vector<Outcome>& outcomes, Bytes capacity) {
  std::vector<Memories> each;
  each.reserve(outcomes.size());
  for (const Outcome& outcome : outcomes) each.push_back(memory_of_each(outcome.job, outcome.timeline, capacity));
  return each;
}

// Were the memory of a step with this batch in proportion to it, the batch that would fill it under the best schedule.
double filling_batch(const ModelStep& step, std::int64_t batch, const std::vector<Memories>& schedules) {
  double growth = 0;
  for (const Memories& memories : schedules) growth = std::max(growth, room_to_grow(memories));
  return growth * static_cast<double>(ceil_div(batch, step.parallel.dp) * step.parallel.dp);
}

// Builds one rewriting of a step at other batches.
class Probe {
 public:
  Probe(const Setup& setup, const ModelStep& step, const Rewrites& rewrites)
      : setup_(setup), step_(step), rewrites_(rewrites) {}

  bool splits_the_batch() const { return rewrites_.split_batch > 1; }

  // For each of the leanest schedules; none where the step cannot run with this batch. Once a pipeline is full, every
  // further micro-batch adds the same, so a long one is continued from two short ones, unless it has at most
  // `always_built` micro-batches.
  std::vector<Memories> at(std::int64_t batch, std::int64_t always_built = 0) {
    const ParallelSpec& parallel = step_.parallel;
    const std::optional<std::int64_t> micro_batch = step_.workload.micro_batch;
    const std::int64_t sequences = ceil_div(batch, parallel.dp);
    const std::int64_t filling = ends_on_one_stream(setup_.schedule) ? 4 : 8 * parallel.pp;
    if (!micro_batch || ceil_div(sequences, *micro_batch) <= std::max(2 * filling, always_built))
      return built(batch, micro_batch);

    const std::int64_t size = ceil_div(sequences, ceil_div(sequences, *micro_batch));
    const std::vector<Memories>& shorter = built(filling * size * parallel.dp, size);
    std::vector<Memories> longer = built(2 * filling * size * parallel.dp, size);
    longer.resize(std::min(longer.size(), shorter.size()));
    const double further = static_cast<double>(sequences) / static_cast<double>(filling * size) - 2;
    for (std::size_t schedule = 0; schedule < longer.size(); ++schedule)
      for (MemoryUse& memory : longer[schedule]) {
        // The two steps may be folded differently, but each simulates the first rank of every stage.
        const MemoryUse& before =
            *std::prev(std::ranges::upper_bound(shorter[schedule], memory.rank, {}, &MemoryUse::rank));
        for (Bytes MemoryUse::* const part : {&MemoryUse::kv_cache, &MemoryUse::activations})
          memory.*part += (memory.*part - before.*part).scaled(further);
      }
    return longer;
  }

 private:
  const std::vector<Memories>& built(std::int64_t batch, std::optional<std::int64_t> micro_batch) {
    const auto [entry, is_new] = built_.try_emplace({batch, micro_batch});
    if (!is_new) return entry->second;
    ModelStep resized = step_;
    resized.workload.batch = batch;
    resized.workload.micro_batch = micro_batch;
    try {
      if (const std::optional<Job> job = make_job(setup_, model_space(setup_, resized), rewrites_))
        entry->second = memories_of(leanest_outcomes(setup_, *job), setup_.memory_cap());
    } catch (const ScenarioError&) {  // it passes a limit, or a written program names other operators
      entry->second.clear();
    } catch (const UnsafeProgram&) {
      entry->second.clear();
    }
    return entry->second;
  }

  const Setup& setup_;
  const ModelStep& step_;
  Rewrites rewrites_;
  std::map<std::pair<std::int64_t, std::optional<std::int64_t>>, std::vector<Memories>> built_;
};

// Raises a batch that is known to fit. Each probe suggests the next, which takes about three where bisection takes 20.
class Ascent {
 public:
  Ascent(const ModelStep& step, std::int64_t fitting, double guess) : step_(step), fitting_(fitting), guess_(guess) {}

  std::int64_t fitting() const { return fitting_; }

  // One sequence more can open another micro-batch and so shrink them all. Memory therefore rises steadily only
  // from one such opening to the next, and between two of them.
  void climb(Probe probe) {
    const std::int64_t replicas = step_.parallel.dp;
    std::int64_t end = limits::size + 1;
    if (step_.workload.micro_batch) end = climb(probe, replicas, replicas * *step_.workload.micro_batch, end);
    end = climb(probe, replicas, replicas, end);
    guess_ = 0;
    if (joins_replicas(step_)) climb(probe, 1, 1, end);  // experts get only the tokens that there are
    guess_ = 0;
    if (step_.parallel.pp > 1 || probe.splits_the_batch()) look_beyond(probe);
  }

 private:
  // Parts of unequal size, and which of them are in flight at once, make memory rise in a sawtooth. So a batch just
  // above one that does not fit may fit again.
  void look_beyond(Probe& probe) {
    constexpr int teeth = 4;
    constexpr int most_probes = 24;
    constexpr std::int64_t always_built = 48;
    const std::int64_t replicas = step_.parallel.dp;
    std::int64_t batch = fitting_ / replicas * replicas;
    for (int probes = 0; probes < most_probes && (batch += replicas) <= fitting_ + teeth * replicas; ++probes) {
      if (batch > limits::size) return;
      const std::vector<Memories> schedules = probe.at(batch, always_built);
      if (std::ranges::any_of(schedules, all_fit)) fitting_ = batch;
      // With no pipeline a tooth is a sequence or two high, and cannot make up for more.
      if (step_.parallel.pp == 1 && filling_batch(step_, batch, schedules) < static_cast<double>(batch - 2 * replicas))
        return;
    }
  }

  // Among first, first + stride and so on, below `end`. Returns the least of them that does not fit.
  std::int64_t climb(Probe& probe, std::int64_t first, std::int64_t stride, std::int64_t end) {
    constexpr int guesses = 5;
    std::int64_t low = fitting_ < first ? -1 : (fitting_ - first) / stride;
    std::int64_t high = end <= first ? 0 : ceil_div(end - first, stride);
    for (int tries = 0; high - low > 1; ++tries) {
      const std::int64_t guessed = (static_cast<std::int64_t>(std::min<double>(guess_, limits::size)) - first) / stride;
      const std::int64_t next =
          std::clamp(tries < guesses ? guessed : std::min(2 * low + 2, (low + high) / 2), low + 1, high - 1);
      const std::int64_t batch = first + next * stride;
      const std::vector<Memories> schedules = probe.at(batch);
      guess_ = filling_batch(step_, batch, schedules);
      const bool fits = std::ranges::any_of(schedules, all_fit);
      (fits ? low : high) = next;
      if (fits) fitting_ = batch;
    }
    return std::min(end, first + high * stride);
  }

  const ModelStep& step_;
  std::int64_t fitting_;
  double guess_;
};

}  // namespace

std::int64_t find_largest_batch(const Setup& setup, const ModelStep& step, const Result& result) {
  const Memories& memories = result.memories;
  const auto is_hopeless = [](const MemoryUse& memory) { return memory.weights + memory.workspace > memory.capacity; };
  if (std::ranges::any_of(memories, is_hopeless)) return 0;

  // The finest split is likely to hold the most, and then the others need one probe each.
  std::vector<Rewrites> rewritings;
  for (const Variant& variant : inference_variants(setup.schedule, result.allowed_rewrites))
    rewritings.push_back(variant.rewrites);
  std::ranges::rotate(rewritings, rewritings.begin() + 1);  // the graph as written goes last among equals
  std::ranges::stable_sort(rewritings, std::greater{}, &Rewrites::split_batch);

  const std::int64_t batch = step.workload.batch;
  if (grows_in_proportion(step) && ends_on_one_stream(setup.schedule) && rewritings == std::vector{Rewrites{}}) {
    const double filling = result.outcome.policy == Policy::serial
                               ? filling_batch(step, batch, {memories})
                               : filling_batch(step, batch, Probe(setup, step, {}).at(batch));
    return static_cast<std::int64_t>(std::min<double>(filling, limits::size)) / step.parallel.dp * step.parallel.dp;
  }
  Ascent ascent(step, all_fit(memories) ? batch : 0, filling_batch(step, batch, {memories}));
  for (const Rewrites& rewrites : rewritings) ascent.climb(Probe(setup, step, rewrites));
  return ascent.fitting();
}

}  // namespace streamsim
