#include "engine/engine.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/deadlock.h"
#include "engine/event_queue.h"
#include "engine/large_array.h"
#include "engine/rates.h"
#include "engine/signal_board.h"
#include "engine/steady_state.h"
#include "engine/stream_code.h"

namespace streamsim {
namespace {

constexpr int none = -1;
constexpr int delivered = -2;

// Events must be handled in order of time only where operators slow each other, or where a barrier has to name the
// stream that reached it last.
bool needs_a_clock(const Job& job, const StreamCode& code) {
  return (job.rules.contention == Contention::shared && (code.streams.size() > 1 || job.folding->has_sends())) ||
         std::ranges::any_of(code.signals, [](const StreamCode::Signal& signal) { return signal.signallers > 1; });
}

std::size_t count_streams(const RankFolding& folding, const std::vector<StreamCode>& code) {
  std::size_t streams = 0;
  for (const SimulatedRank& rank : folding.ranks()) streams += code[rank.part].streams.size();
  return streams;
}

// A guess holds if the senders that it took to be equal did send at the same times. Every rank then receives just as
// the rank that stands for it does, so the timeline is exact. Such senders have unlike receivers, so none of those may
// have slowed them.
bool folding_holds(const Job& job, const Timeline& timeline) {
  if (!job.folding->is_guess()) return true;
  if (timeline.has_crowded_a_receiver) return false;
  for (TaskId task = 0; task < job.graph->size(); ++task) {
    const auto sent_by = [&](int rank) {
      const TaskId send = (*job.graph)[task].sender;
      const Span& span = timeline.spans[job.folding->instance(send, job.participant_index(send, rank))];
      return std::pair(span.start, span.end);
    };
    for (const auto& [root, other] : job.folding->assumed_equal_senders((*job.graph)[task].placement))
      if (sent_by(root) != sent_by(other)) return false;
  }
  return true;
}

// All state is in flat arrays sized at the start. Whoever waits is chained through Stream::next.
//
// Where no clock is needed, an operator's end is known at its start. Each stream then runs as far ahead as it can, and
// the queue stays empty.
class Engine {
 public:
  Engine(const Job& job, const Program& program)
      : job_(job),
        graph_(*job.graph),
        folding_(*job.folding),
        program_(program),
        code_(lower(job, program)),
        signals_(folding_, code_),
        waiters_(large_array(folding_.instances(), none)),
        rates_(job, count_streams(folding_, code_)),
        has_clock_(std::ranges::any_of(code_, [&](const StreamCode& code) { return needs_a_clock(job, code); })) {
    for (int rank = 0; rank < std::ssize(folding_.ranks()); ++rank)
      for (const StreamCode::Stream& stream : code_[folding_.ranks()[rank].part].streams)
        streams_.push_back({stream.instructions.data(), &stream, signals_.of(rank), rank});
    timeline_.spans = large_array<Span>(folding_.instances());
    queue_ = EventQueue(streams_.size());
  }

  Timeline run() && {
    for (int stream = static_cast<int>(streams_.size()) - 1; stream >= 0; --stream) unblocked_.push_back(stream);
    while (true) {
      while (!unblocked_.empty()) {
        const int stream = unblocked_.back();
        unblocked_.pop_back();
        advance(stream);
      }
      if (fired_ != none) queue_.cancel(fired_);
      // Rates are set once the instant is over, so that they do not depend on the order of its events.
      if (rates_.is_stale() && (queue_.empty() || queue_.first_time() > now_)) rebalance();
      if (queue_.empty()) break;
      now_ = queue_.first_time();
      fired_ = queue_.first_owner();
      if (streams_[fired_].leader == none)
        advance(fired_);
      else
        finish(fired_);
    }
    throw_if_stuck();
    note_last_rank();
    timeline_.has_crowded_a_receiver = rates_.has_crowded_a_receiver();
    return std::move(timeline_);
  }

 private:
  struct Stream {
    const Instruction* at;
    const StreamCode::Stream* code;
    SignalBoard::OfRank signals;
    int rank;
    Time ready;
    InstanceId cause = no_instance;
    int next = none;
    int arrivals = 0;  // at a collective, up to its own

    // While it runs an operator:
    InstanceId instance = no_instance;
    double rate = 1;        // that its own rank allows
    int leader = none;      // the head of its chain of members, which holds the progress of them all
    double pace = 1;        // the least rate among the members
    double timed_pace = 1;  // from which `end` was worked out
    int members_at_pace = 0;
    Time end;
  };

  void post(int stream, Time time) {
    queue_.post(stream, time);
    if (stream == fired_) fired_ = none;
  }

  void enqueue(int stream, int& waiters) { streams_[stream].next = std::exchange(waiters, stream); }

  void release(int& waiters) {
    for (int stream = std::exchange(waiters, none); stream != none; stream = streams_[stream].next)
      unblocked_.push_back(stream);
  }

