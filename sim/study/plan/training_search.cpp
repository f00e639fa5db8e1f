#include "study/plan/training_search.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontends/model/parallel/layout.h"
#include "frontends/model/training/shortened_step.h"

namespace streamsim {
namespace {

std::vector<std::int64_t> key_of(std::size_t start, const ModelStep& stage) {
  const ParallelSpec& parallel = stage.parallel;
  return {static_cast<std::int64_t>(start),
          parallel.tp,
          parallel.cp,
          parallel.dp,
          parallel.ep,
          static_cast<std::int64_t>(parallel.sharding),
          stage.workload.micro_batch.value_or(1),
          static_cast<std::int64_t>(stage.workload.recompute)};
}

}  // namespace

struct TrainingSearch::Entry {
  const LoadedLayout* layout;
  TrainingVariant variant;
  StepEstimate estimate;  // with no time, the memory is the bound
  std::string error;      // why it cannot run
  bool is_refined = false;
  bool is_confirmed = false;
  std::optional<Time> feasible_in;  // by the full simulation

  ModelStep step() const { return variant.applied_to(layout->step()); }
  Combination settings() const { return joined(layout->settings, variant.settings(layout->step())); }
  Bytes capacity() const { return layout->scenario.memory_cap(); }
  bool may_fit() const { return error.empty() && estimate.memory <= capacity().scaled(memory_margin); }

  bool may_hold(std::optional<Time> limit) const {
    return may_fit() && (!limit || seconds(estimate.time) <= time_margin * seconds(*limit));
  }

  bool likely_fits() const { return error.empty() && estimate.memory <= capacity(); }
  // What the time of a full simulation follows.
  std::int64_t layer_passes() const {
    const ModelStep whole = step();
    return std::ssize(whole.model.layers) *
           (micro_batch_count(whole) - first_to_build(whole, layout->scenario.schedule).left_out);
  }
  // Lower is better. What cannot fit goes by its memory.
  auto sort_key() const {
    return std::tuple(!error.empty(), !may_fit(), !likely_fits(),
                      may_fit() ? estimate.time.count : estimate.memory.count);
  }
  static Time time_of(const Entry* entry) { return entry->estimate.time; }
  static auto sort_key_of(const Entry* entry) { return entry->sort_key(); }
};

void TrainingSearch::estimate(std::span<Entry*> entries, bool replicas, std::optional<Time> limit) {
  std::vector<std::pair<const Entry*, Expected<Profile>*>> missing;
  std::vector<const Expected<Profile>*> profiles;
  for (const Entry* entry : entries) {
    const auto [place, is_new] =
        profiles_.try_emplace(key_of(entry->layout->start, one_stage(entry->step(), replicas)));
    if (is_new) missing.emplace_back(entry, &place->second);
    profiles.push_back(&place->second);
  }
  auto found = evaluator_.map<Profile>(missing.size(), [&](std::size_t i) {
    const Entry& entry = *missing[i].first;
    return profile_of(entry.layout->scenario, one_stage(entry.step(), replicas));
  });
  for (std::size_t i = 0; i < missing.size(); ++i) *missing[i].second = std::move(found[i]);

  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = *entries[i];
    const auto& [profile, error] = *profiles[i];
    if (error) {
      entry.error = error->cause;
      continue;
    }
    const ModelStep step = entry.step();
    entry.estimate = bound_step(step, profile, replicas);
    if (!replicas) entry.estimate.memory += least_state(step, entry.layout->facts);
    if (!replicas || !entry.may_fit() || (limit && entry.estimate.time > *limit)) continue;
    entry.estimate = estimate_step(step, entry.layout->scenario, profile);
    entry.is_refined = true;
  }
}

// Goes by the bounds, and stops at the first that is behind `leaders` estimates.
void TrainingSearch::refine(std::vector<Entry*> bounded, std::size_t leaders, std::optional<Time> limit) {
  constexpr std::size_t at_once = 32;
  std::erase_if(bounded, [&](const Entry* entry) { return entry->is_refined || !entry->may_hold(limit); });
  std::ranges::stable_sort(bounded, {}, Entry::time_of);
  std::vector<Time> refined;
  for (std::size_t next = 0; next < bounded.size(); next += at_once) {
    if (refined.size() >= leaders && bounded[next]->estimate.time > refined[leaders - 1]) break;
    const std::span batch = std::span(bounded).subspan(next, std::min(at_once, bounded.size() - next));
    const std::optional<Time> allowed = limit ? std::optional(limit->scaled(time_margin)) : std::nullopt;
    estimate(batch, true, refined.size() >= leaders ? refined[leaders - 1] : allowed);
    for (const Entry* entry : batch)
      if (entry->is_refined && entry->likely_fits()) refined.push_back(entry->estimate.time);
    std::ranges::sort(refined);
  }
}

// A step that never repeats is simulated whole, which takes seconds for the largest.
std::size_t TrainingSearch::affordable(const std::vector<Entry*>& entries, std::size_t leaders) {
  constexpr std::int64_t budget = 96'000;  // passes of a micro-batch through a layer
  constexpr std::size_t fewest = 2;
  const Entry* first = nullptr;
  for (const Entry* entry : entries)
    if (entry->is_refined && (!first || entry->sort_key() < first->sort_key())) first = entry;
  if (!first) return leaders;
  const ModelStep step = first->step();
  const auto count = static_cast<std::size_t>(budget / std::ssize(step.model.layers) / micro_batch_count(step));
  return std::min(leaders, std::max(fewest, count));
}

