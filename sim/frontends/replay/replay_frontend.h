#pragma once

// A PyTorch profiler trace, run again under a scenario's `replay`.

#include <memory>
#include <optional>
#include <string>

#include "frontends/frontend.h"
#include "frontends/replay/replay_spec.h"

namespace streamsim {

class Fields;

class ReplayFrontend : public Frontend {
 public:
  explicit ReplayFrontend(ReplaySpec spec) : spec_(std::move(spec)) {}
  static std::shared_ptr<const Frontend> read(const Fields& scenario, Setup& setup);

  std::string name() const override { return "replay"; }
  Result simulate(const Setup& setup, const RunOptions& options) const override;
  std::optional<Job> job(const Setup& setup, const RunOptions& options) const override;
  bool takes_rewrites() const override { return false; }

 private:
  ReplaySpec spec_;
};

}  // namespace streamsim
