#include "engine/engine.h"

#include <algorithm>
#include <queue>

#include "engine/contention.h"
#include "engine/deadlock.h"
#include "engine/stream_code.h"

namespace streamsim {
namespace {

constexpr int none = -1;

// All state is in flat arrays sized at the start. Whoever waits is chained through Stream::next.
class Engine {
 public:
  Engine(const Job& job, const Program& program)
      : job_(job), graph_(*job.graph), fleet_(*job.fleet), program_(program), contention_(job.rules) {
    for (const RankProgram& part : program.parts) code_.push_back(lower(graph_, program, part));
    devices_.resize(fleet_.ranks().size());
    for (int rank = 0; rank < std::ssize(devices_); ++rank) {
      const StreamCode& code = code_[fleet_.ranks()[rank].part];
      for (const StreamCode::Stream& stream : code.streams)
        streams_.push_back(
            {.at = stream.instructions.data(), .code = &stream, .rank = rank, .first_signal = signals_.size()});
      for (const StreamCode::Signal& signal : code.signals) signals_.push_back({.missing = signal.signallers});
    }
    timeline_.spans.resize(fleet_.instances());
    meetings_.resize(fleet_.instances());
  }

  Timeline run() && {
    for (int stream = static_cast<int>(streams_.size()) - 1; stream >= 0; --stream) unblocked_.push_back(stream);
    while (true) {
      while (!unblocked_.empty()) {
        const int stream = unblocked_.back();
        unblocked_.pop_back();
        advance(stream);
      }
      // Rates are set once the instant is over, so that they do not depend on the order of its events.
      if (queue_.empty() || queue_.top().time > now_) rebalance();
      if (queue_.empty()) break;
      const Event event = queue_.top();
      queue_.pop();
      if (event.ticket != streams_[event.stream].ticket) continue;
      now_ = event.time;
      if (streams_[event.stream].leader == none)
        advance(event.stream);
      else
        finish(event.stream);
    }
    throw_if_stuck();
    note_last_rank();
    return std::move(timeline_);
  }

 private:
  struct Event {
    Time time;
    std::uint64_t ticket;  // the sequence number; the event is void once its stream has a newer one
    int stream;

    bool operator<(const Event& other) const { return std::tie(other.time, other.ticket) < std::tie(time, ticket); }
  };

  struct Stream {
    const Instruction* at;
    const StreamCode::Stream* code;
    int rank;
    std::size_t first_signal;
    Time ready;
    InstanceId cause = no_instance;
    std::uint64_t ticket = 0;
    int next = none;

    // While it runs an operator:
    InstanceId instance = no_instance;
    const Demand* demand = nullptr;  // if it contends
    double rate = 1;                 // that its own device allows
    int leader = none;               // the head of its chain of members, which holds the progress of them all
    double pace = 1;                 // the least rate among the members
    int members_at_pace = 0;
    Time end;
  };

  struct Signal {
    int missing;
    int waiters = none;
    Time time;
    InstanceId cause = no_instance;
  };

  // For a collective, who has arrived. For a send, whether it has ended, and who receives.
  struct Meeting {
    int count = 0;
    int waiters = none;
  };

  struct DeviceState {
    std::vector<int> running;
    bool changed = false;
  };

  void post(int stream, Time time) { queue_.push({time, streams_[stream].ticket = ++tickets_, stream}); }

  void enqueue(int stream, int& waiters) { streams_[stream].next = std::exchange(waiters, stream); }

  void release(int& waiters) {
    for (int stream = std::exchange(waiters, none); stream != none; stream = streams_[stream].next)
      unblocked_.push_back(stream);
  }

  void advance(int index) {
    Stream& stream = streams_[index];
    for (; stream.at->kind != Instruction::run; ++stream.at) {
      if (stream.at->kind == Instruction::stop) return;
      Signal& signal = signals_[stream.first_signal + stream.at->target];
      if (stream.at->kind == Instruction::signal) {
        if (stream.ready >= signal.time) std::tie(signal.time, signal.cause) = std::tie(stream.ready, stream.cause);
        if (--signal.missing == 0) release(signal.waiters);
      } else if (signal.missing > 0) {
        enqueue(index, signal.waiters);
        return;
      } else if (const Time seen =
                     signal.time + (stream.at->kind == Instruction::wait ? job_.rules.sync_overhead : Time{});
                 seen > stream.ready) {
        stream.ready = seen;
        stream.cause = signal.cause;
      }
    }
    if (stream.ready > now_)
      post(index, stream.ready);
    else
      arrive(index);
  }

  void arrive(int index) {
    Stream& stream = streams_[index];
    const TaskId task = stream.at->target;
    const int seat_index = job_.seat_of(task, stream.rank);
    const Seat& seat = job_.seats(task)[seat_index];
    stream.instance = fleet_.instance(task, seat_index);
    stream.next = none;
    timeline_.spans[stream.instance] = {stream.ready, now_, now_, stream.cause, stream.code->id};

    if (const TaskId sender = graph_[task].sender; sender != no_task) {
      receive(index, fleet_.instance(sender, job_.seat_of(sender, seat.host)));
    } else if (seat.members == 1) {
      start(index, task, seat);
    } else {
      Meeting& meeting = meetings_[fleet_.instance(task, job_.seat_of(task, seat.host))];
      enqueue(index, meeting.waiters);
      if (++meeting.count == seat.members) start(index, task, seat);
    }
  }

