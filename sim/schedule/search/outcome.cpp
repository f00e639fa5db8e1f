#include "schedule/search/outcome.h"

#include <fmt/core.h>

#include <algorithm>
#include "core/text.h"

namespace streamsim {

std::string describe(const Rewrites& rewrites) {
  Words words;
  if (rewrites.split_batch > 1) words.push_back(fmt::format("split_batch x{}", rewrites.split_batch));
  if (rewrites.chunks > 1) words.push_back(fmt::format("chunks x{}", rewrites.chunks));
  if (rewrites.fused_collectives) words.emplace_back("fused_collectives");
  if (rewrites.gradient_buckets > Bytes{}) words.push_back("gradient_buckets of " + to_text(rewrites.gradient_buckets));
  if (rewrites.weight_gradients) words.emplace_back("weight_gradients");
  if (rewrites.prefetch) words.emplace_back("prefetch");
  if (rewrites.fused_norms) words.emplace_back("fused_norms");
  if (rewrites.paired_passes) words.emplace_back("paired_passes");
  if (rewrites.backend) words.push_back(fmt::format("{} backend", name_of(*rewrites.backend)));
  if (rewrites.comm_sms > 0) words.push_back(counted(rewrites.comm_sms, "comm SM"));
  return join(words);
}

std::string Outcome::name() const {
  return fmt::format("{}{}{}", describe(rewrites), rewrites == Rewrites{} ? "" : ", ", name_of(policy));
}

int simulated_as(const RankFolding& folding, Rank rank) {
  int found = 0;
  for (int index = 0; index < std::ssize(folding.ranks()); ++index) {
    const SimulatedRank& simulated = folding.ranks()[index];
    if (simulated.rank == rank) return index;
    if (simulated.rank < rank && std::ranges::count(folding.classes()[simulated.part], rank) > 0) found = index;
  }
  return found;
}

}  // namespace streamsim
