#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include <list>
#include <unordered_map>
#include "core/units.h"

namespace streamsim {

// The start of a prompt, in blocks that other prompts may share. Only the last block may be shorter than the others.
struct Prefix {
  std::span<const std::int64_t> blocks;
  std::int64_t block_tokens = 1;
  std::int64_t tokens = 0;

  std::int64_t tokens_in(std::size_t first_blocks) const {
    return std::min(tokens, static_cast<std::int64_t>(first_blocks) * block_tokens);
  }
};

// One dp rank's cache, in the bytes of one device. Sequences take bytes of their own, and share blocks of prompts. A
// block that nothing uses stays until its room is needed, and the one that has been idle longest goes first: to host
// memory if there is any, which keeps its blocks by the same rule.
class CachePool {
 public:
  CachePool(Bytes capacity, Bytes token, Bytes host_capacity = {})
      : capacity_(capacity), token_(token), host_capacity_(host_capacity) {}

  bool take(Bytes bytes);  // false, and nothing is taken, where there is no room
  void give_back(Bytes bytes) { used_ -= bytes; }
  Bytes free() const { return capacity_ - used_; }

  // How many of the first blocks are on the device, and how many there or on the host.
  std::size_t on_device(const Prefix& prefix) const;
  std::size_t anywhere(const Prefix& prefix) const;
  void pin(const Prefix& prefix, std::size_t first,
           std::size_t end);  // a new block is in place of bytes just given back
  void unpin(const Prefix& prefix, std::size_t end);

  Bytes bytes_of(std::int64_t tokens) const { return token_.times(tokens); }
  double in_use() const { return share(used_, capacity_); }
  double peak() const { return share(peak_, capacity_); }

 private:
  struct Block {
    Bytes bytes;
    std::int64_t users = 0;
    std::list<std::int64_t>::iterator place;  // among the idle
  };
  // Blocks by their ids, and the idle ones in order.
  struct Store {
    std::unordered_map<std::int64_t, Block> blocks;
    std::list<std::int64_t> idle;
    Bytes idle_bytes;

    void rest(std::int64_t id, Block& block);
    void wake(const Block& block);
    std::pair<std::int64_t, Bytes> evict();
  };

  Bytes capacity_;
  Bytes token_;
  Bytes host_capacity_;
  Bytes used_;  // without idle blocks
  Bytes peak_;
  Store device_;
  Store host_;
};

}  // namespace streamsim
