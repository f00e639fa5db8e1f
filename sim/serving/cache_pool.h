#pragma once

#include <cstdint>
#include <list>
#include <span>
#include <unordered_map>

#include "core/units.h"

namespace streamsim {

// A replica's cache. Sequences take bytes of their own, and share blocks of prompts. A block that nothing uses stays
// until its room is needed, and the one that has been idle longest goes first.
class CachePool {
 public:
  using Blocks = std::span<const std::int64_t>;

  CachePool(Bytes capacity, Bytes block) : capacity_(capacity), block_(block) {}

  bool take(Bytes bytes);  // false, and nothing is taken, where there is no room
  void give_back(Bytes bytes) { used_ -= bytes; }

  std::size_t known(Blocks blocks) const;  // how many of the first are here
  void pin(Blocks blocks);                 // a new block is in place of bytes just given back
  void unpin(Blocks blocks);

  Bytes bytes_of(std::size_t blocks) const { return block_.times(static_cast<std::int64_t>(blocks)); }
  double peak() const { return share(peak_, capacity_); }

 private:
  struct Block {
    std::int64_t users = 0;
    std::list<std::int64_t>::iterator place;  // among the idle
  };

  Bytes capacity_;
  Bytes block_;
  Bytes used_;  // without idle blocks
  Bytes peak_;
  std::unordered_map<std::int64_t, Block> blocks_;
  std::list<std::int64_t> idle_;
};

}  // namespace streamsim
