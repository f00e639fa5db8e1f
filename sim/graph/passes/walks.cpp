#include "graph/passes/walks.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

namespace streamsim {
namespace {

Terms for_each_result(const Terms& terms, std::int64_t reduced) {
  std::int64_t steps = 1;
  auto end = terms.end();
  for (; end != terms.begin() && end[-1].stride == 0 && steps < reduced; --end) steps *= end[-1].steps;
  return steps == reduced ? Terms(terms.begin(), end) : terms;
}

bool broadcasts(const Terms& terms) { return std::ranges::count(terms, 0, &Term::stride) > 0; }

}  // namespace

std::optional<Shape> common_loops(const Shape& a, const Shape& b) {
  Shape borders;
  for (const Shape* loops : {&a, &b})
    std::inclusive_scan(loops->begin(), loops->end(), std::back_inserter(borders), std::multiplies());
  std::ranges::sort(borders);
  Shape common;
  std::int64_t outside = 1;
  for (const std::int64_t border : borders) {
    if (border % outside != 0) return {};
    if (border > outside) common.push_back(border / std::exchange(outside, border));
  }
  return common;
}

std::optional<Terms> cut_into(const Terms& terms, const Shape& loops) {
  Terms finer;
  for (const Term& term : terms) {
    for (std::int64_t inside = term.steps; inside > 1;) {
      const std::int64_t steps = loops[finer.size()];
      if (term.modulus > 0 && steps != term.steps) return {};
      inside /= steps;
      finer.push_back({steps, checked_product(term.stride, inside), term.modulus});
    }
  }
  return finer;
}

Terms merged(const Terms& terms) {
  Terms result;
  for (const Term& inner : terms) {
    const bool continues = !result.empty() && inner.modulus == 0 && result.back().stride % inner.steps == 0 &&
                           result.back().stride / inner.steps == inner.stride;
    if (continues)
      result.back() = {result.back().steps * inner.steps, inner.stride, result.back().modulus * inner.steps};
    else
      result.push_back(inner);
  }
  return result;
}

bool same_walk(const Access& a, const Access& b, std::int64_t reduced) {
  if (a.indexed || b.indexed) return false;
  if (a.terms == b.terms) return true;
  const Terms first = for_each_result(a.terms, reduced);
  const Terms second = for_each_result(b.terms, reduced);
  return first == second || (!broadcasts(first) && !broadcasts(second) && merged(first) == merged(second));
}

std::optional<Permutation> order_to_match(const Access& moved, const Access& fixed, std::int64_t reduced) {
  const Terms wanted = merged(for_each_result(fixed.terms, reduced));
  if (moved.indexed || fixed.indexed || broadcasts(moved.terms) || broadcasts(wanted)) return {};
  std::vector<std::pair<std::ptrdiff_t, std::int64_t>> places;
  for (const Term& term : moved.terms) {
    const auto holder = std::ranges::find_if(wanted, [&](const Term& each) {
      return term.stride >= each.stride && term.stride / each.stride < (each.modulus > 0 ? each.modulus : each.steps);
    });
    if (holder == wanted.end()) return {};
    places.emplace_back(holder - wanted.begin(), -term.stride);
  }
  Permutation order(places.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t loop) { return places[loop]; });
  return order;
}

}  // namespace streamsim
