#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "hardware/placement.h"
#include "spec/model_step.h"

namespace streamsim {

// Throws a ScenarioError that names the rule that the layout breaks, and a near one that works.
void check_layout(const ModelStep& step, const Device& device);

// Where each of `chunks` stages starts, and then where the last ends.
std::vector<int> stage_bounds(const ModelStep& step, int chunks);

int micro_batch_count(const ModelStep& step);  // of a replica in a training step

// Whether some collective joins data-parallel replicas, which must then step together.
bool joins_replicas(const ModelStep& step);

// Neighbouring ranks of one stage whose replicas have equal batches.
struct Site {
  Rank first = 0;
  int ranks = 1;
  std::int64_t sequences = 1;  // of one replica

  auto operator<=>(const Site&) const = default;
};

// Makes each placement of a workload once.
class Placements {
 public:
  Placements(std::vector<Placement>& all, const Device& device) : all_(all), device_(device) {}

  PlacementId on(const Site& site);
  PlacementId in_groups(const Site& site, int size, int stride);
  PlacementId around_rings(const Site& site, int size, int stride, Placement::Mode end);
  PlacementId between(const Site& from, const Site& to, Placement::Mode mode);  // in pairs of like ranks

  const Placement& operator[](PlacementId id) const { return all_[id]; }

 private:
  template <class Groups>
  PlacementId made_once(Placement::Mode mode, const Site& site, int size, int stride, Groups groups);

  std::vector<Placement>& all_;
  const Device& device_;
  std::map<std::tuple<Placement::Mode, Rank, int, int, int>, PlacementId> ids_;
};

}  // namespace streamsim
