#pragma once

// A Chakra trace as it was read: each rank's nodes, and the tasks that they make once the ranks are joined.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "frontends/chakra/et_format.h"
#include "graph/dag.h"
#include "hardware/placement.h"

namespace streamsim {

struct ChakraFile {
  std::string path;
  Rank rank = 0;
  std::vector<ChakraNode> nodes;        // by id, with their dependencies moved to `edges`
  std::vector<Dag::Edge> edges;         // between places in `nodes`
  std::map<std::string, Ranks> groups;  // that its metadata lists, by pg_name. An empty one is every rank
  std::optional<int> world;             // how many ranks it says the job has
  int known_ranks = 0;                  // the job has at least as many, as its groups show
  std::int64_t dropped_ctrl_deps = 0;   // which lead to no node
  bool is_from_pytorch = false;
};

// One node, or the nodes that are one collective on each of its ranks.
struct ChakraTask {
  struct Member {
    std::uint32_t file;
    std::uint32_t node;
  };

  std::vector<Member> members;
  std::uint32_t group = 0;            // of a collective, in ChakraTrace::groups
  std::optional<Dag::Vertex> sender;  // of a receive
};

struct ChakraTrace {
  std::vector<ChakraFile> files;  // by rank
  int devices = 1;
  std::vector<Ranks> groups;  // with the ranks that have no file; empty where those are unknown
  std::vector<ChakraTask> tasks;
  Dag dag;  // of the tasks

  const ChakraNode& node(ChakraTask::Member member) const { return files[member.file].nodes[member.node]; }
  const ChakraNode& node(Dag::Vertex task) const { return node(tasks[task].members.front()); }
  Rank rank(ChakraTask::Member member) const { return files[member.file].rank; }

  // "node 7 ('gemm') of 'step.0.et'"
  std::string describe(ChakraTask::Member member) const {
    return streamsim::describe(node(member)) + " of '" + files[member.file].path + "'";
  }
};

[[noreturn]] inline void refuse_chakra(const std::string& cause) { throw ScenarioError("chakra", cause); }

// PyTorch's converter gives the calls that launch a transfer its type too, and leaves a send's peer out.
inline bool is_collective(const ChakraNode& node) {
  return node.type == ChakraNode::Type::collective && !node.is_cpu_op;
}
inline std::optional<Rank> peer_of(const ChakraNode& node) {
  if (node.is_cpu_op) return {};
  if (node.type == ChakraNode::Type::send) return node.comm_dst;
  if (node.type == ChakraNode::Type::recv) return node.comm_src;
  return {};
}

// Both throw ScenarioError. `devices` is the count that the scenario states.
std::vector<ChakraFile> read_chakra_files(const std::string& file_folder_or_prefix);
ChakraTrace join_ranks(std::vector<ChakraFile> files, std::optional<int> devices);

}  // namespace streamsim
