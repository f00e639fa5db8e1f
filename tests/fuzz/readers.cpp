#include "fuzz/readers.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "cli/sweep_file.h"
#include "config/syntax/emit.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "frontends/chakra/chakra_workload.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/spec/read_model.h"
#include "frontends/model/spec/read_request_trace.h"
#include "frontends/replay/kineto/read_recording.h"
#include "report/studies/sweep.h"
#include "study/calibrate/measurements.h"
#include "study/plan/read_plan.h"
#include "study/validate/read_benchmark.h"

namespace streamsim::fuzz {
namespace {

namespace fs = std::filesystem;

bool leaves_folder(std::string_view path) { return path.starts_with('/') || path.find("..") != std::string_view::npos; }

// Random text must not make a reader open the files and devices of this machine.
void keep_inside(const Node& node) {
  if (leaves_folder(node.text)) refuse(node, "a path that leaves the folder");
  for (const Node& child : node.children) keep_inside(child);
}

Node tree_of(const std::string& path) {
  Node root = parse_file(read_file(path));
  keep_inside(root);
  return root;
}

void read_syntax(const std::string& path) {
  const Node root = parse_file(read_file(path));
  to_yaml(root);
  const std::string json = to_json(root);
  try {
    parse_file(make_source("again.json", json));
  } catch (const InputError&) {
    throw std::logic_error("what was written cannot be read: " + json);
  }
}

void read_scenario(const std::string& path) {
  tree_of(path);
  const Document document({.path = path});
  if (const Node* sweep = document.find("sweep")) document.with_values(combination(read_axes(*sweep), 0)).scenario();
  if (document.find("plan"))
    read_plan(document);
  else
    document.scenario();
}

void read_device(const std::string& path) {
  tree_of(path);
  load_device(path);
}

void read_model(const std::string& path) {
  tree_of(path);
  load_model(path);
}

void read_requests(const std::string& path) { read_request_trace(read_file(path)); }
void read_measured(const std::string& path) { read_measurements({{path}, "h100-sxm", "all_reduce"}); }
void read_trace(const std::string& path) { read_recording({.kind = Node::Kind::scalar, .text = path}); }

// The file is both of two ranks, with its peers swapped on the second, so that its transfers find their other ends.
void read_chakra(const std::string& path) {
  static const TimingModel timing(load_device("h100-sxm"), {});
  std::vector<ChakraFile> files = read_chakra_files(path);
  for (ChakraNode& node : files.front().nodes) node.comm_tag.reset();
  ChakraFile twin = files.front();
  twin.rank = 1;
  for (ChakraNode& node : twin.nodes)
    for (ChakraNode::Integer* peer : {&node.comm_src, &node.comm_dst})
      if (*peer) **peer ^= 1;
  for (auto& [name, ranks] : twin.groups)
    if (ranks == Ranks{0}) ranks = {1};
  files.push_back(std::move(twin));
  ChakraCounts counts;
  chakra_workload({std::make_shared<const ChakraTrace>(join_ranks(std::move(files), {}))}, ChakraStreams::recorded,
                  timing, counts);
}

void read_measured_runs(const std::string& path) {
  keep_inside(parse_records(read_file(path)));
  for (const MeasuredRun& run : read_runs({.path = path})) run.document.scenario();
}

void read_benchmark_results(const std::string& path) {
  const MeasuredRun server{.document = Document::from_text("{cluster: {device: l40s}, model: qwen3-0.6b}")};
  for (const MeasuredRun& run : read_benchmark(read_file(path), server)) run.document.scenario();
}

void read_sweep_rows(const std::string& path) {
  const Node value{.kind = Node::Kind::scalar, .text = "1"};
  const Axes axes{{"workload.batch", {value, value}}};
  sweep_table({axes, SweepFile(path, axes, "id").saved()});
}

class Scratch {
 public:
  Scratch() {
    if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make " + folder_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  std::string file() const { return folder_ + "/input"; }

 private:
  std::string folder_ = fs::temp_directory_path() / "streamsim-XXXXXX";
};

constexpr auto table = std::to_array<Reader>({{"syntax", read_syntax},
                                              {"scenario", read_scenario},
                                              {"device", read_device},
                                              {"model", read_model},
                                              {"requests", read_requests},
                                              {"measurements", read_measured},
                                              {"nccl", read_measured},
                                              {"trace", read_trace},
                                              {"chakra", read_chakra},
                                              {"runs", read_measured_runs},
                                              {"benchmark", read_benchmark_results},
                                              {"sweep", read_sweep_rows}});

}  // namespace

std::span<const Reader> readers() { return table; }

bool accepts(const Reader& reader, std::string_view bytes) {
  static const Scratch scratch;
  fs::remove(scratch.file());  // some file systems flush a file that is truncated
  std::ofstream(scratch.file(), std::ios::binary) << bytes;
  try {
    reader.read(scratch.file());
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const ScenarioError&) {
    return false;
  }
}

}  // namespace streamsim::fuzz

// libFuzzer's entry point. scripts/fuzz names the reader.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace streamsim::fuzz;
  const char* const name = std::getenv("STREAMSIM_FUZZ_READER");
  const auto* const reader = std::ranges::find(table, name ? name : "", &Reader::name);
  if (reader == table.end()) throw std::invalid_argument("STREAMSIM_FUZZ_READER names no reader");
  accepts(*reader, {reinterpret_cast<const char*>(data), size});
  return 0;
}
