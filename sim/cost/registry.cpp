#include "cost/registry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace streamsim {
namespace {

void check_scale(const Estimator& estimator) {
  if (!std::isfinite(estimator.scale) || estimator.scale < 0)
    throw std::invalid_argument("an estimator's scale must be 0 or more");
}

}  // namespace

Words Registry::kinds() const {
  Words names = new_kinds_;
  for (const KindInfo& kind : operator_kinds()) names.emplace_back(kind.name);
  return names;
}

void Registry::check_kind(const std::string& kind) const {
  if (std::ranges::count(kinds(), canonical(kind)) == 0)
    throw std::invalid_argument(fmt::format("unknown kind of operator '{}'{}", kind, suggestion(kind, kinds())));
}

void Registry::add(const std::string& kind, Estimator estimator, const Options& options) {
  check_scale(estimator);
  check_kind(kind);
  const std::pair key{canonical(kind), canonical(options.device)};
  if (estimators_.contains(key) && !options.replace)
    throw std::invalid_argument(fmt::format("'{}' already has an estimator; ask to replace it", kind));
  estimators_.insert_or_assign(key, std::move(estimator));
}

void Registry::define(const std::string& new_kind, Estimator estimator) {
  check_scale(estimator);
  if (std::ranges::count(kinds(), canonical(new_kind)) > 0)
    throw std::invalid_argument(fmt::format("the kind '{}' exists already", new_kind));
  new_kinds_.push_back(canonical(new_kind));
  add(new_kind, std::move(estimator));
}

void Registry::stack(const std::string& kind, StackedEstimator estimator) {
  check_kind(kind);
  std::vector<StackedEstimator>& of_kind = stacks_[canonical(kind)];
  of_kind.insert(of_kind.begin(), std::move(estimator));
}

std::span<const StackedEstimator> Registry::stacked(std::string_view kind) const {
  const auto found = stacks_.find(kind);
  return found == stacks_.end() ? std::span<const StackedEstimator>{} : found->second;
}

const Estimator* Registry::find(std::string_view kind, std::string_view device) const {
  auto found = estimators_.find({std::string(kind), canonical(device)});
  if (found == estimators_.end()) found = estimators_.find({std::string(kind), ""});
  return found == estimators_.end() ? nullptr : &found->second;
}

}  // namespace streamsim
