#include "frontends/chakra/et_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "config/syntax/node.h"
#include "core/limits.h"
#include "core/text.h"

namespace streamsim {
namespace {

using protozero::pbf_reader;
using protozero::pbf_writer;
using Wire = protozero::pbf_wire_type;

// The numbers of the fields of GlobalMetadata, Node, IOInfo and AttributeProto.
// clang-format off
namespace header_field { enum : std::uint8_t { version = 1, attr }; }
namespace node_field { enum : std::uint8_t { id = 1, name, type, ctrl_deps, data_deps, start, duration, inputs, outputs, attr }; }
namespace attr_field {
enum : std::uint8_t {
  name = 1, float64 = 3, float32 = 5, int32 = 7, int64 = 9, uint32 = 11, uint64 = 13, sint32 = 15, sint64 = 17, fixed32 = 19,
  fixed64 = 21, sfixed32 = 23, sfixed64 = 25, boolean = 27, booleans = 28, string = 29,
};
}
// clang-format on
constexpr std::uint32_t values_field = 1;  // of an IOInfo, and of a list

constexpr std::uint32_t varint(std::uint32_t field) { return protozero::tag_and_type(field, Wire::varint); }
constexpr std::uint32_t delimited(std::uint32_t field) {
  return protozero::tag_and_type(field, Wire::length_delimited);
}
constexpr std::uint32_t four_bytes(std::uint32_t field) { return protozero::tag_and_type(field, Wire::fixed32); }
constexpr std::uint32_t eight_bytes(std::uint32_t field) { return protozero::tag_and_type(field, Wire::fixed64); }

constexpr std::int64_t any_integer = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t most_bytes = 1'000'000'000'000'000'000;
constexpr std::int64_t most_picoseconds = 1'000'000'000'000'000'000;

struct IntegerAttribute {
  std::string_view name;
  ChakraNode::Integer ChakraNode::* member;
  std::uint32_t field;  // that is written; older feeders of ASTRA-sim read no other
  std::int64_t most;
  std::int64_t least = 0;
};

constexpr auto integer_attributes = std::to_array<IntegerAttribute>({
    {"num_ops", &ChakraNode::num_ops, attr_field::int64, any_integer},
    {"tensor_size", &ChakraNode::tensor_size, attr_field::uint64, most_bytes},
    {"comm_type", &ChakraNode::comm_type, attr_field::int64, static_cast<int>(ChakraCollective::barrier)},
    {"comm_size", &ChakraNode::comm_size, attr_field::int64, most_bytes},
    {"comm_src", &ChakraNode::comm_src, attr_field::int32, limits::devices - 1},
    {"comm_dst", &ChakraNode::comm_dst, attr_field::int32, limits::devices - 1},
    {"comm_tag", &ChakraNode::comm_tag, attr_field::int32, any_integer, -any_integer},
    {"stream", &ChakraNode::stream, attr_field::int64, any_integer, -any_integer},
    {"duration_ps", &ChakraNode::duration_ps, attr_field::int64, most_picoseconds},
    {"delay_ps", &ChakraNode::delay_ps, attr_field::int64, most_picoseconds},
});

struct Attribute {
  std::string name;
  std::optional<std::int64_t> integer;
  std::optional<double> real;
  std::optional<std::string> text;
  bool lists_false = false;

