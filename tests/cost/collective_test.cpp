#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "cost/kernel_model.h"
#include "cost/work.h"
#include "frontends/common/read_cluster.h"

namespace streamsim {
namespace {

constexpr double huge = 1e13;  // bytes that leave only the time on the wire
constexpr std::array collectives{OpKind::all_reduce, OpKind::all_gather, OpKind::reduce_scatter, OpKind::all_to_all};

class Collectives : public ::testing::Test {
 protected:
  Estimate on(const Ranks& ranks, OpKind kind, double bytes, Backend backend = Backend::nccl) const {
    const Operator op{.kind = kind, .sizes = Transfer{{std::llround(bytes)}, backend}};
    const Footprint group = footprint_of(ranks, device.tiers);
    return calibrated_estimate({op, *work_of(op, group.ranks), device, group, options});
  }

  double time(int ranks, OpKind kind, double bytes, Backend backend = Backend::nccl) const {
    return on(rank_range(0, ranks), kind, bytes, backend).seconds;
  }

  void set(std::string_view name, double value, const KernelModel& model = collective_model) {
    std::vector<double> values = model.values_on(device);
    auto first = values.begin();
    for (const Parameter& parameter : model.parameters) {
      if (parameter.name == name) std::fill_n(first, parameter.knots, value);
      first += parameter.knots;
    }
    device.calibration[std::string(model.name)] = values;
  }

  void use_round_numbers() {
    set("link", 0.8);
    set("own_slice", 0.5);
    set("crowding", 1);
    set("switch_link", 0.02);
    set("network_link", 0.8);
    set("network_tree", 0.9);
  }

