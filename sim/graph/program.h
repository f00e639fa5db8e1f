#pragma once

// A stream program: the launches, events and waits that each rank issues, in order. Policies write one, the verifier
// checks it, and the engine runs it.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hardware/placement.h"

namespace streamsim {

using StreamId = std::uint32_t;
using EventId = std::uint32_t;

struct Step {
  enum Kind : std::uint8_t { run, record, wait, barrier };
  Kind kind;
  StreamId stream = 0;
  std::uint32_t target = 0;  // the task or the event. A wait is for the latest record before it
};

constexpr std::string_view verb_of(Step::Kind kind) {
  constexpr std::array<std::string_view, 4> verbs{"run", "record", "wait", "barrier"};
  return verbs.at(kind);
}

// What some ranks launch, in order.
struct RankProgram {
  Ranks ranks;
  std::vector<Step> steps;
};

struct Program {
  std::vector<std::string> streams;
  std::vector<RankProgram> parts;  // every rank is in one
  EventId events = 0;
  std::vector<std::string> event_names;  // a generated program only numbers them

  std::string event_name(EventId event) const {
    return event < event_names.size() ? event_names[event] : "e" + std::to_string(event);
  }
};

struct SyncCounts {
  int streams = 0;  // that run an operator
  std::int64_t records = 0;
  std::int64_t waits = 0;
  int barriers = 0;
};

SyncCounts count_syncs(const RankProgram& program);

}  // namespace streamsim
