#include <gmock/gmock.h>

#include "cli/invoke.h"

namespace streamsim {
namespace {

// Only a few of these micro-batches need be simulated, but an output that lists operators must have them all.
TEST(Cli, WhatShowsEveryOperatorShowsEveryMicroBatch) {
  const ScratchFolder folder;
  const std::string scenario = folder.write("long.yaml",
                                            "model: {extends: qwen3-0.6b, layers: 1}\ncluster: {device: h100-sxm}\n"
                                            "workload: {phase: train, batch: 24, tokens: 2048}\n"
                                            "sweep: {workload.tokens: [1024]}\n");
  const auto has_the_last = ::testing::HasSubstr("m23.");
  EXPECT_THAT(invoke({"run", scenario}).out, ::testing::HasSubstr("the other 18 repeat"));
  EXPECT_THAT(invoke({"run", scenario, "--ops"}).out, has_the_last);
  EXPECT_THAT(invoke({"sweep", scenario, "--json", "--ops"}).out, has_the_last);
  EXPECT_THAT(invoke({"compare", scenario, "--json", "--ops"}).out, has_the_last);
  for (const std::string flag : {"--trace", "--html", "--svg"})
    EXPECT_EQ(invoke({"run", scenario, flag, folder.path(flag.substr(2))}).out,
              invoke({"run", scenario, "--no-fold"}).out);
  EXPECT_THAT(folder.read("trace"), has_the_last);
}

}  // namespace
}  // namespace streamsim
