// Finds the nodes of different ranks that are one collective, or the two ends of one send.
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "frontends/chakra/chakra_trace.h"
#include "frontends/chakra/transfers.h"

namespace streamsim {
namespace {

constexpr std::int64_t most_grouped_ranks = 5'000'000;

// Each of a cycle needs the next.
[[noreturn]] void refuse_cycle(const std::vector<Dag::Vertex>& cycle, std::string_view trouble, const auto& name_of) {
  constexpr std::size_t most = 6;
  Words names;
  for (std::size_t place = 0; place < std::min(cycle.size(), most); ++place) names.push_back(name_of(cycle[place]));
  names.push_back(cycle.size() > most
                      ? counted(std::ssize(cycle) - std::ssize(names), "more node") + ", and so the first"
                  : cycle.size() > 1 ? "the first"
                                     : "itself");
  refuse_chakra(fmt::format("{}: {} waits for {}", trouble, names.front(),
                            join({names.begin() + 1, names.end()}, ", which waits for ")));
}

std::string group_name(const ChakraNode& node) { return node.pg_name.empty() ? "0" : node.pg_name; }

class RankJoiner {
 public:
  RankJoiner(std::vector<ChakraFile> files, std::optional<int> devices) : trace_{std::move(files)} {
    int known = trace_.files.back().rank + 1;
    for (const ChakraFile& file : trace_.files) {
      known = std::max({known, file.known_ranks, file.world.value_or(0)});
      knows_world_ = knows_world_ || file.world;
      for (const ChakraNode& node : file.nodes)
        if (is_collective(node)) users_[group_name(node)].insert(file.rank);
    }
    if (devices && *devices < known)
      throw ScenarioError("cluster.devices", fmt::format("the trace is of at least {}, and the cluster has {}",
                                                         counted(known, "rank"), counted(*devices, "device")));
    trace_.devices = devices.value_or(known);
    knows_world_ = knows_world_ || devices || trace_.files.size() > 1;
  }

  ChakraTrace run() && {
    for (std::uint32_t file = 0; file < trace_.files.size(); ++file) add_file(file);
    for (std::size_t group = 0; group < collectives_.size(); ++group) check_attendance(group);
    for (const auto& [route, ends] : routes_) pair_ends(route, ends);
    std::ranges::sort(edges_);
    edges_.erase(std::ranges::unique(edges_).begin(), edges_.end());
    trace_.dag = Dag(trace_.tasks.size(), edges_);
    if (const std::vector<Dag::Vertex> cycle = trace_.dag.sort().cycle; !cycle.empty())
      refuse_cycle(cycle, "the ranks wait for each other in a cycle",
                   [&](Dag::Vertex task) { return trace_.describe(first_of(task)); });
    return std::move(trace_);
  }

 private:
  using Member = ChakraTask::Member;
  using Route = std::tuple<Rank, Rank, std::int64_t>;  // from, to and tag
  struct Ends {
    std::vector<Dag::Vertex> sends;
    std::vector<Dag::Vertex> receives;
  };
  struct Progress {
    std::uint32_t group;
    std::size_t collectives = 0;
  };

  Member first_of(Dag::Vertex task) const { return trace_.tasks[task].members.front(); }
  bool has_file(Rank rank) const { return rank >= trace_.files.front().rank && rank <= trace_.files.back().rank; }

  // Nodes are taken by id, but never before their dependencies. That order pairs them with those of other ranks.
  void add_file(std::uint32_t index) {
    ChakraFile& file = trace_.files[index];
    const Dag::Ordering sorted = Dag(file.nodes.size(), file.edges).sort();
    if (!sorted.cycle.empty())
      refuse_cycle(sorted.cycle, fmt::format("'{}' has a cycle", file.path),
                   [&](Dag::Vertex node) { return describe(file.nodes[node]); });
    progress_.clear();
    std::vector<Dag::Vertex> task_of(file.nodes.size());
    for (const Dag::Vertex node : sorted.order) {
      task_of[node] = is_collective(file.nodes[node]) ? add_collective({index, node}) : add_task({index, node});
      if (peer_of(file.nodes[node])) add_end(task_of[node]);
    }
    for (const auto& [before, after] : std::exchange(file.edges, {}))
      edges_.emplace_back(task_of[before], task_of[after]);
  }

  Dag::Vertex add_task(Member member, std::uint32_t group = 0) {
    trace_.tasks.push_back({{member}, group});
    return trace_.tasks.size() - 1;
  }

  // Where no metadata lists a group, it is the ranks that use its name, if all ranks have files.
  Ranks ranks_of(const std::string& name, const ChakraFile& file) const {
    const auto listed = file.groups.find(name);
    if (listed != file.groups.end() && !listed->second.empty()) return listed->second;
    if (listed != file.groups.end() || name == "0") return knows_world_ ? rank_range(0, trace_.devices) : Ranks{};
    if (!knows_world_ || std::ssize(trace_.files) < trace_.devices) return {};
    return {users_.at(name).begin(), users_.at(name).end()};
  }

  Progress& progress_in(const std::string& name, Member member) {
    if (const auto known = progress_.find(name); known != progress_.end()) return known->second;
    const Ranks ranks = ranks_of(name, trace_.files[member.file]);
    if (!ranks.empty() && !std::ranges::binary_search(ranks, trace_.rank(member)))
      refuse_chakra(fmt::format("{} is in the group '{}' of {}, which leaves out its own rank", trace_.describe(member),
                                name, describe_ranks(ranks)));
    const auto [entry, is_new] = numbers_.try_emplace({name, ranks}, trace_.groups.size());
    if (is_new) {
      if (placed_ranks_ += std::ssize(ranks); placed_ranks_ > most_grouped_ranks)
        refuse_chakra(fmt::format("the groups in use pass the limit of {} ranks", with_commas(most_grouped_ranks)));
      trace_.groups.push_back(ranks);
      collectives_.emplace_back();
    }
    return progress_[name] = {entry->second};
  }

