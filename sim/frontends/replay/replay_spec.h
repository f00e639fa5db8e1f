#pragma once

#include <memory>
#include <optional>

namespace streamsim {

struct Recording;

struct ReplaySpec {
  std::shared_ptr<const Recording> recording;
  bool host_gaps = true;
  bool prices_collectives = false;  // for the scenario's cluster, where their sizes are recorded
  std::optional<int> world;         // the ranks that a group of all recorded ranks has there
};

}  // namespace streamsim
