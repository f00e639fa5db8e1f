#pragma once

// Operators written by hand, under a scenario's `graph`.

#include <memory>
#include <optional>
#include <string>

#include "frontends/frontend.h"
#include "frontends/graph/graph_spec.h"
#include "frontends/model/spec/software.h"

namespace streamsim {

class Fields;

class GraphFrontend : public Frontend {
 public:
  GraphFrontend(GraphSpec spec, Software software) : spec_(std::move(spec)), software_(std::move(software)) {}
  static std::shared_ptr<const Frontend> read(const Fields& scenario, Setup& setup);

  const GraphSpec& spec() const { return spec_; }

  std::string name() const override { return "graph"; }
  Result simulate(const Setup& setup, const RunOptions& options) const override;
  std::optional<Job> job(const Setup& setup, const RunOptions& options) const override;

 private:
  GraphSpec spec_;
  Software software_;
};

}  // namespace streamsim
