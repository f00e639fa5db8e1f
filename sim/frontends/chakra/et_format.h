#pragma once

// The records of a Chakra execution trace (ET). A file is one rank's: a header and then its nodes, each a varint length
// followed by a protobuf message of Chakra's et_def.proto. Only the fields that bear on time are kept.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace streamsim {

// clang-format off
enum class ChakraCollective : std::uint8_t {
  all_reduce, reduce, all_gather, gather, scatter, broadcast, all_to_all, reduce_scatter, reduce_scatter_block, barrier,
};
// clang-format on

struct ChakraHeader {
  std::optional<std::int64_t> world_size;  // only our own exports state it
};

struct ChakraNode {
  enum class Type : std::uint8_t { invalid, metadata, load, store, compute, send, recv, collective };
  using Integer = std::optional<std::int64_t>;

  std::uint64_t id = 0;
  std::string name;
  Type type = Type::invalid;
  std::vector<std::uint64_t> ctrl_deps;
  std::vector<std::uint64_t> data_deps;
  std::uint64_t start_time_micros = 0;
  std::uint64_t duration_micros = 0;
  std::string input_values;  // of a metadata node, where PyTorch lists its process groups

  // Attributes, under their names in the file.
  bool is_cpu_op = false;
  Integer num_ops;
  Integer tensor_size;
  Integer comm_type;  // a ChakraCollective
  Integer comm_size;
  Integer comm_src;
  Integer comm_dst;
  Integer comm_tag;
  Integer stream;
  std::string pg_name;
  bool has_rf_id = false;         // which only PyTorch's converter writes
  bool skips_dimensions = false;  // its `involved_dim` has a false

  // Our own attributes, which other readers pass over.
  Integer duration_ps;
  Integer delay_ps;                  // between the end of its dependencies and its start
  std::optional<double> comm_scale;  // a transfer's time over the plain estimate for its size
};

// what() says what is wrong with a record, as in "its comm_size is out of range".
class BadChakraRecord : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// These take a message without its length. A node is filled as far as it can be read, so that an error can name it.
ChakraHeader decode_header(std::string_view message);
void decode_node(std::string_view message, ChakraNode& node);

void append_record(std::string& file, const ChakraHeader& header);
void append_record(std::string& file, const ChakraNode& node);

std::string describe(const ChakraNode& node);  // "node 7 ('gemm')"

}  // namespace streamsim