  void advance(int index) {
    Stream& stream = streams_[index];
    while (reach_an_operator(index)) {
      if (has_clock_ && stream.ready > now_) return post(index, stream.ready);
      if (has_clock_ || !run_alone(stream)) return arrive(index);
    }
  }

  // False where the stream has ended, or must wait.
  bool reach_an_operator(int index) {
    Stream& stream = streams_[index];
    for (; stream.at->kind != Instruction::run; ++stream.at) {
      if (stream.at->kind == Instruction::stop) return false;
      if (stream.at->kind == Instruction::launched) {
        await_launch(stream);
        continue;
      }
      Signal& signal = stream.signals[stream.at->target];
      if (stream.at->kind == Instruction::signal) {
        if (stream.ready >= signal.time) std::tie(signal.time, signal.cause) = std::tie(stream.ready, stream.cause);
        ++signal.signallers;
        if (stream.signals.has_fired(stream.at->target)) release(signal.waiters);
      } else if (!stream.signals.has_fired(stream.at->target)) {
        enqueue(index, signal.waiters);
        return false;
      } else if (const Time seen =
                     signal.time + (stream.at->kind == Instruction::wait ? job_.rules.sync_overhead : Time{});
                 seen > stream.ready) {
        stream.ready = seen;
        stream.cause = signal.cause;
      }
    }
    return true;
  }

  void await_launch(Stream& stream) {
    const Time launched = code_[folding_.ranks()[stream.rank].part].launches[stream.at->target];
    if (launched <= stream.ready) return;
    timeline_.host_waits.push_back({stream.rank, stream.ready, launched});
    stream.ready = launched;
    stream.cause = no_instance;
  }

  // The short way through arrive, start and finish, for an operator that involves no other stream. False for the rest.
  bool run_alone(Stream& stream) {
    const TaskId task = stream.at->target;
    const int index_in_task = job_.participant_index(task, stream.rank);
    const Participant& participant = job_.participants(task)[index_in_task];
    const OpKind kind = graph_.op(task).kind;
    if (participant.members > 1 || kind == OpKind::send || kind == OpKind::recv || graph_.call(task).lead != Time{})
      return false;
    stream.instance = folding_.instance(task, index_in_task);
    timeline_.spans[stream.instance] = {stream.ready, stream.ready, {}, stream.cause, stream.code->id};
    end_operator(stream, stream.ready + job_.solo_duration(task, participant));
    return true;
  }

  void arrive(int index) {
    Stream& stream = streams_[index];
    const TaskId task = stream.at->target;
    const int index_in_task = job_.participant_index(task, stream.rank);
    const Participant& participant = job_.participants(task)[index_in_task];
    stream.instance = folding_.instance(task, index_in_task);
    stream.next = none;
    timeline_.spans[stream.instance] = {stream.ready, {}, {}, stream.cause, stream.code->id};

    if (const TaskId sender = graph_[task].sender; sender != no_task) {
      receive(index, folding_.instance(sender, job_.participant_index(sender, participant.root)));
    } else if (participant.members == 1) {
      start(index, task, participant);
    } else {
      int& arrived = waiters_[folding_.instance(task, job_.participant_index(task, participant.root))];
      stream.arrivals = arrived == none ? 1 : streams_[arrived].arrivals + 1;
      enqueue(index, arrived);
      if (stream.arrivals == participant.members) start(index, task, participant);
    }
  }

  void receive(int index, InstanceId send) {
    if (waiters_[send] != delivered) {
      enqueue(index, waiters_[send]);
      return;
    }
    Stream& stream = streams_[index];
    timeline_.spans[stream.instance].start = std::max(stream.ready, timeline_.spans[send].start);
    complete(index, std::max(stream.ready, timeline_.spans[send].end));
  }

  // A lead is an idle time before a task. It starts when the task's dependencies end, so some may have passed already.
  Time lead_left(int leader, TaskId task, Time now) const {
    const Time lead = graph_.call(task).lead;
    if (lead == Time{}) return lead;
    Time ready;
    for (int member = leader; member != none; member = streams_[member].next)
      for (const TaskId before : graph_.predecessors(task))
        if (const int participant = job_.participant_index(before, streams_[member].rank); participant != none)
          ready = std::max(ready, timeline_.spans[folding_.instance(before, participant)].end);
    return std::max(Time{}, ready + lead - now);
  }

