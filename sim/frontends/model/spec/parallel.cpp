#include "frontends/model/spec/parallel.h"

namespace streamsim {
namespace {

int degree_along(const ParallelSpec& parallel, Dimension dimension) {
  return std::array{parallel.tp, parallel.cp, parallel.dp, parallel.pp}.at(static_cast<std::size_t>(dimension));
}

int stride_along(const ParallelSpec& parallel, Dimension dimension) {
  int stride = 1;
  for (const Dimension inner : parallel.order) {
    if (inner == dimension) break;
    stride *= degree_along(parallel, inner);
  }
  return stride;
}

}  // namespace

int ParallelSpec::rank_at(int position) const {
  int rank = 0;
  for (const Dimension dimension : usual_order) {
    const int degree = degree_along(*this, dimension);
    rank += position % degree * stride_along(*this, dimension);
    position /= degree;
  }
  return rank;
}

int ParallelSpec::stage_of(int rank) const { return rank / stride_along(*this, Dimension::pp) % pp; }

}  // namespace streamsim
