#include "serving/scheduler.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace streamsim {

Scheduler::Scheduler(const SchedulerRules& rules, OutputLog& output)
    : rules_(&rules),
      output_(&output),
      cache_(rules.cache, rules.curve.above, rules.host_cache),
      batches_(rules.stages) {}

void Scheduler::enqueue(Sequence sequence, Time now) {
  sequence.queued_at = now;
  waiting_.push_back(sequence);
  ++load_;
}

void Scheduler::expect(Sequence sequence, Time now) {
  sequence.queued_at = now;
  expected_.push_back(sequence);
  ++load_;
}

// Preempted sequences get room first.
void Scheduler::accept_transfers(Time now, std::vector<Sequence>& accepted) {
  for (; waiting_.empty() && !expected_.empty() && reserve(expected_.front()); expected_.pop_front()) {
    expected_.front().record->waited += now - expected_.front().queued_at;
    accepted.push_back(expected_.front());
  }
}

void Scheduler::deliver(Sequence sequence, Time now) {
  sequence.queued_at = now;
  delivered_.push_back(sequence);
}

void Scheduler::release(Sequence& sequence) {
  cache_.give_back(std::exchange(sequence.own, {}));
  cache_.unpin(sequence.prefix, std::exchange(sequence.pinned, 0));
}

bool Scheduler::has_place(const Batch& batch) const {
  const std::int64_t most = std::min(
      rules_->max_batch, std::max<std::int64_t>(1, rules_->max_batch_tokens / rules_->checked_tokens) * rules_->stages);
  return running_ < most &&
         std::ssize(batch.prompts) + batch.decodes.size() < ceil_div(std::min(load_, most), rules_->stages);
}

// Takes room for what it has so far, or for its whole output where nothing is preempted. What is left must hold a page
// for each running sequence, and the share of all outputs to come that the stack expects.
bool Scheduler::reserve(Sequence& sequence) {
  const bool grows = rules_->software.preempts || rules_->only_prefills;
  const Bytes wanted = rules_->curve(sequence.length() + (grows ? 1 : sequence.remaining())) -
                       cache_.bytes_of(sequence.prefix.tokens_in(sequence.pinned));
  Bytes margin;
  if (running_ > 0 && rules_->software.preempts && !rules_->only_prefills) {
    std::int64_t to_come = sequence.remaining();
    for (const Batch& batch : batches_) {
      to_come += batch.decodes.remaining();
      margin += batch.decodes.growth().times(page_tokens);
    }
    margin += cache_.bytes_of(to_come).scaled(rules_->software.reserved_output);
  }
  if (wanted + margin > cache_.free()) return false;
  cache_.take(sequence.own = wanted);
  return true;
}

bool Scheduler::admit(Sequence& sequence, RankStep& step) {
  const Prefix& prefix = sequence.prefix;
  cache_.pin(prefix, 0, sequence.pinned = cache_.on_device(prefix));
  const std::size_t found = cache_.anywhere(prefix);
  if (!reserve(sequence)) {
    release(sequence);
    return false;
  }
  const std::int64_t on_device = prefix.tokens_in(sequence.pinned);
  step.loading += cache_.bytes_of(prefix.tokens_in(found) - on_device).real() / rules_->host_bandwidth;
  share_prefix(sequence, found);
  // The last token is run even where it is cached, for its logits.
  const std::int64_t block = rules_->software.prefix_block;
  sequence.cached = std::min(prefix.tokens_in(found), sequence.length() - 1) / block * block;
  if (sequence.made == 0 && sequence.record->preemptions == 0) {
    sequence.record->cached_tokens = sequence.cached;
    sequence.record->host_cached_tokens = std::max<std::int64_t>(0, sequence.cached - on_device);
  }
  return true;
}

void Scheduler::begin(Sequence& sequence, Time now) {
  if (sequence.made == 0 && sequence.record->preemptions == 0) sequence.record->started = now;
  if (sequence.record->preemptions == 0) sequence.record->placed = now;
  sequence.record->waited += now - sequence.queued_at;
  sequence.order = admitted_++;
  ++running_;
}

void Scheduler::share_prefix(Sequence& sequence, std::size_t blocks) {
  if (blocks <= sequence.pinned) return;
  const Bytes shared = cache_.bytes_of(sequence.prefix.tokens_in(blocks) - sequence.prefix.tokens_in(sequence.pinned));
  sequence.own -= shared;
  cache_.give_back(shared);
  cache_.pin(sequence.prefix, std::exchange(sequence.pinned, blocks), blocks);
}

void Scheduler::start_decoding(Batch& batch, Sequence sequence) {
  const CacheCurve& curve = rules_->curve;
  const std::int64_t to_the_knee = curve.knee - sequence.length();
  if (!rules_->software.preempts) return batch.decodes.add(sequence, {}, sequence.remaining());
  batch.decodes.add(sequence, to_the_knee > 0 ? curve.below : curve.above,
                    to_the_knee > 0 ? std::min(to_the_knee, sequence.remaining()) : sequence.remaining());
}

