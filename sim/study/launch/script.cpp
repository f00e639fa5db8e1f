#include "study/launch/script.h"

#include <algorithm>
#include <cctype>

namespace streamsim::launch {

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_./:+-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  return "'" + join(split(printable(text), '\''), R"('"'"')") + "'";
}

// A device says which others it is linked to, and not which share its host. The trays of a rack hold four.
Nodes::Nodes(const Device& device, int devices) {
  constexpr int largest_host = 16;
  int host = 0;
  for (const Tier& tier : device.tiers)
    if (tier.devices <= largest_host) host = std::max(host, tier.devices);
  if (host == 0) host = !device.tiers.empty() && device.tiers.front().devices > largest_host ? 4 : 8;
  devices_each = std::min(host, devices);
  while (devices % devices_each != 0) --devices_each;
  count = devices / devices_each;
}

void Script::lacks(bool is_asked, std::string_view what) {
  if (is_asked && std::ranges::count(lacking_, what) == 0) lacking_.emplace_back(what);
}

bool Script::takes(Rewrite rewrite) {
  taken_.insert(rewrite);
  return rewrites_.contains(rewrite);
}

Words Script::finish() && {
  for (const Rewrite rewrite : rewrites_) lacks(!taken_.contains(rewrite), name_of(rewrite));
  if (!lacking_.empty()) comment(fmt::format("Simulated, but not in these commands: {}.", join(lacking_, "; ")));
  return std::move(lines_);
}

}  // namespace streamsim::launch
