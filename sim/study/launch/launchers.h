#pragma once

// A function for each stack, and the servers that they start.

#include <cstdint>
#include <vector>

#include "study/launch/script.h"

namespace streamsim::launch {

// Equal servers, each of which one command starts. A replica is several where its dp ranks share nothing.
struct Servers {
  enum Pool : std::uint8_t { both, prefill, decode };

  Pool pool = both;
  int count = 1;
  ParallelSpec parallel;  // of one
  Nodes nodes;
  std::int64_t max_batch = 1;  // these two are for each dp rank
  std::int64_t max_batch_tokens = 1;
  Bytes host_cache;    // for each device
  std::string device;  // named only where the pools differ in it

  std::string_view name() const { return std::array{"server", "prefill", "decode"}.at(pool); }
  int port() const { return 8000 + 100 * pool; }
  bool has_router() const { return count > 1 || pool != both; }
  bool spreads_experts() const { return parallel.ep * parallel.moe_tp > parallel.tp; }

  // "$PREFILL_1" and so on, each between the two texts.
  Words hosts(std::string_view before, std::string_view after) const;
  std::string heading() const;  // says how many to start, and where
};

struct Deployment {
  const ModelStep& step;
  const ServingSpec& serving;
  std::string checkpoint;  // as a word for the shell
  bool quantizes = false;  // a 16-bit checkpoint to fp8, as it loads
  std::vector<Servers> pools;

  bool has_experts() const { return step.model.has(FeedForward::experts); }
  std::int64_t experts() const { return step.model.expert_count(); }
};

// For a router that takes the servers in turn, which matters where a pool has several.
void note_round_robin(const Deployment& deployment, Script& script);

void launch_vllm(const Deployment& deployment, Script& script);
void launch_sglang(const Deployment& deployment, Script& script);
void launch_trtllm(const Deployment& deployment, Script& script);
void launch_megatron(const Setup& setup, const ModelStep& step, Script& script);

}  // namespace streamsim::launch
