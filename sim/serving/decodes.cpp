#include "serving/decodes.h"

namespace streamsim {

void Decodes::add(const Sequence& sequence, Bytes growth, std::int64_t tokens) {
  entries_.emplace(sequence.order, Entry{sequence, growth, clock_, clock_ + tokens});
  due_.emplace(clock_ + tokens, sequence.order);
  joined_.push_back(sequence.order);
  keys_ += sequence.length() - 1;
  remaining_ += sequence.remaining();
  growth_ += growth;
}

void Decodes::advance(const StepRun& run, std::int64_t tokens, OutputLog& output) {
  const Time first_end = run.start_of(1);
  std::int64_t others = size();
  for (const std::int64_t order : joined_) {
    const auto entry = entries_.find(order);
    if (entry == entries_.end()) continue;  // it was preempted
    output.gaps.add(first_end - entry->second.sequence.latest_token, 1);
    --others;
  }
  joined_.clear();
  if (others > 0) output.gaps.add(first_end - stepped_, others);
  if (run.steps > 1 && size() > 0)
    output.gaps.add(Time{(run.end() - first_end).count / (run.steps - 1)}, size() * (run.steps - 1));
  stepped_ = run.end();
  clock_ += tokens;
  keys_ += tokens * size();
  remaining_ -= tokens * size();
}

Sequence Decodes::take(std::int64_t order) {
  auto [sequence, growth, since, due] = entries_.extract(order).mapped();
  due_.erase({due, order});
  sequence.made += clock_ - since;
  if (clock_ > since) sequence.latest_token = stepped_;
  sequence.own += growth.times(clock_ - since);
  keys_ -= sequence.length() - 1;
  remaining_ -= sequence.remaining();
  growth_ -= growth;
  return sequence;
}

std::optional<Sequence> Decodes::take_due() {
  if (due_.empty() || until_due() > 0) return {};
  return take(due_.begin()->second);
}

Sequence Decodes::take_newest() { return take(entries_.rbegin()->first); }

}  // namespace streamsim