  Dag::Vertex add_collective(Member member) {
    const ChakraNode& node = trace_.node(member);
    if (!node.comm_type) refuse_chakra(trace_.describe(member) + " is a collective with no comm_type");
    if (node.skips_dimensions && group_name(node) == "0")
      refuse_chakra(trace_.describe(member) +
                    " picks its ranks by involved_dim, which depends on ASTRA-sim's network file; give it a pg_name");
    Progress& progress = progress_in(group_name(node), member);
    std::vector<Dag::Vertex>& earlier = collectives_[progress.group];
    if (progress.collectives++ == earlier.size()) return earlier.emplace_back(add_task(member, progress.group));

    const Dag::Vertex task = earlier[progress.collectives - 1];
    const ChakraNode& first = trace_.node(task);
    const bool may_be_uneven = chakra_collectives.at(*node.comm_type).kind != OpKind::all_reduce;
    if (first.comm_type != node.comm_type || (first.comm_size != node.comm_size && !may_be_uneven))
      refuse_chakra(fmt::format("collective {} of the group '{}' differs between ranks: {}, and {}",
                                progress.collectives, group_name(node), with_size(first_of(task)), with_size(member)));
    trace_.tasks[task].members.push_back(member);
    return task;
  }

  std::string with_size(Member member) const {
    const ChakraNode& node = trace_.node(member);
    return fmt::format("{} of {} in {}", chakra_collectives.at(*node.comm_type).name,
                       counted(node.comm_size.value_or(0), "byte"), trace_.describe(member));
  }

  void check_attendance(std::size_t group) const {
    const Ranks& ranks = trace_.groups[group];
    const auto traced = std::ranges::count_if(ranks, [&](Rank rank) { return has_file(rank); });
    for (const Dag::Vertex task : collectives_[group]) {
      const std::vector<Member>& members = trace_.tasks[task].members;
      if (std::ssize(members) >= traced) continue;
      std::set<Rank> absent(ranks.begin(), ranks.end());
      for (const Member& member : members) absent.erase(trace_.rank(member));
      std::erase_if(absent, [&](Rank rank) { return !has_file(rank); });
      refuse_chakra(fmt::format("{} is a collective that {} never {}; a file may be cut short",
                                trace_.describe(members.front()), describe_ranks({absent.begin(), absent.end()}),
                                absent.size() == 1 ? "joins" : "join"));
    }
  }

  void add_end(Dag::Vertex task) {
    const ChakraNode& node = trace_.node(task);
    const Rank own = trace_.rank(first_of(task));
    const bool sends = node.type == ChakraNode::Type::send;
    const auto from = static_cast<Rank>(node.comm_src.value_or(own));
    const auto to = static_cast<Rank>(node.comm_dst.value_or(own));
    if ((sends ? from : to) != own || from == to)
      refuse_chakra(fmt::format("{} is a {} on rank {}, so it cannot go from rank {} to rank {}",
                                trace_.describe(first_of(task)), sends ? "send" : "receive", own, from, to));
    Ends& ends = routes_[{from, to, node.comm_tag.value_or(0)}];
    (sends ? ends.sends : ends.receives).push_back(task);
  }

  void pair_ends(const Route& route, const Ends& ends) {
    const auto [from, to, tag] = route;
    const std::size_t pairs = std::min(ends.sends.size(), ends.receives.size());
    if (ends.sends.size() != ends.receives.size()) {
      const bool sends = ends.sends.size() > pairs;
      const Rank peer = sends ? to : from;
      refuse_chakra(fmt::format("{} {} rank {} with tag {}, and matches no {} there{}",
                                trace_.describe(first_of((sends ? ends.sends : ends.receives)[pairs])),
                                sends ? "sends to" : "receives from", peer, tag, sends ? "receive" : "send",
                                has_file(peer) ? "" : "; give a folder that has that rank's file too"));
    }
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const Dag::Vertex send = ends.sends[pair];
      const Dag::Vertex receive = ends.receives[pair];
      const std::int64_t sent = trace_.node(send).comm_size.value_or(0);
      if (const std::int64_t taken = trace_.node(receive).comm_size.value_or(sent); taken != sent)
        refuse_chakra(fmt::format("{} sends {}, but {} receives {}", trace_.describe(first_of(send)),
                                  counted(sent, "byte"), trace_.describe(first_of(receive)), with_commas(taken)));
      trace_.tasks[receive].sender = send;
      edges_.emplace_back(send, receive);
    }
  }

  ChakraTrace trace_;
  bool knows_world_ = false;  // one file alone need not tell how many others there were
  std::map<std::string, std::set<Rank>> users_;
  std::map<std::pair<std::string, Ranks>, std::uint32_t> numbers_;  // of the groups
  std::int64_t placed_ranks_ = 0;
  std::vector<std::vector<Dag::Vertex>> collectives_;  // by group, in order
  std::map<std::string, Progress> progress_;           // of the file being added
  std::map<Route, Ends> routes_;
  std::vector<Dag::Edge> edges_;
};

}  // namespace

ChakraTrace join_ranks(std::vector<ChakraFile> files, std::optional<int> devices) {
  return RankJoiner(std::move(files), devices).run();
}

}  // namespace streamsim
