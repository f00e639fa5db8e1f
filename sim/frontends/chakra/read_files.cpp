// From a trace's files to their nodes and dependencies.
#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <protozero/varint.hpp>
#include <system_error>
#include <unordered_set>

#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/chakra/chakra_trace.h"
#include "frontends/chakra/et_paths.h"
#include "graph/step_size.h"

namespace streamsim {
namespace {

// What all the files of a trace hold together.
class ChakraTotals {
 public:
  void add_record(std::size_t bytes) { add(bytes_, bytes, std::int64_t{16} << 30, "bytes, unpacked"); }
  void add_group(std::size_t ranks) { add(ranks_, ranks, limits::placed_ranks, "ranks in its process groups"); }

  // Repeated dependencies count towards the limit, as they take time to read, and are then dropped.
  void add_node(ChakraNode& node) {
    constexpr Bytes between_checks{150'000'000};
    constexpr Bytes to_simulate_a_node{3000};
    constexpr Bytes to_simulate_a_dependency{64};
    add(nodes_, 1, 6'000'000, "nodes");
    memory_ += to_simulate_a_node;
    for (std::vector<std::uint64_t>* ids : {&node.data_deps, &node.ctrl_deps}) {
      add(dependencies_, ids->size(), 100'000'000, "dependencies");
      if (!std::ranges::is_sorted(*ids)) std::ranges::sort(*ids);
      ids->erase(std::ranges::unique(*ids).begin(), ids->end());
      ids->shrink_to_fit();
      memory_ += to_simulate_a_dependency.times(std::ssize(*ids));
    }
    if (memory_ < checked_ + between_checks) return;
    check_memory(memory_, fmt::format("simulating its first {}", counted(nodes_, "node")), "chakra");
    checked_ = memory_;
  }

 private:
  static void add(std::int64_t& total, std::size_t more, std::int64_t limit, std::string_view what) {
    if (total += static_cast<std::int64_t>(more); total > limit)
      refuse_chakra(fmt::format("the trace passes the limit of {} {}", with_commas(limit), what));
  }

  std::int64_t bytes_ = 0;
  std::int64_t nodes_ = 0;
  std::int64_t dependencies_ = 0;
  std::int64_t ranks_ = 0;
  Bytes memory_;
  Bytes checked_;
};

// zlib tells gzip by its content, and passes anything else through.
class RecordReader {
 public:
  explicit RecordReader(const std::string& path) : file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) refuse_chakra(fmt::format("cannot read '{}': {}", path, std::generic_category().message(errno)));
  }

  // False at the end of the file.
  bool next(std::string& message) {
    constexpr std::uint64_t longest = 16 << 20;
    std::string length;
    for (char byte = '\x80'; (byte & '\x80') != 0; length += byte) {
      if (std::ssize(length) == protozero::max_varint_length - 1) throw BadChakraRecord("its length is no varint");
      if (read(&byte, 1)) continue;
      if (length.empty()) return false;
      throw cut_short();
    }
    const char* digits = length.c_str();
    const std::uint64_t size = protozero::decode_varint(&digits, digits + length.size());
    if (size > longest) throw BadChakraRecord("it passes the limit of 16 MiB");
    message.resize(size);
    if (!read(message.data(), size)) throw cut_short();
    return true;
  }

 private:
  static BadChakraRecord cut_short() { return BadChakraRecord("the file is cut short there; copy or export it again"); }

