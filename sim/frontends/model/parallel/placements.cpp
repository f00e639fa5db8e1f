#include "frontends/model/parallel/placements.h"

namespace streamsim {

template <class Groups>
PlacementId Placements::made_once(Placement::Mode mode, const Submesh& submesh, int size, int stride, Groups groups) {
  const auto [entry, is_new] = ids_.try_emplace({mode, submesh.first, submesh.ranks, size, stride}, all_.size());
  if (!is_new) return entry->second;
  std::vector<Ranks> made = groups(rank_range(submesh.first, submesh.ranks));
  if (parallel_.order != usual_order)
    for (Ranks& group : made)
      for (Rank& member : group) member = parallel_.rank_at(member);
  all_.emplace_back(mode, std::move(made), device_.tiers);
  return entry->second;
}

PlacementId Placements::on(const Submesh& submesh) {
  return made_once(Placement::Mode::apart, submesh, 0, 0, [](const Ranks& ranks) { return std::vector<Ranks>{ranks}; });
}

PlacementId Placements::in_groups(const Submesh& submesh, int size, int stride) {
  return made_once(Placement::Mode::together, submesh, size, stride,
                   [&](const Ranks& ranks) { return strided_groups(ranks, size, stride); });
}

PlacementId Placements::around_rings(const Submesh& submesh, int size, int stride, Placement::Mode end) {
  return made_once(end, submesh, size, stride, [&](const Ranks& ranks) {
    std::vector<Ranks> pairs;
    for (const Ranks& ring : strided_groups(ranks, size, stride))
      for (int i = 0; i < size; ++i) pairs.push_back({ring[i], ring[(i + 1) % size]});
    return pairs;
  });
}

PlacementId Placements::between(const Submesh& from, const Submesh& to, Placement::Mode mode) {
  return made_once(mode, from, 0, to.first, [&](const Ranks& ranks) {
    std::vector<Ranks> pairs;
    for (const Rank rank : ranks) pairs.push_back({rank, rank - from.first + to.first});
    return pairs;
  });
}

}  // namespace streamsim
