#include <streamsim/streamsim.h>

#include <cmath>
#include <iostream>

namespace sim = streamsim::api;

int main() try {
  const auto scenario = sim::Scenario::from_text(R"(
cluster: {device: h100-sxm}
graph:
  inputs: {scores: {shape: [512, 4096]}}
  ops:
    - {name: weights, op: softmax, inputs: [scores]}
)");

  const auto microsecond_a_row = [](const sim::Operator& op) {
    return 1e-6 * static_cast<double>(op.inputs[0].shape[0]);
  };
  sim::Options options;
  options.estimators.add("softmax", {.name = "mine", .seconds = microsecond_a_row});

  const double built_in = scenario.run().makespan_s;
  const double mine = scenario.run(options).makespan_s;
  std::cout << "streamsim " << sim::version() << ": " << built_in << " s, and " << mine << " s with my estimator\n";
  return std::abs(mine - 512e-6) < 1e-12 && built_in < mine ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
