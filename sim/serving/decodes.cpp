#include "serving/decodes.h"

namespace streamsim {

void Decodes::add(const Sequence& sequence, Bytes growth, std::int64_t tokens) {
  entries_.emplace(sequence.order, Entry{sequence, growth, clock_, clock_ + tokens});
  due_.emplace(clock_ + tokens, sequence.order);
  keys_ += sequence.length() - 1;
  remaining_ += sequence.remaining();
  growth_ += growth;
}

void Decodes::advance(std::int64_t tokens) {
  clock_ += tokens;
  keys_ += tokens * size();
  remaining_ -= tokens * size();
}

Sequence Decodes::take(std::int64_t order) {
  auto [sequence, growth, since, due] = entries_.extract(order).mapped();
  due_.erase({due, order});
  sequence.made += clock_ - since;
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
