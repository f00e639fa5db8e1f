#include "hardware/placement.h"

#include <gmock/gmock.h>

namespace streamsim {
namespace {

using ::testing::ElementsAre;

const std::vector<Tier> nodes_of_four{{.devices = 4}, {}};

TEST(Placement, StridedGroupsInterleave) {
  EXPECT_THAT(strided_groups(rank_range(0, 8), 2, 2), ElementsAre(Ranks{0, 2}, Ranks{1, 3}, Ranks{4, 6}, Ranks{5, 7}));
}

TEST(Placement, AFootprintCountsTheDomainsJoinedAtEachTier) {
  EXPECT_THAT(footprint_of(rank_range(0, 12), nodes_of_four).fan, ElementsAre(4, 3, 1, 1));
  EXPECT_THAT(footprint_of({1, 5, 9}, nodes_of_four).fan, ElementsAre(1, 3, 1, 1));
}

TEST(Placement, GroupsThatStraddleANodeArePricedApart) {
  const Placement placement(Placement::Mode::together, strided_groups(rank_range(0, 12), 3, 1), nodes_of_four);
  EXPECT_EQ(placement.footprints().size(), 2);
  EXPECT_EQ(placement.footprint_index(0), placement.footprint_index(3));
}

TEST(Placement, RanksReadAsRuns) { EXPECT_EQ(describe_ranks({0, 1, 2, 3, 8}), "ranks 0-3, 8"); }

}  // namespace
}  // namespace streamsim