// A preempted sequence later recomputes its cache, for its prompt and its output so far.
void Scheduler::preempt_newest(Batch& batch, Time now) {
  Sequence victim = batch.prompts.empty() ? batch.decodes.take_newest() : batch.prompts.back();
  if (!batch.prompts.empty()) batch.prompts.pop_back();
  release(victim);
  victim.queued_at = now;
  ++victim.record->preemptions;
  waiting_.push_front(victim);
  --running_;
}

// Returns whether the cache had room for all.
bool Scheduler::plan_decodes(Batch& batch, Time now, std::int64_t gain, RankStep& step) {
  const Decodes& decodes = batch.decodes;
  bool has_room = true;
  for (; !cache_.take(decodes.growth().times(gain)); has_room = false) preempt_newest(batch, now);
  batch.gain = gain;
  step.shape.decodes = decodes.size();
  step.shape.decode_keys = decodes.keys();
  if (decodes.size() > 0) step.steady_for = std::min(step.steady_for, decodes.until_due());
  // The last of a run of steps may gain a few drafted tokens more.
  if (decodes.growth() > Bytes{})
    step.steady_for =
        std::min(step.steady_for, cache_.free().count / decodes.growth().count + gain - rules_->checked_tokens);
  if (!has_room) step.steady_for = 0;
  return has_room;
}

// With no `known_by`, it only goes on with the prompts that it has begun.
void Scheduler::plan_prompts(Batch& batch, Time now, std::optional<Time> known_by, RankStep& step) {
  std::int64_t budget =
      std::max<std::int64_t>(0, rules_->max_batch_tokens - step.shape.decodes * rules_->checked_tokens);
  const auto schedule = [&](Sequence& sequence) {
    sequence.in_step = std::min(sequence.length() - sequence.cached, budget);
    budget -= sequence.in_step;
    step.prompts += sequence.in_step > 0 ? 1 : 0;
    if (sequence.in_step > 0) step.shape.add_chunk(sequence.in_step, sequence.cached);
  };
  std::ranges::for_each(batch.prompts, schedule);
  for (; known_by && !waiting_.empty() && budget > 0 && has_place(batch); waiting_.pop_front()) {
    Sequence& next = waiting_.front();
    if (next.queued_at > *known_by) step.steady_for = 0;
    // A stack that cuts no prompts still cuts one that no step could hold.
    const bool must_wait = !rules_->software.chunked_prefill && step.shape.prompt_tokens > 0 &&
                           next.length() - next.prefix.tokens_in(cache_.anywhere(next.prefix)) > budget;
    if (next.queued_at > *known_by || must_wait || !admit(next, step)) break;
    begin(next, now);
    schedule(batch.prompts.emplace_back(next));
  }
}

RankStep Scheduler::plan(std::size_t batch_index, Time now, Time known_by, std::int64_t gain) {
  Batch& batch = batches_[batch_index];
  RankStep step;
  for (; !delivered_.empty() && has_place(batch); delivered_.pop_front()) {
    begin(delivered_.front(), now);
    start_decoding(batch, delivered_.front());
  }
  batch.gain = 0;
  if (rules_->software.prompts_first) {
    plan_prompts(batch, now, known_by, step);
    if (step.shape.prompt_tokens == 0) plan_decodes(batch, now, gain, step);
  } else {
    const bool has_room = plan_decodes(batch, now, gain, step);
    plan_prompts(batch, now, has_room ? std::optional(known_by) : std::nullopt, step);
  }
  return step;
}

void Scheduler::go_on_or_leave(Batch& batch, Sequence sequence, std::vector<Sequence>& leaving) {
  if (sequence.remaining() > 0 && !rules_->only_prefills) return start_decoding(batch, sequence);
  if (sequence.remaining() <= 0) release(sequence);
  leaving.push_back(sequence);
  --running_;
  --load_;
}

void Scheduler::finish(std::size_t batch_index, const StepRun& run, std::int64_t gain, std::vector<Sequence>& leaving) {
  const Time now = run.end();
  std::int64_t made = 0;
  Batch& batch = batches_[batch_index];
  if (batch.gain > 0) {
    if (!cache_.take(batch.decodes.growth().times(gain - batch.gain)))
      throw std::logic_error("a run of steps outgrew the cache");
    batch.decodes.advance(run, gain, *output_);
    made = gain * batch.decodes.size();
    while (const std::optional<Sequence> due = batch.decodes.take_due()) {
      made += std::min<std::int64_t>(0, due->remaining());  // drafts beyond its end are dropped
      go_on_or_leave(batch, *due, leaving);
    }
  }
  for (Sequence& sequence : batch.prompts) {
    sequence.cached += std::exchange(sequence.in_step, 0);
    const Prefix& prefix = sequence.prefix;
    share_prefix(sequence,
                 sequence.cached >= prefix.tokens ? prefix.blocks.size() : sequence.cached / prefix.block_tokens);
    if (sequence.cached < sequence.length()) continue;
    ++made;
    if (++sequence.made == 1)
      sequence.record->first_token = now;
    else
      output_->gaps.add(now - sequence.latest_token, 1);
    sequence.latest_token = now;
    go_on_or_leave(batch, sequence, leaving);
    sequence.record = nullptr;
  }
  if (made > 0) output_->tokens.add(run.start, now, made);
  std::erase_if(batch.prompts, [](const Sequence& sequence) { return sequence.record == nullptr; });
}

}  // namespace streamsim
