#pragma once

// A Chakra execution trace, under a scenario's `chakra`.

#include <memory>
#include <optional>
#include <string>

#include "config/fields.h"
#include "frontends/chakra/chakra_workload.h"
#include "frontends/frontend.h"

namespace streamsim {

namespace keys {
extern const Section chakra_scenario, chakra;
}

class ChakraFrontend : public Frontend {
 public:
  explicit ChakraFrontend(ChakraSpec spec) : spec_(std::move(spec)) {}
  static std::shared_ptr<const Frontend> read(const Fields& scenario, Setup& setup);

  std::string name() const override { return "chakra"; }
  Result simulate(const Setup& setup, const RunOptions& options) const override;
  std::optional<Job> job(const Setup& setup, const RunOptions& options) const override;
  bool takes_rewrites() const override { return false; }

 private:
  ChakraSpec spec_;
};

}  // namespace streamsim
