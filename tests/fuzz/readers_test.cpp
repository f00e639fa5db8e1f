#include "fuzz/readers.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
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

}  // namespace
}  // namespace streamsim::fuzz