  std::int64_t whole(std::int64_t least, std::int64_t most) const {
    if (!integer) throw BadChakraRecord(fmt::format("its {} is not an integer", name));
    if (*integer < least || *integer > most)
      throw BadChakraRecord(fmt::format("its {} of {} is outside {} to {}", name, *integer, least, most));
    return *integer;
  }
};

// Repeated numbers may be packed or not.
void read_repeated(pbf_reader& message, std::vector<std::uint64_t>& numbers) {
  if (message.wire_type() == Wire::varint) return numbers.push_back(message.get_uint64());
  for (const std::uint64_t number : message.get_packed_uint64()) numbers.push_back(number);
}

bool lists_false(pbf_reader list) {
  std::vector<std::uint64_t> flags;
  while (list.next(values_field))
    if (list.wire_type() == Wire::varint || list.wire_type() == Wire::length_delimited)
      read_repeated(list, flags);
    else
      list.skip();
  return std::ranges::count(flags, 0U) > 0;
}

Attribute read_attribute(pbf_reader message) {
  Attribute attribute;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case delimited(attr_field::name): attribute.name = message.get_string(); break;
      case eight_bytes(attr_field::float64): attribute.real = message.get_double(); break;
      case four_bytes(attr_field::float32): attribute.real = message.get_float(); break;
      case varint(attr_field::int32): attribute.integer = message.get_int32(); break;
      case varint(attr_field::int64):
      case varint(attr_field::uint32):
      case varint(attr_field::uint64):
      case varint(attr_field::boolean): attribute.integer = message.get_int64(); break;
      case varint(attr_field::sint32):
      case varint(attr_field::sint64): attribute.integer = message.get_sint64(); break;
      case four_bytes(attr_field::fixed32): attribute.integer = message.get_fixed32(); break;
      case four_bytes(attr_field::sfixed32): attribute.integer = message.get_sfixed32(); break;
      case eight_bytes(attr_field::fixed64):
      case eight_bytes(attr_field::sfixed64): attribute.integer = message.get_sfixed64(); break;
      case delimited(attr_field::booleans): attribute.lists_false = lists_false(message.get_message()); break;
      case delimited(attr_field::string): attribute.text = message.get_string(); break;
      default: message.skip();
    }
  }
  return attribute;
}

// Kernels' names run to thousands of characters, and a name is kept for every node.
std::string as_name(std::string_view text) {
  constexpr std::size_t most_characters = 200;
  return std::string(first_characters(printable(text.substr(0, 4 * most_characters)), most_characters));
}

void keep(const Attribute& attribute, ChakraNode& node) {
  const std::string& name = attribute.name;
  if (const auto* row = std::ranges::find(integer_attributes, name, &IntegerAttribute::name);
      row != integer_attributes.end()) {
    node.*row->member = attribute.whole(row->least, row->most);
  } else if (name == "is_cpu_op") {
    node.is_cpu_op = attribute.whole(0, 1) == 1;
  } else if (name == "pg_name") {
    node.pg_name = attribute.text ? as_name(*attribute.text) : std::to_string(attribute.whole(0, any_integer));
  } else if (name == "rf_id") {
    node.has_rf_id = true;
  } else if (name == "involved_dim") {
    node.skips_dimensions = attribute.lists_false;
  } else if (name == "comm_scale") {
    if (!attribute.real || !std::isfinite(*attribute.real) || *attribute.real <= 0)
      throw BadChakraRecord("its comm_scale is not a positive number");
    node.comm_scale = attribute.real;
  }
}

ChakraNode::Type as_type(std::uint64_t number) {
  if (number > static_cast<std::uint64_t>(ChakraNode::Type::collective))
    throw BadChakraRecord(fmt::format("its type {} is not one of Chakra's", number));
  return static_cast<ChakraNode::Type>(number);
}

void read_fields(pbf_reader message, ChakraNode& node) {
  while (message.next()) {
    switch (message.tag_and_type()) {
      case varint(node_field::id): node.id = message.get_uint64(); break;
      case delimited(node_field::name): node.name = as_name(message.get_string()); break;
      case varint(node_field::type): node.type = as_type(message.get_uint64()); break;
      case varint(node_field::ctrl_deps):
      case delimited(node_field::ctrl_deps): read_repeated(message, node.ctrl_deps); break;
      case varint(node_field::data_deps):
      case delimited(node_field::data_deps): read_repeated(message, node.data_deps); break;
      case varint(node_field::start): node.start_time_micros = message.get_uint64(); break;
      case varint(node_field::duration): node.duration_micros = message.get_uint64(); break;
      case delimited(node_field::inputs):
        if (pbf_reader inputs = message.get_message(); inputs.next(values_field, Wire::length_delimited))
          node.input_values = inputs.get_string();
        break;
      case delimited(node_field::attr): keep(read_attribute(message.get_message()), node); break;
      default:
        if (message.tag() <= node_field::attr && message.tag() != node_field::outputs)
          throw BadChakraRecord(fmt::format("its field {} has the wrong wire type", message.tag()));
        message.skip();
    }
  }
}

