#include "engine/rank_folding.h"

#include <algorithm>
#include <set>

#include "graph/step_size.h"

namespace streamsim {

ParticipantIndex::ParticipantIndex(const std::vector<Participant>& participants) {
  constexpr int most_entries_per_participant = 32;
  if (participants.empty()) return;
  const auto [lowest, highest] = std::ranges::minmax(participants, {}, &Participant::rank);
  const int entries = highest.rank - lowest.rank + 1;
  if (entries > most_entries_per_participant * std::ssize(participants)) {
    for (int index = 0; const Participant& participant : participants)
      scattered_.emplace_back(participant.rank, index++);
    std::ranges::sort(scattered_);
    return;
  }
  lowest_ = lowest.rank;
  table_.assign(entries, -1);
  for (int index = 0; const Participant& participant : participants) table_[participant.rank - lowest_] = index++;
}

int ParticipantIndex::among_scattered(int rank) const {
  const auto found = std::ranges::lower_bound(scattered_, std::pair(rank, 0));
  return found != scattered_.end() && found->first == rank ? found->second : -1;
}

RankFolding::RankFolding(const TaskGraph& graph, const Cluster& cluster, std::vector<Ranks> classes, bool fold,
                         std::int64_t guess_above)
    : classes_(std::move(classes)), part_of_(cluster.devices) {
  for (int part = 0; part < std::ssize(classes_); ++part)
    for (const Rank rank : classes_[part]) part_of_[rank] = part;
  const auto [simulated_as, guessed] =
      fold ? fold_ranks(graph, cluster, classes_, guess_above) : Folding{rank_range(0, cluster.devices)};
  if (guessed) guessed_for_ = cluster;
  for (Rank rank = 0; rank < cluster.devices; ++rank) {
    if (simulated_as[rank] == std::ssize(ranks_)) ranks_.push_back({rank, 0, part_of_[rank]});
    ++ranks_[simulated_as[rank]].stands_for;
  }
  for (const auto& [rank, slowdown] : cluster.stragglers) ranks_[simulated_as[rank]].slowdown = slowdown;

  const std::vector<Placement>& placements = graph.workload().placements;
  routes_.resize(placements.size());
  equal_senders_.resize(placements.size());
  for (PlacementId id = 0; id < placements.size(); ++id) {
    add_participants(placements[id], simulated_as);
    if (placements[id].mode() == Placement::Mode::sender) add_routes(id, placements[id], simulated_as);
    if (guessed && placements[id].mode() == Placement::Mode::receiver)
      note_equal_senders(id, placements[id], simulated_as);
  }
  list_parts();
  number_instances(graph);
  tasks_of_.resize(classes_.size());
  for (TaskId task = 0; task < graph.size(); ++task) {
    for (const int part : parts_of_[graph[task].placement]) tasks_of_[part].push_back(task);
    if (classes_.size() > 1 && graph.predecessors(task).size() > few_predecessors) index_predecessors(graph, task);
  }
}

void RankFolding::add_participants(const Placement& placement, const std::vector<int>& simulated_as) {
  std::vector<Participant>& participants = participants_.emplace_back();
  std::vector<int> met;
  for (std::size_t group = 0; group < placement.groups().size(); ++group) {
    const auto is_simulated = [&](Rank rank) { return ranks_[simulated_as[rank]].rank == rank; };
    if (std::ranges::none_of(placement.runners_of(group), is_simulated)) continue;
    met.clear();
    for (const Rank rank : placement.groups()[group]) met.push_back(simulated_as[rank]);
    if (placement.mode() == Placement::Mode::together)
      sort_and_drop_repeats(met);
    else
      met.resize(1);
    double slowest = 1;
    for (const int rank : met) slowest = std::max(slowest, ranks_[rank].slowdown);
    for (const Rank runner : placement.runners_of(group)) {
      if (!is_simulated(runner)) continue;
      const int rank = simulated_as[runner];
      const bool is_alone = placement.mode() == Placement::Mode::apart;
      participants.push_back({rank, placement.footprint_index(group), is_alone ? rank : met.front(),
                              static_cast<int>(met.size()), is_alone ? ranks_[rank].slowdown : slowest});
    }
  }
  participant_index_.emplace_back(participants);
}

void RankFolding::add_routes(PlacementId id, const Placement& placement, const std::vector<int>& simulated_as) {
  has_sends_ = true;
  for (const Ranks& pair : placement.groups())
    if (const int to = simulated_as[pair.back()]; ranks_[to].rank == pair.back())
      routes_[id].push_back({simulated_as[pair.front()], to});
  std::ranges::sort(routes_[id], {}, &Route::from);
}

void RankFolding::note_equal_senders(PlacementId id, const Placement& placement, const std::vector<int>& simulated_as) {
  std::set<std::pair<int, int>> pairs;
  for (const Ranks& pair : placement.groups()) {
    const int root = participants_[id][participant_index(id, simulated_as[pair.back()])].root;
    if (const int sender = simulated_as[pair.front()]; sender != root) pairs.emplace(root, sender);
  }
  equal_senders_[id].assign(pairs.begin(), pairs.end());
}

void RankFolding::list_parts() {
  std::vector<const std::vector<Participant>*> last_seen_in(classes_.size());
  for (const std::vector<Participant>& participants : participants_) {
    std::vector<int>& parts = parts_of_.emplace_back();
    for (const Participant& participant : participants)
      if (const int part = ranks_[participant.rank].part;
          std::exchange(last_seen_in[part], &participants) != &participants)
        parts.push_back(part);
  }
}

void RankFolding::number_instances(const TaskGraph& graph) {
  StepSize size = size_of(graph.workload());
  size.instances = 0;
  first_instance_.reserve(graph.size() + 1);
  for (TaskId task = 0; task < graph.size(); ++task) {
    size.instances += std::ssize(participants_[graph[task].placement]);
    first_instance_.push_back(size.instances);
  }
  check_size(size, "cluster.devices");
}

// Sorts a task's many predecessors by the parts that run them. That pays only where most of them run on few parts.
void RankFolding::index_predecessors(const TaskGraph& graph, TaskId task) {
  const std::span<const TaskId> predecessors = graph.predecessors(task);
  const std::size_t parts = parts_of_[graph[task].placement].size();
  std::size_t entries = 0;
  for (const TaskId before : predecessors) entries += parts_of_[graph[before].placement].size();
  if (parts <= few_predecessors || entries > few_predecessors * (predecessors.size() + parts)) return;
  std::map<int, std::vector<TaskId>>& by_part = gathered_[task];
  for (const TaskId before : predecessors)
    for (const int part : parts_of_[graph[before].placement]) by_part[part].push_back(before);
}

std::optional<std::span<const TaskId>> RankFolding::gathered_on(TaskId task, int part) const {
  const auto indexed = gathered_.find(task);
  if (indexed == gathered_.end()) return {};
  const auto found = indexed->second.find(part);
  return found == indexed->second.end() ? std::span<const TaskId>{} : std::span<const TaskId>(found->second);
}

TaskId RankFolding::task_of(InstanceId instance) const {
  return std::ranges::upper_bound(first_instance_, instance) - first_instance_.begin() - 1;
}

}  // namespace streamsim