  bool read(char* into, std::size_t size) {
    if (gzfread(into, 1, size, file_.get()) == size) return true;
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_BUF_ERROR) throw cut_short();
    if (status == Z_ERRNO) throw BadChakraRecord(std::generic_category().message(errno));
    if (status != Z_OK) throw BadChakraRecord("its gzip data is corrupt");
    return false;
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

// PyTorch lists its process groups in JSON, which the converter wraps as Python prints a list of one string.
void read_groups(const std::string& values, ChakraFile& file, ChakraTotals& totals) try {
  constexpr std::size_t wrapping = 2;
  if (values.find("pg_name") == std::string::npos) return;
  const Node list = parse_records(make_source("groups.json", values.substr(wrapping, values.size() - 2 * wrapping)));
  for (const Node& group : as_list(list)) {
    const Node* name = group.find("pg_name");
    const Node* listed = group.find("ranks");
    if (!name || !listed) refuse(group, "one has no pg_name or no ranks");
    Ranks ranks = list_of<Rank>(Count{.least = 0, .most = limits::devices - 1})(*listed);
    totals.add_group(ranks.size());
    std::ranges::sort(ranks);
    if (std::ranges::adjacent_find(ranks) != ranks.end()) refuse(*listed, "one has a rank twice");
    if (!ranks.empty()) file.known_ranks = std::max(file.known_ranks, ranks.back() + 1);
    if (const Node* size = group.find("group_size"); size != nullptr && ranks.empty())
      file.world = static_cast<int>(as_device_count(*size));
    file.groups[printable(name->text)] = std::move(ranks);
  }
} catch (const InputError& error) {
  throw BadChakraRecord("its process groups cannot be read: " + error.diagnostic().cause);
}

void read_header(RecordReader& reader, ChakraFile& file) try {
  std::string message;
  if (!reader.next(message)) refuse_chakra(fmt::format("'{}' is empty", file.path));
  file.world = decode_header(message).world_size;
} catch (const BadChakraRecord& error) {
  refuse_chakra(
      fmt::format("'{}' does not start as a Chakra trace does, with a header in protobuf ({}). A profiler's "
                  "JSON goes under 'replay'",
                  file.path, error.what()));
}

void read_nodes(RecordReader& reader, ChakraFile& file, ChakraTotals& totals) {
  std::unordered_set<std::uint64_t> ids;
  ChakraNode node;
  try {
    for (std::string message; reader.next(message); node = {}) {
      totals.add_record(message.size());
      decode_node(message, node);
      totals.add_node(node);
      if (!ids.insert(node.id).second) throw BadChakraRecord("an earlier node has the same id");
      read_groups(std::exchange(node.input_values, {}), file, totals);
      file.nodes.push_back(std::move(node));
    }
  } catch (const BadChakraRecord& error) {
    const bool is_named = node.id != 0 || !node.name.empty();
    const std::string before = file.nodes.empty() ? "the header" : describe(file.nodes.back());
    refuse_chakra(fmt::format("cannot read {} of '{}': {}", is_named ? describe(node) : "the record after " + before,
                              file.path, error.what()));
  }
  std::ranges::sort(file.nodes, {}, &ChakraNode::id);
}

// In a trace from PyTorch, a control dependency names the operator that called this one, and so may end later. The
// converter has already put the order that matters into the data dependencies.
void link_nodes(ChakraFile& file) {
  file.is_from_pytorch = std::ranges::any_of(file.nodes, &ChakraNode::has_rf_id);
  for (Dag::Vertex place = 0; place < file.nodes.size(); ++place) {
    ChakraNode& node = file.nodes[place];
    const auto follow = [&](std::uint64_t id) {
      const auto found = std::ranges::lower_bound(file.nodes, id, {}, &ChakraNode::id);
      if (found == file.nodes.end() || found->id != id) return false;
      file.edges.emplace_back(found - file.nodes.begin(), place);
      return true;
    };
    for (const std::uint64_t id : std::exchange(node.data_deps, {}))
      if (!follow(id))
        refuse_chakra(fmt::format("{} of '{}' depends on node {}, which is not in the file; it may be cut short",
                                  describe(node), file.path, id));
    for (const std::uint64_t id : std::exchange(node.ctrl_deps, {}))
      if (!file.is_from_pytorch && !follow(id)) ++file.dropped_ctrl_deps;
  }
}

void check_one_for_each_rank(const std::vector<ChakraPath>& paths, const std::string& named) {
  for (Rank rank = 0; const ChakraPath& each : paths) {
    const ChakraPath& before = paths[std::max(rank - 1, 0)];
    if (!each.rank)
      refuse_chakra(fmt::format("'{}' has no rank in its name; name the files PREFIX.RANK.et", each.path));
    if (each.prefix != before.prefix || *each.rank < rank)
      refuse_chakra(fmt::format("'{}' and '{}' are not of one trace; name one by its prefix, or keep them apart",
                                before.path, each.path));
    if (*each.rank > rank) refuse_chakra(fmt::format("'{}' has no file for rank {}", named, rank));
    ++rank;
  }
}

}  // namespace

std::vector<ChakraFile> read_chakra_files(const std::string& file_folder_or_prefix) {
  const std::string& named = file_folder_or_prefix;
  const std::vector<ChakraPath> paths = chakra_paths(named);
  std::error_code ignored;
  if (paths.empty() && std::filesystem::is_directory(named, ignored))
    refuse_chakra(fmt::format("the folder '{}' has no .et or .et.gz file", named));
  if (paths.empty()) refuse_chakra(fmt::format("there is no '{}', and no '{}'", named, chakra_path(named, 0)));
  if (paths.size() > 1) check_one_for_each_rank(paths, named);

  ChakraTotals totals;
  std::vector<ChakraFile> files;
  for (const ChakraPath& each : paths) {
    ChakraFile& file = files.emplace_back(ChakraFile{each.path, each.rank.value_or(0)});
    RecordReader reader(file.path);
    read_header(reader, file);
    read_nodes(reader, file, totals);
    link_nodes(file);
    if (paths.size() > 1 && file.world && *file.world != std::ssize(paths))
      refuse_chakra(fmt::format("'{}' is of a job with {}, but there are {}", file.path, counted(*file.world, "rank"),
                                counted(std::ssize(paths), "file")));
  }
  const auto has_work = [](const ChakraFile& file) {
    return std::ranges::any_of(file.nodes,
                               [](const ChakraNode& node) { return node.type > ChakraNode::Type::metadata; });
  };
  if (std::ranges::none_of(files, has_work)) refuse_chakra(fmt::format("'{}' has no node that does any work", named));
  return files;
}

}  // namespace streamsim
