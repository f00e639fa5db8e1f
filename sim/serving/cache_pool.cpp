#include "serving/cache_pool.h"

#include <algorithm>
#include <ranges>

namespace streamsim {

bool CachePool::take(Bytes bytes) {
  if (used_ + bytes > capacity_) return false;
  used_ += bytes;
  peak_ = std::max(peak_, used_);
  for (; used_ + bytes_of(idle_.size()) > capacity_; idle_.pop_front()) blocks_.erase(idle_.front());
  return true;
}

std::size_t CachePool::known(Blocks blocks) const {
  return std::ranges::find_if(blocks, [&](std::int64_t id) { return !blocks_.contains(id); }) - blocks.begin();
}

void CachePool::pin(Blocks blocks) {
  for (const std::int64_t id : blocks) {
    const auto [entry, is_new] = blocks_.try_emplace(id);
    if (entry->second.users++ > 0) continue;
    if (!is_new) idle_.erase(entry->second.place);
    used_ += block_;
  }
}

// A prompt's last blocks are evicted first, as they are of no use without those before them.
void CachePool::unpin(Blocks blocks) {
  for (const std::int64_t id : std::views::reverse(blocks)) {
    Block& block = blocks_.at(id);
    if (--block.users > 0) continue;
    block.place = idle_.insert(idle_.end(), id);
    used_ -= block_;
  }
}

}  // namespace streamsim
