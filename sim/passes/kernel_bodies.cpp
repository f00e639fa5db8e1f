#include "passes/kernel_bodies.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace streamsim {
namespace {

using Section = KernelBodies::Section;

bool sizes_agree(const Section& a, const Section& b) {
  if (a.reduced == 0 && b.reduced > 0) return a.kept == b.kept || a.kept == b.kept * b.reduced;
  if (a.reduced > 0 && b.reduced == 0) return b.kept == a.kept || b.kept == a.kept * a.reduced;
  return a.kept == b.kept && a.reduced == b.reduced;
}

Section united(Section a, const Section& b) {
  if (b.reduced > 0) std::tie(a.kept, a.reduced) = std::tie(b.kept, b.reduced);
  a.nests.insert(a.nests.end(), b.nests.begin(), b.nests.end());
  return a;
}

}  // namespace

KernelBodies::KernelBodies(const Graph& graph, const std::vector<bool>& may_fuse)
    : graph_(graph), bodies_(graph.operators.size()) {
  slices_.resize(graph.tensors.size());
  std::iota(slices_.begin(), slices_.end(), 0);
  for (OpIndex index = 0; index < graph.operators.size(); ++index) {
    const Operator& op = graph.operators[index];
    for (const TensorId output : op.outputs)
      if (const TensorId input = op.inputs.empty() ? output : op.inputs[op.in_place.value_or(0)];
          graph.tensors[input].buffer == graph.tensors[output].buffer &&
          graph.type(input).elements() == graph.type(output).elements())
        slices_[output] = slices_[input];
    if (!may_fuse[index]) continue;
    for (LoopNest& nest : loop_nests(op, graph)) {
      const std::int64_t kept = element_count(nest.loops) / std::max<std::int64_t>(nest.reduced, 1);
      bodies_[index].sections.push_back({kept, nest.reduced, {nests_.size()}});
      nests_.push_back(std::move(nest));
      owners_.push_back(index);
    }
  }
}

std::vector<Access> KernelBodies::accesses_of(OpIndex op) const {
  std::vector<Access> accesses;
  for (const OpIndex& owner : std::ranges::equal_range(owners_, op))
    for (const Access& access : nests_[&owner - owners_.data()].accesses)
      accesses.push_back({access.tensor, access.buffer, access.writes, access.indexed});
  return accesses;
}

void KernelBodies::note(const Access& a, const Access& b, std::int64_t reduced, Contact& contact) const {
  const bool depends = a.writes || b.writes;
  const bool same_elements = slices_[a.tensor] == slices_[b.tensor];
  contact.touches = true;
  contact.depends |= depends;
  if (same_elements && same_walk(a, b, reduced)) {
    contact.shares |= depends || graph_.buffers[a.buffer].elements > 1;
    return;
  }
  if (!same_elements && !depends) return;
  const bool indexed = a.indexed || b.indexed;
  const Obstacle obstacle = indexed ? Obstacle::indexed : Obstacle::walks;
  if (!indexed && same_elements && !contact.clash && (depends || !contact.to_match)) contact.to_match = {a, b};
  if (depends)
    contact.clash = obstacle;
  else
    contact.apart = obstacle;
}

KernelBodies::Contact KernelBodies::contact(const Section& a, const Section& b) const {
  Contact found;
  for (const std::size_t first : a.nests)
    for (const std::size_t second : b.nests)
      for (const Access& mine : nests_[first].accesses)
        for (const Access& theirs : nests_[second].accesses)
          if (mine.buffer == theirs.buffer && owners_[first] != owners_[second])
            note(mine, theirs, std::max(a.reduced, b.reduced), found);
  return found;
}

// A section moves as one, which takes equal loops in all its nests.
bool KernelBodies::permute(const Section& section, const std::optional<Permutation>& order) {
  const auto differs = [&](std::size_t nest) { return nests_[nest].loops != nests_[section.nests[0]].loops; };
  if (!order || section.reduced > 0 || std::ranges::any_of(section.nests, differs)) return false;
  for (const std::size_t nest : section.nests) {
    before_trial_.emplace_back(nest, nests_[nest]);
    nests_[nest].permute(*order);
  }
  return true;
}

bool KernelBodies::reorder_to_fit(const Section& a, const Section& b, const Contact& found) {
  if (!found.to_match) return false;
  const auto turn = [&](const Section& section, const Access& moved, const Access& fixed) {
    const std::size_t mark = before_trial_.size();
    if (!permute(section, order_to_match(moved, fixed, std::max(a.reduced, b.reduced)))) return false;
    if (const Contact now = contact(a, b); now.shares && !now.clash) return true;
    undo_to(mark);
    return false;
  };
  if (!turn(b, found.to_match->second, found.to_match->first) &&
      !turn(a, found.to_match->first, found.to_match->second))
    return false;
  ++trial_.reorders;
  return true;
}

std::optional<Obstacle> KernelBodies::try_together(OpIndex a, OpIndex b, bool may_reorder) {
  trial_ = {bodies_[a].sections, bodies_[a].reorders + bodies_[b].reorders};
  Obstacle apart = Obstacle::nothing_shared;
  bool linked = false;
  for (Section arriving : bodies_[b].sections) {
    for (Section& present : std::exchange(trial_.sections, {})) {
      const Contact found = contact(present, arriving);
      const bool fits = sizes_agree(present, arriving) &&
                        ((found.shares && !found.clash) || (may_reorder && reorder_to_fit(present, arriving, found)));
      if (fits) {
        arriving = united(std::move(present), arriving);
        linked = true;
        continue;
      }
      if (found.touches) apart = sizes_agree(present, arriving) ? found.clash.value_or(found.apart) : Obstacle::sizes;
      if (found.depends) return apart;
      trial_.sections.push_back(std::move(present));
    }
    trial_.sections.push_back(std::move(arriving));
  }
  return linked ? std::nullopt : std::optional(apart);
}

void KernelBodies::keep(OpIndex kernel) {
  bodies_[kernel] = std::move(trial_);
  before_trial_.clear();
}

void KernelBodies::undo() { undo_to(0); }

void KernelBodies::undo_to(std::size_t size) {
  for (; before_trial_.size() > size; before_trial_.pop_back())
    nests_[before_trial_.back().first] = std::move(before_trial_.back().second);
}

}  // namespace streamsim
