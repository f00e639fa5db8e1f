#pragma once

#include <utility>

#include "frontends/dataflow/dataflow_rules.h"

namespace streamsim {

// Writes a program in C++, under the same rules as a scenario's.
class DataflowBuilder {
 public:
  DataflowBuilder& axis(std::string name, std::int64_t size) {
    program_.tasks.push_back({std::move(name), size});
    return *this;
  }

  DataflowBuilder& range(const std::string& name, std::vector<std::int64_t> lengths) {
    program_.ranges[name] = std::move(lengths);
    return *this;
  }

  DataflowBuilder& field(const std::string& type, const std::string& name, Shape shape, DType dtype) {
    program_.types[type][name] = {std::move(shape), dtype};
    return *this;
  }

  DataflowBuilder& lanes(int count) { return set(program_.lanes, count); }
  DataflowBuilder& cluster_size(int count) { return set(program_.cluster_size, count); }
  DataflowBuilder& handoff(Time time) { return set(program_.handoff, time); }

  DataflowBuilder& partial(Stage stage) { return add(StageKind::partial, std::move(stage)); }
  DataflowBuilder& reduce(Stage stage = {}) { return add(StageKind::reduce, std::move(stage)); }
  DataflowBuilder& finalize(Stage stage = {}) { return add(StageKind::finalize, std::move(stage)); }
  DataflowBuilder& map(Stage stage) { return add(StageKind::map, std::move(stage)); }
  DataflowBuilder& reshard(Stage stage) { return add(StageKind::reshard, std::move(stage)); }

  DataflowSpec build() const { return resolved(program_); }  // throws ScenarioError

 private:
  DataflowBuilder& set(auto& target, auto value) {
    target = value;
    return *this;
  }

  DataflowBuilder& add(StageKind kind, Stage stage) {
    stage.kind = kind;
    program_.stages.push_back(std::move(stage));
    return *this;
  }

  DataflowSpec program_;
};

}  // namespace streamsim
