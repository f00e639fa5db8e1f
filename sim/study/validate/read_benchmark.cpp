#include "study/validate/read_benchmark.h"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <utility>

#include <algorithm>
#include <set>
#include "config/axes.h"
#include "config/fields.h"
#include "config/syntax/parse.h"
#include "config/values.h"

namespace streamsim {
namespace {

// The tools write null for an option that was not given.
const Node* benchmark_value(const Node& result, std::string_view key) {
  const Node* node = result.find(key);
  return node != nullptr && !node->is_null() ? node : nullptr;
}

const Node& needed_of_benchmark(const Node& result, std::string_view key) {
  if (const Node* node = benchmark_value(result, key)) return *node;
  refuse(result,
         fmt::format("this has no '{}', so it is not a result of 'vllm bench serve --save-result' or of SGLang's "
                     "bench_serving",
                     key));
}

double benchmark_number(const Node& result, std::string_view key, double otherwise) {
  const Node* node = benchmark_value(result, key);
  return node ? parse_number(node->text).value_or(otherwise) : otherwise;
}

std::vector<MeasuredValue> measured_by_benchmark(const Node& result) {
  using Names = std::pair<std::string_view, std::string_view>;  // theirs and ours
  constexpr auto latencies = std::to_array<Names>(
      {{"ttft", "ttft_s"}, {"tpot", "tpot_s"}, {"e2el", "latency_s"}, {"e2e_latency", "latency_s"}});
  constexpr auto statistics =
      std::to_array<Names>({{"mean", "mean"}, {"median", "p50"}, {"p90", "p90"}, {"p99", "p99"}});
  const Node& throughput = needed_of_benchmark(result, "output_throughput");
  std::vector<MeasuredValue> values{{"serving.output_tokens_per_s", as_measurement(throughput), throughput.where()}};
  for (const auto& [their_latency, latency] : latencies) {
    if (their_latency == "e2e_latency" && result.find("mean_e2el_ms")) continue;
    for (const auto& [their_statistic, statistic] : statistics) {
      const Node* node = benchmark_value(result, fmt::format("{}_{}_ms", their_statistic, their_latency));
      // A 0 stands for what was not measured, such as the time between tokens of one-token answers.
      if (node != nullptr && as_number(*node) != 0)
        values.push_back(
            {fmt::format("serving.{}.{}", latency, statistic), as_measurement(*node) / 1e3, node->where()});
    }
  }
  return values;
}

// Of the requests that succeeded; one that failed has no output.
std::vector<ServedRequest> lengths_in_benchmark(const Node& result, std::int64_t completed) {
  const Node* inputs = benchmark_value(result, "input_lens");
  const Node* outputs = benchmark_value(result, "output_lens");
  if (!inputs || !outputs) return {};
  if (as_list(*inputs).size() != as_list(*outputs).size())
    refuse(*outputs, "'input_lens' and 'output_lens' must be equally long");
  std::vector<ServedRequest> lengths;
  for (std::size_t index = 0; index < inputs->children.size(); ++index)
    if (const std::int64_t output = as_size_or_zero(outputs->children[index]); output > 0)
      lengths.push_back({.input_tokens = as_size(inputs->children[index]), .output_tokens = output});
  if (std::ssize(lengths) > completed)
    refuse(*outputs,
           fmt::format("{} have output, but 'completed' is {}", counted(std::ssize(lengths), "request"), completed));
  return lengths;
}

// Adds `rate` or `concurrency`, or neither where all requests were sent at once.
void add_arrivals(const Node& result, double mean_output, Node& requests, Words& warnings) {
  if (const Node* ramp = benchmark_value(result, "ramp_up_strategy"))
    refuse(*ramp, "a rate that ramps up cannot be simulated; benchmark at a fixed rate");
  const Node& rate = needed_of_benchmark(result, "request_rate");
  const Node* clients = benchmark_value(result, "max_concurrency");
  bool is_paced = !has_word("inf infinity", canonical(rate.text));
  if (is_paced && parse_number(rate.text).value_or(0) <= 0)
    refuse_value(rate, "a number above 0 or 'inf', as the file has no other record of the arrivals");
  if (is_paced && clients) {
    // By Little's law, the rate alone would keep rate x latency requests in flight.
    const double latency_ms =
        benchmark_number(result, "mean_ttft_ms", 0) + benchmark_number(result, "mean_tpot_ms", 0) * (mean_output - 1);
    is_paced = as_number(rate) * latency_ms / 1e3 < static_cast<double>(as_size(*clients));
    warnings.push_back(
        fmt::format("the benchmark had both a rate and a concurrency; only the {}, which was the tighter "
                    "limit, is simulated",
                    is_paced ? "rate" : "concurrency"));
  }
  if (is_paced)
    requests.put("rate", rate.derived(Node::Kind::scalar, rate.text + "/s"));
  else if (clients)
    requests.put("concurrency", *clients);
  if (const Node* shape = benchmark_value(result, "burstiness");
      is_paced && shape != nullptr && parse_number(shape->text) != 1)
    warnings.push_back(fmt::format("the benchmark's burstiness was {}; Poisson arrivals are simulated", shape->text));
}

// The counts of parameters in a name, such as 70 in Llama-3.1-70B.
std::set<double> billions_in(std::string_view name) {
  std::set<double> counts;
  std::string words = canonical(name);
  std::ranges::replace(words, '/', '_');
  for (const std::string& word : split(words, '_'))
    if (const auto count = word.ends_with('b') ? parse_number(word.substr(0, word.size() - 1)) : std::nullopt)
      counts.insert(*count);
  return counts;
}

// What the benchmark's server or load had, and the simulated one lacks.
void add_differences(const Node& result, MeasuredRun& run) {
  if (benchmark_number(result, "accept_length", 0) > 1 ||
      benchmark_number(result, "spec_decode_acceptance_length", 0) > 1)
    run.warnings.emplace_back("the benchmark's server used speculative decoding");
  if (const Node* dataset = benchmark_value(result, "dataset_name");
      dataset != nullptr && dataset->text.find("prefix") != std::string::npos &&
      !run.document.find("workload.requests.shared_prefix"))
    run.warnings.emplace_back(
        "the benchmark's prompts share prefixes; give their length as workload.requests.shared_prefix");
  const Node* theirs = benchmark_value(result, "model_id");
  const Node* ours = run.document.find("model");
  if (theirs && ours && !billions_in(theirs->text).empty() && !billions_in(ours->text).empty() &&
      billions_in(theirs->text) != billions_in(ours->text))
    run.warnings.push_back(
        fmt::format("the benchmark is of {}, and the scenario of {}", quote(theirs->text), quote(ours->text)));

  double listed = 0;
  for (const ServedRequest& request : run.lengths) listed += static_cast<double>(request.input_tokens);
  if (const double total = benchmark_number(result, "total_input_tokens", 0);
      listed > 0 && std::abs(listed - total) > 0.1 * total)
    run.warnings.push_back(fmt::format(
        "the benchmark's input_lens add up to {:.0f}, and its total_input_tokens is {:.0f}; the lengths are simulated",
        listed, total));
}

// The value of `workload.requests`. Its errors point into the benchmark's file.
Node load_of_benchmark(const Node& result, MeasuredRun& run) {
  const Node& completed = needed_of_benchmark(result, "completed");
  if (parse_number(completed.text) == 0) refuse(completed, "no request of this benchmark completed");
  const std::int64_t count = as_size(completed);
  Node requests = result.derived(Node::Kind::map);
  requests.put("count", completed);
  bool may_be_equal = true;
  const auto add_mean = [&](const std::string& key) {
    const Node& total = needed_of_benchmark(result, "total_" + key);
    const std::int64_t tokens = Count{.least = count, .most = std::int64_t{1} << 50}(total);
    may_be_equal &= tokens % count == 0;
    requests.put(key, total.derived(Node::Kind::scalar, std::to_string((tokens + count / 2) / count)));
    return static_cast<double>(tokens) / static_cast<double>(count);
  };
  add_mean("input_tokens");
  add_arrivals(result, add_mean("output_tokens"), requests, run.warnings);
  run.lengths = lengths_in_benchmark(result, count);
  if (run.lengths.empty() && !may_be_equal)
    run.warnings.emplace_back(
        "the benchmark's lengths vary, but it has only their totals, so every request gets the mean; save it with "
        "--save-detailed (vLLM) or --output-details (SGLang)");
  if (const double sent = benchmark_number(result, "num_prompts", 0); sent > static_cast<double>(count))
    run.warnings.push_back(
        fmt::format("only {} of the benchmark's {:.0f} requests completed; those are simulated", count, sent));
  add_differences(result, run);
  // The file says nothing of these two.
  for (const std::string key : {"shared_prefix", "seed"})
    if (const Node* kept = run.document.find("workload.requests." + key)) requests.put(key, *kept);
  return requests;
}

}  // namespace

double as_measurement(const Node& node) {
  const double value = parse_number(node.text).value_or(0);
  if (value < 1e-18 || value > 1e30) refuse_value(node, "a plain number above 0, in the key's own unit");
  return value;
}

std::vector<MeasuredRun> read_benchmark(const std::shared_ptr<const Source>& source, const MeasuredRun& run) {
  if (const Node* phase = run.document.find("workload.phase"); phase != nullptr && canonical(phase->text) != "serve")
    refuse_value(*phase, "'serve' in a run with a 'benchmark'");
  if (!trim(source->text).starts_with('{'))
    throw InputError({source, 0},
                     "this is not a benchmark's JSON; save that with --save-result (vLLM) or --output-file (SGLang)");
  const Node results = parse_records(source);
  std::vector<MeasuredRun> runs;
  for (const Node& result : results.children) {
    MeasuredRun& each = runs.emplace_back(run);
    if (results.children.size() > 1) each.id += fmt::format("#{}", runs.size());
    Node load = load_of_benchmark(result, each);
    each.document = run.document.with_values(
        {{"workload.phase", result.derived(Node::Kind::scalar, "serve")}, {"workload.requests", std::move(load)}});
    each.measured = measured_by_benchmark(result);
  }
  return runs;
}

}  // namespace streamsim
