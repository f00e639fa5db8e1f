// Operators written by hand, under a scenario's `graph`.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "frontends/frontend.h"
#include "frontends/graph/graph_spec.h"

namespace streamsim {

class Fields;

class GraphFrontend : public Frontend {
 public:
  explicit GraphFrontend(GraphSpec spec) : spec_(std::move(spec)) {}
  static std::shared_ptr<const Frontend> read(const Fields& scenario, Setup& setup);

  const GraphSpec& spec() const { return spec_; }

  std::string name() const override { return "graph"; }
  Result simulate(const Setup& setup, const RunOptions& options) const override;
  std::optional<Job> job(const Setup& setup, const RunOptions& options) const override;

 private:
  GraphSpec spec_;
};

}  // namespace streamsim