bool TrainingSearch::simulate(const std::vector<Entry*>& entries) {
  std::vector<Combination> batch(entries.size());
  std::ranges::transform(entries, batch.begin(), &Entry::settings);
  const std::vector<Option> options = evaluator_.confirm(batch);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i]->is_confirmed = true;
    if (options[i].rejection == RejectReason::none) entries[i]->feasible_in = options[i].performance->times[step_time];
  }
  return std::ranges::count(options, RejectReason::none, &Option::rejection) > 0;
}

// Near neighbours of one layout would crowd out the others, so a round takes only a few of each.
void TrainingSearch::confirm(std::vector<Entry*> entries, std::size_t leaders, std::optional<Time> limit) {
  constexpr int places = 3;
  constexpr int rounds = 3;
  std::erase_if(entries, [&](const Entry* entry) { return !entry->is_refined || !entry->may_hold(limit); });
  std::ranges::stable_sort(entries, {}, Entry::sort_key_of);
  for (int round = 0; round < rounds; ++round) {
    std::map<const LoadedLayout*, int> taken;
    std::vector<Entry*> batch;
    for (Entry* entry : entries)
      if (batch.size() < leaders && !entry->is_confirmed && taken[entry->layout]++ < places) batch.push_back(entry);
    if (simulate(batch)) return;
  }
}

// Simulates whatever could still beat the winner, given the margins, for as long as a budget of work lasts. A step too
// large for that gets only the likeliest.
void TrainingSearch::challenge(const std::vector<Entry*>& entries) {
  constexpr std::int64_t least_cost = 16;
  constexpr std::int64_t many = 8;
  constexpr std::size_t at_once = 2;
  for (std::int64_t budget = 2048; budget > 0;) {
    const Entry* winner = nullptr;
    for (const Entry* entry : entries)
      if (entry->feasible_in && (!winner || entry->feasible_in < winner->feasible_in)) winner = entry;
    if (!winner) return;
    if (winner->layer_passes() * many <= budget) refine(entries, entries.size(), winner->feasible_in);
    std::vector<Entry*> rivals = entries;
    std::erase_if(rivals, [&](const Entry* entry) {
      return entry->is_confirmed || !entry->is_refined || !entry->may_hold(winner->feasible_in) ||
             (entry->layer_passes() > budget && entry->estimate.time >= winner->feasible_in);
    });
    if (rivals.empty()) return;
    std::ranges::stable_sort(rivals, {}, Entry::time_of);
    rivals.resize(std::min(rivals.size(), at_once));
    for (const Entry* entry : rivals) budget -= std::max(least_cost, entry->layer_passes());
    simulate(rivals);
  }
}

// Each layout that was not simulated is represented by its most promising variant.
void TrainingSearch::explain(const std::vector<Entry>& entries, std::optional<Time> limit) {
  for (auto first = entries.begin(); first != entries.end();) {
    const auto last = std::find_if(first, entries.end(), [&](const Entry& e) { return e.layout != first->layout; });
    const bool is_simulated = std::any_of(first, last, [](const Entry& entry) { return entry.is_confirmed; });
    const Entry& best = *std::ranges::min_element(first, last, {}, &Entry::sort_key);
    first = last;
    if (is_simulated) continue;
    const char* about = best.is_refined ? "about" : "at least about";
    const std::string time = fmt::format("a step would take {} {}", about, to_text(best.estimate.time));
    const Hardware hardware = hardware_of(best.layout->scenario);
    if (!best.error.empty())
      evaluator_.reject(best.layout->settings, hardware, RejectReason::impossible, best.error);
    else if (!best.likely_fits())
      evaluator_.reject(best.settings(), hardware, RejectReason::memory,
                        fmt::format("would need {} {} of a device's {}", about, to_text(best.estimate.memory),
                                    to_text(best.capacity())));
    else if (!best.may_hold(limit))
      evaluator_.reject(best.settings(), hardware, RejectReason::limit, time + ", over " + to_text(*limit));
    else
      evaluator_.reject(best.settings(), hardware, RejectReason::outranked, time + ", behind the leaders");
  }
}

void TrainingSearch::run(const std::vector<LoadedLayout>& layouts, std::size_t leaders, bool shows_nearest) {
  std::vector<Entry> entries;
  for (const LoadedLayout& layout : layouts) {
    for (const TrainingVariant& variant : training_variants_of(evaluator_.with(layout.settings), layout.step())) {
      Entry& entry = entries.emplace_back(Entry{&layout, variant});
      const ModelStep step = entry.step();
      try {
        check_layout(step, layout.scenario.cluster.device);
        entry.estimate.memory = least_state(step, layout.facts);
      } catch (const ScenarioError& error) {
        entry.error = error.what();
      }
    }
  }
  std::vector<Entry*> open;
  for (Entry& entry : entries)
    if (entry.may_fit()) open.push_back(&entry);
  estimate(open, false, {});
  const PlanSpec& spec = evaluator_.spec();
  const std::optional<Time> limit = spec.limits.empty() ? std::nullopt : std::optional(spec.limits[0].most);
  const bool has_rival = evaluator_.best().has_value();
  refine(open, leaders + leaders / 2, limit);
  const std::size_t afforded = affordable(open, leaders);
  confirm(open, afforded, limit);
  if (!has_rival && afforded == leaders) challenge(open);

  const auto is_simulated = [&] { return std::ranges::any_of(entries, &Entry::is_confirmed); };
  if (!evaluator_.best() && shows_nearest && !open.empty() && !is_simulated()) {
    refine(open, 1, {});
    confirm(open, 1, {});
    Entry& nearest = **std::ranges::min_element(open, {}, Entry::sort_key_of);
    if (!is_simulated()) simulate({&nearest});
    nearest.is_confirmed = true;
  }
  explain(entries, limit);
}

}  // namespace streamsim
