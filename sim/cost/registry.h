#pragma once

// What a program that embeds the simulator adds to it: estimators, and a way to stop it. For each operator the cost
// table asks the stacked estimators, latest first, then the kind's one registered estimator, then the built-in one.

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/text.h"
#include "cost/estimate.h"

namespace streamsim {

// How a C++ program prices one kind of operator. Either function may be left out, and either may decline by returning
// nothing; the operator is then timed by the bytes of its operands, with a warning. `block` has their types.
struct Estimator {
  std::string name;                                                                 // for reports
  std::function<std::optional<Work>(const Query& query, const Graph& block)> work;  // replaces the query's own
  std::function<std::optional<Estimate>(const Query& query, const Graph& block)> estimate;
  double scale = 1;
};

// One that may leave an operator to the next.
struct StackedEstimator {
  using Answer = std::variant<std::monostate, Work, Estimate>;  // the first declines

  std::string name;
  std::function<Answer(const Query& query, const Graph& block)> answer;
};

// Estimators by kind of operator. They may be called from several threads at once.
class Registry {
 public:
  struct Options {
    std::string device;  // the name of the one that it is for; empty for all
    bool replace = false;
  };

  // These throw std::invalid_argument, and change nothing, for an unknown kind or a second registration.
  void add(const std::string& kind, Estimator estimator, const Options& options);
  void add(const std::string& kind, Estimator estimator) { add(kind, std::move(estimator), {}); }
  void define(const std::string& new_kind, Estimator estimator);
  void stack(const std::string& kind, StackedEstimator estimator);

  const Estimator* find(std::string_view kind, std::string_view device) const;
  std::span<const StackedEstimator> stacked(std::string_view kind) const;  // in the order in which they are asked
  const Words& new_kinds() const { return new_kinds_; }

  // Called often while a run searches, on any of its threads. It ends the run by throwing.
  std::function<void()> checkpoint;

 private:
  Words kinds() const;
  void check_kind(const std::string& kind) const;

  std::map<std::pair<std::string, std::string>, Estimator> estimators_;
  std::map<std::string, std::vector<StackedEstimator>, std::less<>> stacks_;
  Words new_kinds_;
};

}  // namespace streamsim
