#include "engine/stream_code.h"

#include <algorithm>

namespace streamsim {
namespace {

constexpr int none = -1;

class Lowering {
 public:
  explicit Lowering(const Program& program) : index_of_(program.streams.size(), none), recorded_(program.events) {}

  StreamCode run(const RankProgram& part) && {
    for (const Step& step : part.steps) {
      switch (step.kind) {
        case Step::run: emit(step.stream, {Instruction::run, step.target}); break;
        case Step::record: record(step); break;
        case Step::wait: wait(step); break;
        case Step::barrier: barrier(); break;
      }
    }
    for (StreamCode::Stream& stream : code_.streams) stream.instructions.push_back({Instruction::stop});
    return std::move(code_);
  }

 private:
  struct Recorded {
    int signal = none;
    StreamId stream = 0;
  };

  std::uint32_t new_signal(StreamCode::Signal signal) {
    code_.signals.push_back(signal);
    return code_.signals.size() - 1;
  }

  // A stream meets a barrier when it is next used, so that one first used later is held back too.
  void emit(StreamId stream, Instruction instruction) {
    int& index = index_of_[stream];
    if (index == none) {
      index = static_cast<int>(code_.streams.size());
      code_.streams.push_back({stream, {}});
      is_active_.push_back(false);
    }
    std::vector<Instruction>& instructions = code_.streams[index].instructions;
    if (!is_active_[index]) {
      is_active_[index] = true;
      active_.push_back(index);
      if (barrier_.signal != none && barrier_.stream != stream)
        instructions.push_back({Instruction::wait, static_cast<std::uint32_t>(barrier_.signal)});
    }
    instructions.push_back(instruction);
  }

  void record(const Step& step) {
    const std::uint32_t signal = new_signal({1, step.target});
    recorded_[step.target] = {static_cast<int>(signal), step.stream};
    emit(step.stream, {Instruction::signal, signal});
  }

  void wait(const Step& step) {
    const Recorded& recorded = recorded_[step.target];
    if (recorded.signal == none)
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

  StreamCode code_;
  std::vector<int> index_of_;
  std::vector<Recorded> recorded_;
  Recorded barrier_;
  std::vector<int> active_;  // streams used since the last barrier
  std::vector<bool> is_active_;
};

}  // namespace

StreamCode lower(const Program& program, const RankProgram& part) { return Lowering(program).run(part); }

}  // namespace streamsim
