// The sequences of one batch that are past their prompts. All gain the same tokens in a step, so a step is one addition
// to a clock, and a sequence is looked at only when something happens to it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "serving/cache_pool.h"
#include "serving/output_log.h"

namespace streamsim {

// A request on its way through the servers.
struct Sequence {
  RequestRecord* record = nullptr;
  Prefix prefix;
  std::int64_t made = 0;  // output tokens
  std::int64_t cached = 0;
  std::int64_t in_step = 0;  // tokens of its prompt in the step that is running
  std::int64_t order = 0;    // of admission
  std::size_t pinned = 0;    // blocks of `prefix`
  Bytes own;                 // of the cache, besides those
  Time queued_at;
  Time latest_token;

  std::int64_t length() const { return record->input_tokens + made; }
  std::int64_t remaining() const { return record->output_tokens - made; }
};

class Decodes {
 public:
  // Its cache grows by `growth` for each token, and it is due after `tokens` more.
  void add(const Sequence& sequence, Bytes growth, std::int64_t tokens);
  void advance(const StepRun& run, std::int64_t tokens, OutputLog& output);

  // These take one out, with its `made`, `own` and `latest_token` brought up to date.
  std::optional<Sequence> take_due();
  Sequence take_newest();

  std::int64_t size() const { return std::ssize(entries_); }
  std::int64_t keys() const { return keys_; }
  std::int64_t remaining() const { return remaining_; }
  Bytes growth() const { return growth_; }
  std::int64_t until_due() const { return due_.begin()->first - clock_; }

 private:
  struct Entry {
    Sequence sequence;
    Bytes growth;
    std::int64_t since = 0;
    std::int64_t due = 0;
  };

  Sequence take(std::int64_t order);

  std::map<std::int64_t, Entry> entries_;                // by order of admission
  std::set<std::pair<std::int64_t, std::int64_t>> due_;  // the clock, and that order
  std::vector<std::int64_t> joined_;                     // the orders of those that have come since the last step
  Time stepped_;
  std::int64_t clock_ = 0;
  std::int64_t keys_ = 0;  // these three are sums over the sequences
  std::int64_t remaining_ = 0;
  Bytes growth_;
};

}  // namespace streamsim