  Device device{
      .memory_bandwidth = {3e12}, .sms = 128, .tiers = {{8, {500e9}, microseconds(1)}, {0, {25e9}, microseconds(5)}}};
  CostOptions options;
};

TEST_F(Collectives, OneRankCostsNothing) {
  for (const OpKind kind : collectives) EXPECT_EQ(time(1, kind, 1e9), 0);
  EXPECT_EQ(time(1, OpKind::all_reduce, 1e9, Backend::custom), 0);
}

TEST_F(Collectives, ASmallRingPaysForEachStep) {
  set("launch", 5e-6);
  set("hop", 2);
  EXPECT_NEAR(time(8, OpKind::all_gather, 8), 19e-6, 1e-8);
  EXPECT_NEAR(time(8, OpKind::all_reduce, 8), 33e-6, 1e-8);
}

TEST_F(Collectives, ALargeRingSendsItsShareAndCopiesItsSlice) {
  use_round_numbers();
  EXPECT_NEAR(time(4, OpKind::all_gather, huge), (3 + 0.5) / 4 * 25, 0.05);
  EXPECT_NEAR(time(4, OpKind::all_reduce, huge), (6 + 0.5) / 4 * 25, 0.05);
}

TEST_F(Collectives, TheSwitchReducesForManyRanksButNotForAPair) {
  use_round_numbers();
  const double pair = time(2, OpKind::all_reduce, huge);
  set("switch_link", 0.6);
  EXPECT_EQ(time(2, OpKind::all_reduce, huge), pair);
  EXPECT_NEAR(time(8, OpKind::all_reduce, huge), 9.0 / 8 * 20 / 0.6, 0.05);
}

TEST_F(Collectives, EachRankInANodeBringsItsOwnPort) {
  use_round_numbers();
  EXPECT_NEAR(time(16, OpKind::all_gather, huge), 15.0 / 16 / 8 * 500, 0.1);
  const Estimate apart = on({0, 8}, OpKind::all_gather, huge);
  EXPECT_NEAR(apart.seconds, 250, 0.5);
  EXPECT_EQ(apart.demand.links[0], 0);
  EXPECT_GT(apart.demand.links[1], 0.99);
}

TEST_F(Collectives, TwoNodesReduceWithinBeforeTheyExchange) {
  use_round_numbers();
  EXPECT_NEAR(time(16, OpKind::all_reduce, huge), 500.0 / 8 / 0.9, 0.1);
}

TEST_F(Collectives, AllToAllAndSendGainNothingFromTheNode) {
  use_round_numbers();
  EXPECT_NEAR(time(32, OpKind::all_to_all, huge), 0.75 * 500, 0.5);
  EXPECT_NEAR(on({3, 8}, OpKind::send, huge).seconds, 500, 0.5);
}

TEST_F(Collectives, PresetsStartAsInfiniBandDoesUnlessTheyNameACloud) {
  const auto smallest_us = [&](const std::string& preset, OpKind kind) {
    device = load_device(preset);
    return time(16, kind, 8) * 1e6;
  };
  // The launch, 14 steps in a node, two of 5 us between the nodes, and the start.
  EXPECT_NEAR(smallest_us("h100-sxm", OpKind::all_reduce), 4.56 + 14 * 0.771 + 10 + 5, 0.1);
  EXPECT_NEAR(smallest_us("a100-sxm", OpKind::all_reduce), 8.05 + 14 * 0.895 + 10 + 5, 0.2);
  EXPECT_NEAR(smallest_us("h100-sxm-aws-p5", OpKind::all_reduce), 69, 2);
  EXPECT_NEAR(smallest_us("h100-sxm-gcp-a3mega", OpKind::all_gather), 85, 2);
  EXPECT_NEAR(smallest_us("a100-sxm-aws-p4de", OpKind::all_reduce), 167, 2);
}

TEST_F(Collectives, TreesKeepSmallAllReducesQuickOnThousandsOfRanks) {
  EXPECT_LT(time(8192, OpKind::all_reduce, 1024), 3 * time(64, OpKind::all_reduce, 1024));
  EXPECT_GT(time(8192, OpKind::all_gather, 1024), 50 * time(64, OpKind::all_gather, 1024));
}

TEST_F(Collectives, ALargeSwitchDomainKeepsItsBandwidth) {
  device.tiers[0].devices = 72;
  set("crowding", 1.5);
  EXPECT_NEAR(time(72, OpKind::all_gather, huge) / time(8, OpKind::all_gather, huge), 1.05, 0.05);
  EXPECT_LT(time(72, OpKind::all_reduce, 1024), 2 * time(8, OpKind::all_reduce, 1024));
}

TEST_F(Collectives, ACrowdedHostSlowsWithEachDoubling) {
  use_round_numbers();
  const double roomy = time(8, OpKind::all_gather, huge);
  set("crowding", 3);
  EXPECT_NEAR(time(8, OpKind::all_gather, huge) / roomy, 9, 0.01);
}

TEST_F(Collectives, AGroupInAMeshUsesOnlyItsOwnLinks) {
  const double pair = time(2, OpKind::all_gather, huge);
  const double all = time(8, OpKind::all_gather, huge);
  device.tiers[0].topology = Topology::mesh;
  EXPECT_NEAR(time(2, OpKind::all_gather, huge) / pair, 7, 0.01);
  EXPECT_EQ(time(8, OpKind::all_gather, huge), all);
}

TEST_F(Collectives, TheSlowestOfFourTiersSetsTheTime) {
  use_round_numbers();
  device.tiers = {{2, {500e9}}, {4, {500e9}}, {16, {5e9}}, {0, {25e9}}};
  EXPECT_NEAR(time(32, OpKind::all_gather, huge), 31.0 / 32 / 4 * 2500, 0.5);
}

TEST_F(Collectives, FewerSmsFeedLessAndSmallMessagesHoldFewer) {
  const Ranks node = rank_range(0, 8);
  const Estimate usual = on(node, OpKind::all_gather, huge);
  EXPECT_EQ(usual.demand.held_sms, 16.0 / 128);
  EXPECT_EQ(on(node, OpKind::all_gather, 1024).demand.held_sms, 1.0 / 128);
  options.comm_sms = 4;
  const Estimate starved = on(node, OpKind::all_gather, huge);
  EXPECT_NEAR(starved.seconds / usual.seconds, 4, 0.01);
  EXPECT_NEAR(starved.demand.links[0], 0.25, 0.01);
  EXPECT_EQ(starved.demand.held_sms, 4.0 / 128);
  options.comm_sms = 32;
  EXPECT_EQ(time(8, OpKind::all_gather, huge), usual.seconds);
}

TEST_F(Collectives, TheCustomAllReduceWinsOnlyOnSmallMessagesInANode) {
  const auto ratio = [&](int ranks, double bytes) {
    return time(ranks, OpKind::all_reduce, bytes, Backend::custom) / time(ranks, OpKind::all_reduce, bytes);
  };
  EXPECT_LT(ratio(8, 16384), 0.4);
  EXPECT_NEAR(ratio(8, 1e9), 1, 1e-3);
  EXPECT_EQ(ratio(16, 16384), 1);
}

TEST_F(Collectives, TimeGrowsWithSize) {
  for (const OpKind kind : collectives)
    for (const int ranks : {2, 8, 24, 4096})
      for (int power = 0; power < 40; ++power)
        EXPECT_LT(time(ranks, kind, std::exp2(power)), time(ranks, kind, std::exp2(power + 1)));
}

TEST_F(Collectives, NoParametersBeatTheLinks) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  const auto between = [&](double least, double most) {
    return least * std::pow(most / least, std::uniform_real_distribution()(random));
  };
  for (int trial = 0; trial < 500; ++trial) {
    for (const KernelModel* model : {&collective_model, &custom_all_reduce_model})
      for (const Parameter& parameter : model->parameters)
        set(parameter.name, between(parameter.least, parameter.most), *model);
    const int ranks = static_cast<int>(between(2, 300));
    const double bytes = std::round(between(1, 1e11));
    const OpKind kind = collectives.at(trial % collectives.size());
    const Estimate found = on(rank_range(0, ranks), kind, bytes, trial % 3 == 0 ? Backend::custom : Backend::nccl);
    ASSERT_TRUE(std::isfinite(found.seconds));
    EXPECT_GE(found.seconds, bytes * (ranks - 1) / ranks / (500e9 + 25e9));
    EXPECT_GE(found.seconds, ranks > 8 ? bytes * (ranks - 8) / ranks / (8 * 25e9) : 0);
    for (const double share : {found.demand.links[0], found.demand.links[1], found.demand.memory})
      EXPECT_TRUE(share >= 0 && share <= 1);
  }
}

}  // namespace
}  // namespace streamsim
