#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "frontends/model/parallel/layout.h"

namespace streamsim {

// Makes each placement of a workload once. Submeshes, sizes and strides count positions, and only here do those become
// ranks, so `parallel.order` reaches every group.
class Placements {
 public:
  Placements(std::vector<Placement>& all, const Device& device, const ParallelSpec& parallel)
      : all_(all), device_(device), parallel_(parallel) {}

  PlacementId on(const Submesh& submesh);
  PlacementId in_groups(const Submesh& submesh, int size, int stride);
  PlacementId around_rings(const Submesh& submesh, int size, int stride, Placement::Mode end);
  PlacementId between(const Submesh& from, const Submesh& to, Placement::Mode mode);  // in pairs of like ranks

  const Placement& operator[](PlacementId id) const { return all_[id]; }

 private:
  template <class Groups>
  PlacementId made_once(Placement::Mode mode, const Submesh& submesh, int size, int stride, Groups groups);

  std::vector<Placement>& all_;
  const Device& device_;
  const ParallelSpec& parallel_;
  std::map<std::tuple<Placement::Mode, Rank, int, int, int>, PlacementId> ids_;
};

}  // namespace streamsim
