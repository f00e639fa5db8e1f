#pragma once

// What a builder knows about an operator or a buffer beyond its kind and sizes. Behaviour depends on tags, and never on
// names, which are only for people to read.

#include <cstdint>

namespace streamsim {

enum class Tag : std::uint8_t {
  attention,  // attends to the context, or merges or gates the result; not the projections around that
  indexer,    // picks the keys of sparse attention, and so gets no gradient
  sampling,   // runs once for each sequence, to give its next token: the LM head, its logits and the host
  staging,    // a copy that a collective library makes for itself
  routing,    // picks and counts each token's experts, in many small kernels
  launch,     // the start of a dataflow program's kernel
};

// An operator's tags. Chunks, staging copies and backward kernels have those of the operator that they come from, and
// a fused kernel has those of its first member.
class Tags {
 public:
  constexpr Tags() = default;
  constexpr Tags(Tag tag) : bits_(bit_of(tag)) {}

  constexpr bool has(Tag tag) const { return (bits_ & bit_of(tag)) != 0; }
  constexpr void add(Tag tag) { bits_ |= bit_of(tag); }

  bool operator==(const Tags&) const = default;

 private:
  static constexpr std::uint32_t bit_of(Tag tag) { return std::uint32_t{1} << static_cast<unsigned>(tag); }

  std::uint32_t bits_ = 0;
};

enum class BufferTag : std::uint8_t {
  none,
  routed_experts,  // weights that expert parallelism shards
  tied_head,       // the embedding table, where the LM head uses it again
};

}  // namespace streamsim
