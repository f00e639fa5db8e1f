#include "search/outcome.h"

#include <fmt/core.h>

namespace streamsim {

std::string Outcome::name() const {
  const std::string how(name_of(policy));
  return rewrites == Rewrites{} ? how : fmt::format("split_batch x{}, {}", rewrites.split_batch, how);
}

}  // namespace streamsim
