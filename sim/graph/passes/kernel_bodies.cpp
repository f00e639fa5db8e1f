#include "graph/passes/kernel_bodies.h"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "graph/passes/walks.h"

namespace streamsim {
namespace {

using Section = KernelBodies::Section;

// To use a reduction's result on its whole input, a kernel must hold that input until the result is known.
constexpr std::int64_t longest_row_on_chip = 65'536;

bool reads_for_each_row(const Access& access) {
  return !access.writes && !access.terms.empty() && access.terms.back().stride == 0;
}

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
  std::map<std::tuple<TensorId, Shape, Shape, std::int64_t>, TensorId> known;
  for (OpIndex index = 0; index < graph.operators.size(); ++index) {
    const Operator& op = graph.operators[index];
    find_slices(op, known);
    if (!may_fuse[index]) continue;
    for (LoopNest& nest : loop_nests(op, graph)) {
      const std::int64_t kept = element_count(nest.loops) / std::max<std::int64_t>(nest.reduced, 1);
      bodies_[index].sections.push_back({kept, nest.reduced, {nests_.size()}});
      nests_.push_back(std::move(nest));
      owners_.push_back(index);
    }
  }
}

// A part of a tensor is known by that tensor, its own shape and strides, and where it starts.
void KernelBodies::find_slices(const Operator& op,
                               std::map<std::tuple<TensorId, Shape, Shape, std::int64_t>, TensorId>& known) {
  if (op.inputs.empty()) return;
  const TensorId input = op.inputs[op.in_place.value_or(0)];
  std::int64_t start = 0;
  for (const TensorId output : op.outputs) {
    const TensorType& type = graph_.type(output);
    if (graph_.tensors[input].buffer != graph_.tensors[output].buffer) continue;
    if (op.kind == OpKind::view) {  // which does not say where it starts, so a part is like no other
      if (graph_.type(input).bytes() == type.bytes()) slices_[output] = slices_[input];
      continue;
    }
    slices_[output] = graph_.type(input).elements() == type.elements()
                          ? slices_[input]
                          : known.try_emplace({slices_[input], type.shape, type.strides, start}, output).first->second;
    start += type.elements();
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
  if (depends && reduced > longest_row_on_chip && (reads_for_each_row(a) || reads_for_each_row(b))) {
    contact.clash = Obstacle::too_large;
    return;
  }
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

// A section moves as one, so its nests are first cut into the same loops.
bool KernelBodies::permute_to_match(const Section& section, Access moved, const Access& fixed, std::int64_t reduced) {
  std::optional<Shape> loops = Shape{};
  for (const std::size_t nest : section.nests)
    if (loops) loops = common_loops(*loops, nests_[nest].loops);
  if (section.reduced > 0 || !loops) return false;
  const auto cut = [&](Access& access) {
    const std::optional<Terms> terms = cut_into(access.terms, *loops);
    if (terms) access.terms = *terms;
    return terms.has_value();
  };
  const std::optional<Permutation> order = cut(moved) ? order_to_match(moved, fixed, reduced) : std::nullopt;
  if (!order) return false;
  for (const std::size_t index : section.nests) {
    LoopNest& nest = nests_[index];
    before_trial_.emplace_back(index, nest);
    if (!std::ranges::all_of(nest.accesses, cut)) return false;
    nest.loops = *loops;
    nest.permute(*order);
  }
  return true;
}

bool KernelBodies::reorder_to_fit(const Section& a, const Section& b, const Contact& found) {
  if (!found.to_match) return false;
  const auto try_permuting = [&](const Section& section, const Access& moved, const Access& fixed) {
    const std::size_t mark = before_trial_.size();
    if (permute_to_match(section, moved, fixed, std::max(a.reduced, b.reduced)))
      if (const Contact now = contact(a, b); now.shares && !now.clash) return true;
    undo_to(mark);
    return false;
  };
  if (!try_permuting(b, found.to_match->second, found.to_match->first) &&
      !try_permuting(a, found.to_match->first, found.to_match->second))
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
      if (found.touches)
        apart = sizes_agree(present, arriving) || found.clash == Obstacle::indexed ? found.clash.value_or(found.apart)
                                                                                   : Obstacle::sizes;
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