void add_attribute(pbf_writer& message, std::uint32_t field, std::string_view name, const auto& add_value) {
  pbf_writer attribute(message, field);
  attribute.add_string(attr_field::name, name.data(), name.size());
  add_value(attribute);
}

void append_message(std::string& file, const std::string& message) {
  protozero::add_varint_to_buffer(&file, message.size());
  file += message;
}

}  // namespace

ChakraHeader decode_header(std::string_view message) try {
  ChakraHeader header;
  for (pbf_reader reader(message.data(), message.size()); reader.next();) {
    if (reader.wire_type() != Wire::length_delimited) throw BadChakraRecord("it has a field that no header has");
    if (reader.tag() != header_field::attr)
      reader.skip();
    else if (const Attribute attribute = read_attribute(reader.get_message()); attribute.name == "world_size")
      header.world_size = attribute.whole(1, limits::devices);
  }
  return header;
} catch (const protozero::exception&) {
  throw BadChakraRecord("it is not a protobuf message");
}

void decode_node(std::string_view message, ChakraNode& node) try {
  read_fields({message.data(), message.size()}, node);
  if (node.type != ChakraNode::Type::metadata) std::string().swap(node.input_values);
  if (node.duration_micros > most_picoseconds / 1'000'000)
    throw BadChakraRecord("its duration passes the limit of 1,000,000 s");
} catch (const protozero::exception&) {
  throw BadChakraRecord("it is not a protobuf message");
}

void append_record(std::string& file, const ChakraHeader& header) {
  std::string message;
  pbf_writer writer(message);
  writer.add_string(header_field::version, "0.0.4");
  if (header.world_size)
    add_attribute(writer, header_field::attr, "world_size",
                  [&](pbf_writer& value) { value.add_int64(attr_field::int64, *header.world_size); });
  append_message(file, message);
}

void append_record(std::string& file, const ChakraNode& node) {
  std::string message;
  pbf_writer writer(message);
  writer.add_uint64(node_field::id, node.id);
  writer.add_string(node_field::name, printable(node.name));  // protobuf refuses a string that is not UTF-8
  writer.add_enum(node_field::type, static_cast<int>(node.type));
  writer.add_packed_uint64(node_field::ctrl_deps, node.ctrl_deps.begin(), node.ctrl_deps.end());
  writer.add_packed_uint64(node_field::data_deps, node.data_deps.begin(), node.data_deps.end());
  writer.add_uint64(node_field::start, node.start_time_micros);
  writer.add_uint64(node_field::duration, node.duration_micros);
  if (!node.input_values.empty()) pbf_writer(writer, node_field::inputs).add_string(values_field, node.input_values);

  const auto add = [&](std::string_view name, const auto& add_value) {
    add_attribute(writer, node_field::attr, name, add_value);
  };
  add("is_cpu_op", [&](pbf_writer& value) { value.add_bool(attr_field::boolean, node.is_cpu_op); });
  for (const IntegerAttribute& row : integer_attributes)
    if (const ChakraNode::Integer& integer = node.*row.member)
      add(row.name, [&](pbf_writer& value) { value.add_int64(row.field, *integer); });
  if (!node.pg_name.empty())
    add("pg_name", [&](pbf_writer& value) { value.add_string(attr_field::string, node.pg_name); });
  if (node.comm_scale)
    add("comm_scale", [&](pbf_writer& value) { value.add_double(attr_field::float64, *node.comm_scale); });
  append_message(file, message);
}

std::string describe(const ChakraNode& node) {
  return node.name.empty() ? fmt::format("node {}", node.id) : fmt::format("node {} ({})", node.id, quote(node.name));
}

}  // namespace streamsim