  void receive(int index, InstanceId send) {
    if (meetings_[send].count == 0) {
      enqueue(index, meetings_[send].waiters);
      return;
    }
    Stream& stream = streams_[index];
    timeline_.spans[stream.instance].start = std::max(stream.ready, timeline_.spans[send].start);
    complete(index);
  }

  // A lead runs from the end of the task's dependencies, so time that it has spent behind other work counts.
  Time lead_left(int leader, TaskId task) const {
    const Time lead = graph_.call(task).lead;
    if (lead == Time{}) return lead;
    Time ready;
    for (int member = leader; member != none; member = streams_[member].next)
      for (const TaskId before : graph_.predecessors(task))
        if (const int seat = job_.seat_of(before, streams_[member].rank); seat != none)
          ready = std::max(ready, timeline_.spans[fleet_.instance(before, seat)].end);
    return std::max(Time{}, ready + lead - now_);
  }

  void start(int leader, TaskId task, const Seat& seat) {
    const Time lead = lead_left(leader, task);
    const Time duration = job_.solo_duration(task, seat) - graph_.call(task).lead + lead;
    const Demand& demand = job_.cost(task, seat).demand;
    const bool contends = job_.rules.contention == Contention::shared && duration > Time{} && asks_for_anything(demand);
    for (int member = leader; member != none; member = streams_[member].next) {
      Stream& stream = streams_[member];
      timeline_.spans[stream.instance].start = now_ + lead;
      timeline_.spans[stream.instance].ready += lead;
      stream.leader = leader;
      if (!contends) continue;
      stream.demand = &demand;
      stream.rate = 1;
      devices_[stream.rank].running.push_back(member);
      if (devices_[stream.rank].running.size() > 1) touch(stream.rank);
    }
    Stream& stream = streams_[leader];
    stream.pace = 1;
    stream.members_at_pace = seat.members;
    post(leader, stream.end = now_ + duration);
  }

  void finish(int leader) {
    if (graph_.op(streams_[leader].at->target).kind == OpKind::send) {
      Meeting& delivery = meetings_[streams_[leader].instance];
      delivery.count = 1;
      release(delivery.waiters);
    }
    for (int member = leader; member != none; member = streams_[member].next) {
      Stream& stream = streams_[member];
      if (std::exchange(stream.demand, nullptr)) {
        std::erase(devices_[stream.rank].running, member);
        if (!devices_[stream.rank].running.empty()) touch(stream.rank);
      }
      stream.leader = none;
      complete(member);
    }
  }

  void complete(int index) {
    Stream& stream = streams_[index];
    timeline_.spans[stream.instance].end = stream.ready = now_;
    stream.cause = stream.instance;
    ++stream.at;
    unblocked_.push_back(index);
    timeline_.makespan = now_;
  }

  void touch(int rank) {
    if (!std::exchange(devices_[rank].changed, true)) changed_.push_back(rank);
  }

  void rebalance() {
    for (const int rank : changed_) {
      DeviceState& device = devices_[rank];
      device.changed = false;
      demands_.clear();
      for (const int stream : device.running) demands_.push_back(streams_[stream].demand);
      if (demands_.size() > 1) contention_.solve(demands_);
      for (std::size_t i = 0; i < demands_.size(); ++i)
        set_rate(device.running[i], demands_.size() > 1 ? contention_.rate(i) : 1);
    }
    changed_.clear();
  }

  // A collective goes at the pace of its slowest member. Counting those saves a pass over the group for each one.
  void set_rate(int member, double rate) {
    const double before = std::exchange(streams_[member].rate, rate);
    const int index = streams_[member].leader;
    Stream& leader = streams_[index];
    if (rate == before) return;
    leader.members_at_pace += (rate == leader.pace ? 1 : 0) - (before == leader.pace ? 1 : 0);
    if (rate >= leader.pace && leader.members_at_pace > 0) return;

    const double old_pace = std::exchange(leader.pace, 2);
    for (int each = index; each != none; each = streams_[each].next) {
      if (streams_[each].rate < leader.pace) leader.members_at_pace = 0;
      leader.pace = std::min(leader.pace, streams_[each].rate);
      leader.members_at_pace += streams_[each].rate == leader.pace ? 1 : 0;
    }
    // Rounded up, so that no operator ever beats its solo time.
    post(index, leader.end = now_ + (leader.end - now_).scaled(old_pace / leader.pace) + Time{1});
  }

  void throw_if_stuck() const {
    std::vector<StuckStream> stuck;
    for (const Stream& stream : streams_) {
      if (stream.at->kind == Instruction::stop) continue;
      stuck.push_back({stream.rank,
                       stream.code->id,
                       &code_[fleet_.ranks()[stream.rank].part],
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
  const Fleet& fleet_;
  const Program& program_;
  ContentionModel contention_;
  std::vector<StreamCode> code_;
  std::vector<Stream> streams_;
  std::vector<Signal> signals_;
  std::vector<Meeting> meetings_;
  std::vector<DeviceState> devices_;
  std::priority_queue<Event> queue_;
  std::vector<int> unblocked_;
  std::vector<int> changed_;
  std::vector<const Demand*> demands_;
  std::uint64_t tickets_ = 0;
  Time now_;
  Timeline timeline_;
};

}  // namespace

Timeline execute(const Job& job, const Program& program) { return Engine(job, program).run(); }

}  // namespace streamsim
