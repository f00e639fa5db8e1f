#pragma once

namespace streamsim {

// One visitor for std::visit from several lambdas.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace streamsim
