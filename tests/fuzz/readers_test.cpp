#include "fuzz/readers.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace streamsim::fuzz {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> inputs_in(const std::string& folder, const Reader& reader) {
  std::vector<std::string> inputs;
  std::error_code none_yet;
  for (const auto& file :
       fs::directory_iterator(fs::path(STREAMSIM_ROOT) / "tests/fuzz" / folder / reader.name, none_yet))
    inputs.push_back((std::ostringstream() << std::ifstream(file.path()).rdbuf()).str());
  return inputs;
}

TEST(Fuzz, EveryReaderAcceptsItsSeeds) {
  for (const Reader& reader : readers()) {
    const std::vector<std::string> seeds = inputs_in("seeds", reader);
    EXPECT_FALSE(seeds.empty()) << reader.name;
    for (const std::string& seed : seeds) EXPECT_TRUE(accepts(reader, seed)) << seed;
  }
}

// Files cut short, and whatever has once broken a reader.
TEST(Fuzz, DamagedInputIsAcceptedOrRefused) {
  constexpr std::size_t cuts = 16;
  for (const Reader& reader : readers()) {
    std::vector<std::string> inputs = inputs_in("found", reader);
    for (const std::string& seed : inputs_in("seeds", reader))
      for (std::size_t cut = 0; cut < cuts; ++cut) inputs.push_back(seed.substr(0, seed.size() * cut / cuts));
    for (const std::string& input : inputs) EXPECT_NO_THROW(accepts(reader, input)) << input;
  }
}

// In a binary format, one changed byte reaches lengths, wire types, ids and peers alike.
TEST(Fuzz, MutatedChakraTracesAreAcceptedOrRefused) {
  const Reader& reader = *std::ranges::find(readers(), "chakra", &Reader::name);
  std::mt19937 random(22);
  int accepted = 0;
  int refused = 0;
  for (const std::string& seed : inputs_in("seeds", reader)) {
    for (int round = 0; round < 200; ++round) {
      std::string input = seed;
      for (int change = 0; change <= round % 3; ++change)
        input[random() % input.size()] = static_cast<char>(random() % (round % 2 == 0 ? 256 : 10));
      ASSERT_NO_THROW(++(accepts(reader, input) ? accepted : refused)) << "round " << round;
    }
  }
  EXPECT_GT(accepted, 20);
  EXPECT_GT(refused, 20);
}

}  // namespace
}  // namespace streamsim::fuzz
