#include "engine/stream_code.h"

#include <map>
#include <optional>
#include <utility>
#include "engine/launches.h"

namespace streamsim {
namespace {

constexpr int unassigned = -1;

class Lowering {
 public:
  Lowering(const Job& job, const Program& program)
      : job_(job), graph_(*job.graph), index_of_(program.streams.size(), unassigned), recorded_(program.events) {
    for (const Operator* op : graph_.operators())
      if (op->about().family == Family::fused) channels_.try_emplace(op->channel);
  }

  StreamCode run(const RankProgram& part) {
    host_ = {};
    for (const Step& step : part.steps) {
      if (job_.rules.has_host) host_ += host_cost(job_, step);
      switch (step.kind) {
        case Step::run: launch(step); break;
        case Step::record: record(step); break;
        case Step::wait: wait(step); break;
        case Step::barrier: barrier(); break;
      }
    }
    for (StreamCode::Stream& stream : code_.streams) stream.instructions.push_back({Instruction::stop});
    forget(part);
    return std::exchange(code_, {});
  }

 private:
  struct Recorded {
    int signal = unassigned;
    StreamId stream = 0;
  };

  // A fused collective holds its channel alone, and the launch order says who goes first.
  struct ChannelUse {
    std::optional<std::uint32_t> holder;          // the signal after the latest fused collective
    std::map<StreamId, std::uint32_t> transfers;  // and after each stream's latest transfer since
  };

  // Clears only what the part touched, as there may be a part for every rank.
  void forget(const RankProgram& part) {
    for (const Step& step : part.steps)
      if (step.kind == Step::record) recorded_[step.target] = {};
    for (const StreamCode::Stream& stream : code_.streams) index_of_[stream.id] = unassigned;
    for (auto& [channel, use] : channels_) use = {};
    barrier_ = {};
    active_.clear();
    is_active_.clear();
  }

  std::uint32_t new_signal(StreamCode::Signal signal) {
    code_.signals.push_back(signal);
    return code_.signals.size() - 1;
  }

  // A stream meets a barrier when it is next used, so that one first used later is held back too.
  void emit(StreamId stream, Instruction instruction) {
    int& index = index_of_[stream];
    if (index == unassigned) {
      index = static_cast<int>(code_.streams.size());
      code_.streams.push_back({stream, {}});
      is_active_.push_back(false);
    }
    std::vector<Instruction>& instructions = code_.streams[index].instructions;
    if (!is_active_[index]) {
      is_active_[index] = true;
      active_.push_back(index);
      if (barrier_.signal != unassigned && barrier_.stream != stream)
        instructions.push_back({Instruction::wait, static_cast<std::uint32_t>(barrier_.signal)});
    }
    instructions.push_back(instruction);
  }

  void emit_run(const Step& step) {
    if (host_ > (code_.launches.empty() ? Time{} : code_.launches.back())) code_.launches.push_back(host_);
    if (!code_.launches.empty())
      emit(step.stream, {Instruction::launched, static_cast<std::uint32_t>(code_.launches.size() - 1)});
    emit(step.stream, {Instruction::run, step.target});
  }

  void launch(const Step& step) {
    if (channels_.empty()) return emit_run(step);
    const Operator& op = graph_.op(step.target);
    const auto found = channels_.find(op.channel);
    if (found == channels_.end() || !op.about().communicates() || op.kind == OpKind::recv) return emit_run(step);
    ChannelUse& channel = found->second;
    const std::uint32_t done = new_signal({1});
    if (channel.holder) emit(step.stream, {Instruction::follow, *channel.holder});
    if (op.about().family == Family::fused) {
      for (const auto& [stream, signal] : channel.transfers) emit(step.stream, {Instruction::follow, signal});
      channel = {done};
    } else {
      channel.transfers[step.stream] = done;
    }
    emit_run(step);
    emit(step.stream, {Instruction::signal, done});
  }

  void record(const Step& step) {
    const std::uint32_t signal = new_signal({1, step.target});
    recorded_[step.target] = {static_cast<int>(signal), step.stream};
    emit(step.stream, {Instruction::signal, signal});
  }

  void wait(const Step& step) {
    const Recorded& recorded = recorded_[step.target];
    if (recorded.signal == unassigned)
      emit(step.stream, {Instruction::wait, new_signal({1, step.target})});
    else if (recorded.stream != step.stream)
      emit(step.stream, {Instruction::wait, static_cast<std::uint32_t>(recorded.signal)});
  }

  void barrier() {
    if (active_.empty()) return;
    const std::uint32_t signal = new_signal({static_cast<int>(active_.size())});
    barrier_ = {static_cast<int>(signal), active_.size() == 1 ? code_.streams[active_[0]].id : limits::streams};
    for (const int index : active_) {
      code_.streams[index].instructions.push_back({Instruction::signal, signal});
      is_active_[index] = false;
    }
    active_.clear();
  }

  const Job& job_;
  const TaskGraph& graph_;
  Time host_;  // when the host has issued the steps so far
  StreamCode code_;
  std::map<Channel, ChannelUse> channels_;  // only those that have fused collectives
  std::vector<int> index_of_;
  std::vector<Recorded> recorded_;
  Recorded barrier_;
  std::vector<int> active_;  // streams used since the last barrier
  std::vector<bool> is_active_;
};

}  // namespace

std::vector<StreamCode> lower(const Job& job, const Program& program) {
  Lowering lowering(job, program);
  std::vector<StreamCode> code;
  code.reserve(program.parts.size());
  for (const RankProgram& part : program.parts) code.push_back(lowering.run(part));
  return code;
}

}  // namespace streamsim
