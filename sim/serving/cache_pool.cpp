#include "serving/cache_pool.h"

namespace streamsim {

void CachePool::Store::rest(std::int64_t id, Block& block) {
  block.place = idle.insert(idle.end(), id);
  idle_bytes += block.bytes;
}

void CachePool::Store::wake(const Block& block) {
  idle.erase(block.place);
  idle_bytes -= block.bytes;
}

std::pair<std::int64_t, Bytes> CachePool::Store::evict() {
  const auto oldest = blocks.extract(idle.front());
  wake(oldest.mapped());
  return {oldest.key(), oldest.mapped().bytes};
}

bool CachePool::take(Bytes bytes) {
  if (bytes > free()) return false;
  used_ += bytes;
  peak_ = std::max(peak_, used_);
  while (device_.idle_bytes > free()) {
    const auto [id, size] = device_.evict();
    if (host_capacity_ == Bytes{}) continue;
    host_.rest(id, host_.blocks[id] = {size});
    while (host_.idle_bytes > host_capacity_) host_.evict();
  }
  return true;
}

std::size_t CachePool::on_device(const Prefix& prefix) const {
  const auto is_missing = [&](std::int64_t id) { return !device_.blocks.contains(id); };
  return std::ranges::find_if(prefix.blocks, is_missing) - prefix.blocks.begin();
}

std::size_t CachePool::anywhere(const Prefix& prefix) const {
  const auto is_missing = [&](std::int64_t id) { return !device_.blocks.contains(id) && !host_.blocks.contains(id); };
  return std::ranges::find_if(prefix.blocks, is_missing) - prefix.blocks.begin();
}

void CachePool::pin(const Prefix& prefix, std::size_t first, std::size_t end) {
  for (std::size_t index = first; index < end; ++index) {
    const std::int64_t id = prefix.blocks[index];
    const auto [entry, is_new] =
        device_.blocks.try_emplace(id, Block{bytes_of(prefix.tokens_in(index + 1) - prefix.tokens_in(index))});
    if (entry->second.users++ > 0) continue;
    used_ += entry->second.bytes;
    if (!is_new) device_.wake(entry->second);
    if (const auto copy = host_.blocks.extract(id)) host_.wake(copy.mapped());
  }
}

// A prompt's last blocks are evicted first, as they are of no use without those before them.
void CachePool::unpin(const Prefix& prefix, std::size_t end) {
  for (std::size_t index = end; index-- > 0;) {
    Block& block = device_.blocks.at(prefix.blocks[index]);
    if (--block.users > 0) continue;
    device_.rest(prefix.blocks[index], block);
    used_ -= block.bytes;
  }
}

}  // namespace streamsim
