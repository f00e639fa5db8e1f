#pragma once

// The estimators that a C++ program adds through the installed header. The cost table asks them before the built-in
// ones.

#include <functional>
#include <map>
#include <optional>
#include <string>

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

  const Estimator* find(std::string_view kind, std::string_view device) const;
  const Words& new_kinds() const { return new_kinds_; }

 private:
  Words kinds() const;

  std::map<std::pair<std::string, std::string>, Estimator> estimators_;
  Words new_kinds_;
};

}  // namespace streamsim