  void start(int leader, TaskId task, const Participant& participant) {
    Time now;
    for (int member = leader; member != none; member = streams_[member].next)
      now = std::max(now, streams_[member].ready);
    const Time lead = lead_left(leader, task, now);
    const Time duration = job_.solo_duration(task, participant) - graph_.call(task).lead + lead;
    const Demand& demand = job_.cost(task, participant).demand;
    const bool contends =
        has_clock_ && job_.rules.contention == Contention::shared && duration > Time{} && asks_for_anything(demand);
    for (int member = leader; member != none; member = streams_[member].next) {
      Stream& stream = streams_[member];
      timeline_.spans[stream.instance].start = now + lead;
      timeline_.spans[stream.instance].ready += lead;
      stream.leader = leader;
      stream.rate = 1;
      if (contends) rates_.start(member, stream.rank, task, demand);
    }
    Stream& stream = streams_[leader];
    stream.pace = stream.timed_pace = 1;
    stream.members_at_pace = participant.members;
    stream.end = now + duration;
    has_clock_ ? post(leader, stream.end) : finish(leader);
  }

  void finish(int leader) {
    if (graph_.op(streams_[leader].at->target).kind == OpKind::send) {
      int& receivers = waiters_[streams_[leader].instance];
      release(receivers);
      receivers = delivered;
    }
    for (int member = leader; member != none; member = streams_[member].next) {
      rates_.finish(member);
      streams_[member].leader = none;
      complete(member, streams_[leader].end);
    }
  }

  void complete(int index, Time end) {
    end_operator(streams_[index], end);
    unblocked_.push_back(index);
  }

  void end_operator(Stream& stream, Time end) {
    timeline_.spans[stream.instance].end = stream.ready = end;
    stream.cause = stream.instance;
    ++stream.at;
    timeline_.makespan = std::max(timeline_.makespan, end);
  }

  // An end moves once, after all its members have their rates, so that its rounding does not depend on their number.
  void rebalance() {
    const std::span<const int> changed = rates_.update();
    for (const int member : changed) set_rate(member, rates_.of(member));
    for (const int member : changed) {
      const int index = streams_[member].leader;
      Stream& leader = streams_[index];
      const double old_pace = std::exchange(leader.timed_pace, leader.pace);
      // Rounded up, so that no operator ever beats its solo time.
      if (old_pace != leader.pace)
        post(index, leader.end = now_ + (leader.end - now_).scaled(old_pace / leader.pace) + Time{1});
    }
  }

  // A collective goes at the pace of its slowest member. Counting the members at that pace spares most changes a pass
  // over the group.
  void set_rate(int member, double rate) {
    const double before = std::exchange(streams_[member].rate, rate);
    const int index = streams_[member].leader;
    Stream& leader = streams_[index];
    if (rate == before) return;
    leader.members_at_pace += (rate == leader.pace ? 1 : 0) - (before == leader.pace ? 1 : 0);
    if (rate >= leader.pace && leader.members_at_pace > 0) return;

    leader.pace = 2;
    for (int each = index; each != none; each = streams_[each].next) {
      if (streams_[each].rate < leader.pace) leader.members_at_pace = 0;
      leader.pace = std::min(leader.pace, streams_[each].rate);
      leader.members_at_pace += streams_[each].rate == leader.pace ? 1 : 0;
    }
  }

  void throw_if_stuck() const {
    std::vector<StuckStream> stuck;
    for (const Stream& stream : streams_) {
      if (stream.at->kind == Instruction::stop) continue;
      stuck.push_back({stream.rank,
                       stream.code->id,
                       &code_[folding_.ranks()[stream.rank].part],
                       {stream.at, &stream.code->instructions.back()}});
    }
    if (!stuck.empty()) throw Deadlock(describe_deadlock(job_, program_, stuck));
  }

  void note_last_rank() {
    const auto last = std::ranges::find_if(streams_, [&](const Stream& stream) {
      return stream.instance != no_instance && timeline_.spans[stream.instance].end == timeline_.makespan;
    });
    if (last != streams_.end()) timeline_.last_rank = last->rank;
  }

  const Job& job_;
  const TaskGraph& graph_;
  const RankFolding& folding_;
  const Program& program_;
  std::vector<StreamCode> code_;
  std::vector<Stream> streams_;
  SignalBoard signals_;
  std::vector<int> waiters_;  // by instance: who has arrived at a collective, or who receives a send not yet delivered
  Rates rates_;
  bool has_clock_ = true;
  EventQueue queue_;
  int fired_ = none;  // the stream whose event is being handled. It stays queued, as most streams replace it
  std::vector<int> unblocked_;
  Time now_;
  Timeline timeline_;
};

}  // namespace

Timeline execute_and_refold(Job& job, const Program& program) {
  Timeline timeline = Engine(job, program).run();
  if (!folding_holds(job, timeline)) {
    job.folding = std::make_shared<const RankFolding>(job.folding->without_guess(*job.graph));
    timeline = Engine(job, program).run();
  }
  extend_steady_state(job, program, timeline);
  return timeline;
}

Timeline execute(const Job& job, const Program& program) {
  Timeline timeline = Engine(job, program).run();
  if (!folding_holds(job, timeline)) throw std::logic_error("ranks that differ were simulated as one");
  extend_steady_state(job, program, timeline);
  return timeline;
}

}  // namespace streamsim
