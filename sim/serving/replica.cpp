#include "serving/replica.h"

#include <algorithm>

namespace streamsim {

Replica::Replica(const ReplicaRules& rules, StepTimes& times)
    : rules_(&rules),
      times_(&times),
      cache_(rules.cache, {static_cast<std::int64_t>(rules.curve.slope_above * prefix_block_tokens)}),
      batches_(rules.stages) {}

void Replica::enqueue(Sequence sequence, Time now) {
  sequence.queued_at = now;
  waiting_.push_back(sequence);
  ++load_;
}

bool Replica::make_room(Sequence& sequence, std::int64_t tokens) {
  if (tokens <= sequence.room) return true;
  const Bytes own = rules_->curve(tokens) - cache_.bytes_of(sequence.pinned);
  if (!cache_.take(own - sequence.own)) return false;
  sequence.own = own;
  sequence.room = ceil_div(tokens, page_tokens) * page_tokens;
  return true;
}

void Replica::release(Sequence& sequence) {
  cache_.give_back(sequence.own);
  cache_.unpin(sequence.prefix.first(sequence.pinned));
  sequence.own = {};
  sequence.pinned = 0;
  sequence.room = 0;
}

bool Replica::admit(Sequence& sequence, Time now) {
  RequestRecord& record = *sequence.record;
  sequence.pinned = cache_.known(sequence.prefix);
  cache_.pin(sequence.prefix.first(sequence.pinned));
  const bool grows = rules_->preempts || rules_->only_prefills;
  if (!make_room(sequence, grows ? sequence.length() : record.input_tokens + record.output_tokens)) {
    release(sequence);
    return false;
  }
  // The last token is run even where it is cached, for its logits.
  const auto found = std::min(static_cast<std::int64_t>(sequence.pinned) * prefix_block_tokens, sequence.length() - 1);
  if (sequence.made == 0 && record.preemptions == 0) record.cached_tokens = found;
  sequence.cached = std::max(sequence.cached, found);
  sequence.waited += now - sequence.queued_at;
  return true;
}

void Replica::share_prefix(Sequence& sequence) {
  const auto ready = std::min(sequence.prefix.size(), static_cast<std::size_t>(sequence.cached / prefix_block_tokens));
  if (ready <= sequence.pinned) return;
  const CachePool::Blocks fresh = sequence.prefix.subspan(sequence.pinned, ready - sequence.pinned);
  sequence.own -= cache_.bytes_of(fresh.size());
  cache_.give_back(cache_.bytes_of(fresh.size()));
  cache_.pin(fresh);
  sequence.pinned = ready;
}

// A preempted sequence later recomputes its cache, for its prompt and its output so far.
void Replica::preempt_newest(std::vector<Sequence>& running, Time now) {
  Sequence& victim = running.back();
  release(victim);
  victim.cached = 0;
  victim.queued_at = now;
  ++victim.record->preemptions;
  waiting_.push_front(victim);
  running.pop_back();
}

StepShape Replica::fill(std::vector<Sequence>& running, Time now) {
  bool is_short_of_cache = false;
  for (std::size_t next = 0; next < running.size();) {
    if (running[next].length() <= running[next].room || make_room(running[next], running[next].length())) {
      ++next;
    } else {
      preempt_newest(running, now);
      is_short_of_cache = true;
    }
  }
  StepShape shape;
  std::int64_t budget = rules_->max_batch_tokens;
  const auto schedule = [&](Sequence& sequence) {
    const std::int64_t due = sequence.length() - sequence.cached;
    sequence.in_step = std::min({due, budget, rules_->max_chunk});
    budget -= sequence.in_step;
    if (sequence.in_step == 0) return;
    if (due == 1)
      shape.add_decode(sequence.cached);
    else
      shape.add_chunk(sequence.in_step, sequence.cached);
  };
  std::ranges::for_each(running, schedule);
  const std::int64_t fair_share = ceil_div(std::min(load_, rules_->max_batch), rules_->stages);
  const auto has_place = [&] {
    return std::ssize(running) < fair_share && load_ - std::ssize(waiting_) < rules_->max_batch && budget > 0;
  };
  while (!is_short_of_cache && !waiting_.empty() && has_place() && admit(waiting_.front(), now)) {
    schedule(running.emplace_back(waiting_.front()));
    waiting_.pop_front();
  }
  return shape;
}

// A step holds each stage for an equal share of its time, and cannot overtake the step before it.
std::optional<Replica::Started> Replica::start_step(Time now) {
  for (std::size_t index = 0; index < batches_.size(); ++index) {
    Batch& batch = batches_[index];
    if (batch.in_flight) continue;
    const StepShape shape = fill(batch.running, now);
    if (batch.running.empty()) continue;
    const Time time = std::max((*times_)(shape), Time{1});
    const Time in_a_stage{time.count / rules_->stages};
    const Time start = std::max(now, first_stage_free_);
    first_stage_free_ = start + in_a_stage;
    last_end_ = std::max(start + time, last_end_ + in_a_stage);
    busy_ += in_a_stage;
    ++steps_;
    stepped_sequences_ += shape.decodes + shape.chunks;
    batch.in_flight = true;
    ++in_flight_;
    return Started{index, last_end_};
  }
  return std::nullopt;
}

void Replica::end_step(std::size_t batch, Time now, std::vector<Sequence>& leaving) {
  batches_[batch].in_flight = false;
  --in_flight_;
  std::vector<Sequence>& running = batches_[batch].running;
  for (Sequence& sequence : running) {
    sequence.cached += sequence.in_step;
    if (sequence.pinned < sequence.prefix.size()) share_prefix(sequence);
    if (sequence.cached < sequence.length()) continue;
    if (++sequence.made == 1) sequence.record->first_token = now;
    if (sequence.made < sequence.record->output_tokens && !rules_->only_prefills) continue;
    release(sequence);
    leaving.push_back(sequence);
    sequence.record = nullptr;
    --load_;
  }
  std::erase_if(running, [](const Sequence& sequence) { return sequence.record == nullptr; });
}

PoolUse Replica::use(Time makespan) const {
  return {
      .peak_cache = cache_.peak(),
      .busy = share(busy_, makespan),
      .mean_batch = static_cast<double>(stepped_sequences_) / static_cast<double>(std::max<std::int64_t>(steps_, 1)),
      .steps = steps_};
}

}  // namespace streamsim
