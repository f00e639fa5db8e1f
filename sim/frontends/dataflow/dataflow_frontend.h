#pragma once

// The stages of one persistent kernel, under a scenario's `dataflow`.

#include <memory>
#include <optional>
#include <string>

#include "frontends/dataflow/dataflow_spec.h"
#include "frontends/frontend.h"

namespace streamsim {

class Fields;

class DataflowFrontend : public Frontend {
 public:
  explicit DataflowFrontend(DataflowSpec spec) : spec_(std::move(spec)) {}
  static std::shared_ptr<const Frontend> read(const Fields& scenario, Setup& setup);

  std::string name() const override { return "dataflow"; }
  Result simulate(const Setup& setup, const RunOptions& options) const override;
  std::optional<Job> job(const Setup& /*setup*/, const RunOptions& /*options*/) const override { return {}; }
  bool takes_rewrites() const override { return false; }

 private:
  DataflowSpec spec_;
};

}  // namespace streamsim
