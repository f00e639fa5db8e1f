#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

// All that streamsim promises to C++ programs. Later versions add members at the end of a struct, with defaults, so
// name the members that you set.
namespace streamsim::api {

std::string version();

// Bad input, a bad estimator or an unsafe stream program. what() is the report that the command would print.
// What an estimator itself throws passes through as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Thrown where Options::is_cancelled has said so.
class Cancelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What one kernel asks of one device. An updated byte is read and written back.
struct Work {
  std::int64_t read_bytes = 0;
  std::int64_t write_bytes = 0;
  std::int64_t update_bytes = 0;
  std::map<std::string, double> mma_ops{};  // by format, such as "bf16"
  std::map<std::string, double> vector_ops{};
};

struct Tensor {
  std::vector<std::int64_t> shape{};  // on one device; empty where it is unknown
  std::string dtype{};
};

struct Operator {
  std::string name{};
  std::string kind{};
  std::vector<Tensor> inputs{};
  std::vector<Tensor> outputs{};
  Work work{};  // as streamsim counts it; for a new kind, the bytes of the operands
  std::string device{};
  int ranks = 1;  // in the group that it runs on
  // By the keys of its kind, such as m, n and k, or bytes. Attention has the largest q_len and kv_len of its batch.
  std::map<std::string, std::int64_t> sizes{};
  double passes = 1;  // over those sizes, such as 2.5 for the backward kernel of attention; `work` has them all
};

// Prices one kind of operator. Either function may be left out. One that returns nothing declines, and the operator is
// then timed by the bytes of its operands, with a warning. With more than one job, threads call them at once.
struct Estimator {
  std::string name{};                                               // for reports
  std::function<std::optional<Work>(const Operator&)> work{};       // streamsim times this, unless `seconds` does
  std::function<std::optional<double>(const Operator&)> seconds{};  // sees what `work` gave
  double scale = 1;                                                 // multiplies the time, whoever gave it
  std::string device{};                                             // the one that it is for; empty for all
  bool replace = false;                                             // lets it take the place of an earlier one
};

// What a stacked estimator says of an operator: that it leaves it to the next one, its seconds, or its work.
struct Decline {};
using Answer = std::variant<Decline, double, Work>;

class Estimators {
 public:
  // These throw Error and change nothing: `add` for a kind that is unknown or taken, `define` for one that exists.
  void add(const std::string& kind, const Estimator& estimator);
  void define(const std::string& new_kind, const Estimator& estimator);

  // A kind may have any number of these. The latest is asked first. Where all decline, the operator goes to the
  // estimator from `add` or `define`, or else to the built-in one. Throws Error for an unknown kind.
  void stack(const std::string& kind, const std::function<Answer(const Operator&)>& estimator,
             const std::string& name = "stacked");

 private:
  friend class Scenario;
  struct State;
  std::shared_ptr<const State> state_;
};

struct Options {
  Estimators estimators{};
  int jobs = 1;                                                            // threads; the result does not depend on it
  bool list_operators = false;                                             // in the JSON, as --ops does
  std::function<void(std::size_t done, std::size_t total)> on_progress{};  // of a sweep or a plan, one call at a time
  std::function<bool()> is_cancelled{};                                    // asked often, by several threads at once
};

struct Percentiles {
  double mean_s = 0;
  double p50_s = 0;
  double p90_s = 0;
  double p99_s = 0;
};

struct Serving {
  Percentiles ttft{};
  Percentiles tpot{};
  double output_tokens_per_s = 0;
  std::int64_t completed = 0;
  std::int64_t rejected = 0;
  bool overloaded = false;
};

struct Result {
  double makespan_s = 0;
  double lower_bound_s = 0;  // these four are of one step, and 0 for serving
  double compute_s = 0;
  double comm_s = 0;
  double exposed_comm_s = 0;
  std::int64_t peak_memory_bytes = 0;
  bool fits = true;
  std::optional<double> tokens_per_s{};  // of a step of a whole model
  std::optional<Serving> serving{};
  std::vector<std::string> warnings{};
  std::string json{};  // as `streamsim run --json` prints it
};

struct Comparison {
  Result single{};
  Result multi{};
  double speedup = 1;
  std::string json{};  // as `streamsim compare --json` prints it
};

// One point of a sweep, or one option of a plan.
struct Point {
  std::map<std::string, std::string> settings{};  // by dotted key, each value as JSON
  std::optional<Result> result{};
  std::string error{};  // why there is no result
};

struct Sweep {
  std::vector<Point> points{};
  std::string json{};  // as `streamsim sweep --json` prints it
};

struct Plan {
  std::vector<Point> ranked{};  // the best first; empty where nothing meets the limits
  std::string winner{};         // its scenario, as YAML
  std::vector<std::string> warnings{};
  std::string json{};  // as `streamsim plan --json` prints it
};

// Never changes, and is cheap to copy. Settings are KEY=VALUE, as for --set. Loading checks the syntax, and a run
// checks the keys, since its estimators may define kinds.
class Scenario {
 public:
  static Scenario from_file(const std::string& path, const std::vector<std::string>& settings = {});
  static Scenario from_text(const std::string& yaml_or_json, const std::vector<std::string>& settings = {});
  Scenario with(const std::vector<std::string>& settings) const;

  Result run(const Options& options = {}) const;
  Comparison compare(const Options& options = {}) const;
  Sweep sweep(const Options& options = {}) const;  // over the `sweep` key. Throws Error where no point can run
  Plan plan(const Options& options = {}) const;    // under the `plan` key, for a scenario without a `sweep`

 private:
  struct State;
  explicit Scenario(State state);
  std::shared_ptr<const State> state_;
};

}  // namespace streamsim::api
