#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/text.h"

namespace streamsim {

struct Recording;

struct ReplaySpec {
  std::shared_ptr<const Recording> recording;
  std::optional<std::int64_t> step;  // the recording holds no other
  Words comm_names;
  bool host_gaps = true;
  bool prices_collectives = false;  // for the scenario's cluster, where their sizes are recorded
  std::optional<int> world;         // the ranks that a group of all recorded ranks has there
};

}  // namespace streamsim
