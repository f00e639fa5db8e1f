#include "study/calibrate/measurements.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "config/fields.h"
#include "config/quantities.h"
#include "config/syntax/csv.h"
#include "config/syntax/source.h"
#include "config/values.h"
#include "frontends/common/read_sizes.h"
#include "study/calibrate/fitting.h"
#include "study/calibrate/nccl_log.h"

namespace streamsim {
namespace {

Time as_microseconds(const Node& node) {
  const double value = as_number(node);
  if (value < 1e-3 || value > 1e12) refuse_value(node, "a time in microseconds, above zero");
  return from_seconds(value * 1e-6);
}

// It becomes a key of the device file.
std::string as_stack_name(const Node& node) {
  std::string name = canonical(node.text);
  if (name == "none" || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string::npos)
    refuse_value(node, "a stack's name of letters, digits, '-' and '_', other than none");
  return name;
}

std::string kind_by_columns(const Node& row) {
  if (row.find("experts")) return "moe";
  if (row.find("head_dim")) return "attention";
  if (row.find("q_len")) return "mla_attention";
  if (row.find("m")) return "matmul";
  refuse(row, "cannot tell what this row measures: it has no 'op', 'm', 'q_len' or 'experts'");
}

// What is left of a row, after the columns about the measuring, is an operator as a graph would write it.
Measurement read_row(Node row, bool custom_backend) {
  Measurement measured{.where = row.where()};
  if (!row.find("time_us")) refuse(row, "this row has no 'time_us'");
  measured.time = as_microseconds(row.take("time_us"));
  for (const Node& cell : row.children)
    if (!has_word("dtype weight_dtype scale_group kv_dtype routing device software source alone_us", cell.key))
      measured.shape += cell.text + " ";
  if (const Node* device = row.find("device")) measured.device = device->text;
  if (row.find("software")) measured.stack = as_stack_name(row.take("software"));
  if (row.find("ranks")) measured.ranks = static_cast<int>(as_device_count(row.take("ranks")));
  if (const Node* rate = row.find("nic_gbps")) {
    if (as_amount(*rate) < 1e-3) refuse_value(*rate, "above zero");
    measured.network = Bandwidth{as_amount(row.take("nic_gbps")) * 1e9 / 8};
  }
  if (row.find("beside_bytes") && row.find("alone_us"))
    measured.beside = {as_bytes(row.take("beside_bytes")), as_microseconds(row.take("alone_us"))};
  std::erase_if(row.children, [](const Node& cell) { return has_word("device source note notes comment", cell.key); });
  if (!row.find("op")) row.put("op", row.derived(Node::Kind::scalar, kind_by_columns(row)));
  if (custom_backend && canonical(row.find("op")->text) == "all_reduce" && row.find("backend") == nullptr)
    row.put("backend", row.derived(Node::Kind::scalar, "custom"));

  measured.kind = read_kind(*row.find("op"));
  const Fields fields(row, fmt::format("op {}", info(measured.kind).keys));
  measured.sizes = read_attributes(fields, info(measured.kind).family).sizes;
  if (std::holds_alternative<std::monostate>(measured.sizes) || measured.kind == OpKind::matmul_all_reduce)
    refuse(row,
           "this row needs the size columns of a matmul, attention, mla_attention, moe, custom, send or collective");
  if (std::holds_alternative<Transfer>(measured.sizes) && measured.ranks < 2)
    refuse(row, "a collective needs a column 'ranks', of 2 or more");
  if (measured.kind == OpKind::send && measured.ranks != 2) refuse(row, "a send has 2 'ranks'");
  if (!measured.stack.empty() && model_of(measured).by_stack.empty())
    refuse(row,
           "only matmuls, attention and experts that ran alone are fitted by 'software'; leave it empty in this row");
  return measured;
}

void keep_one_device(std::vector<Node>& rows, const std::string& wanted, Words& notes) {
  const auto device_of = [](const Node& row) { return row.find("device") ? canonical(row.find("device")->text) : ""; };
  std::set<std::string> devices;
  for (const Node& row : rows) devices.insert(device_of(row));
  // A device may be named after the one that was measured, as h100-sxm-datasheet is.
  std::string match;
  for (const std::string& device : devices)
    if ((canonical(wanted) + "_").starts_with(device + "_")) match = device;
  if (devices.size() == 1 && match != *devices.begin())
    notes.push_back(fmt::format("{} is of the device '{}', and is taken for '{}'", rows.front().source->name,
                                *devices.begin(), wanted));
  if (devices.size() == 1) return;
  if (match.empty())
    refuse(rows.front(), fmt::format("the rows are of {}, and none is of '{}'; choose with --rows",
                                     join({devices.begin(), devices.end()}), wanted));
  std::erase_if(rows, [&](const Node& row) { return device_of(row) != match; });
}

// A row holds only its filled cells, so a column that is blank throughout shows in the header alone.
bool has_column(const Node& row, std::string_view name) {
  const std::string_view text = row.source->text;
  const std::size_t cell = row.children.front().key_offset;
  const std::size_t start = text.find_last_of("\r\n", cell) + 1;
  std::string header = canonical(text.substr(start, text.find_first_of("\r\n", cell) - start));
  std::ranges::replace_if(header, [](char c) { return c != '_' && (c < 'a' || c > 'z'); }, ' ');
  return has_word(header, name);
}

void read_table(const std::shared_ptr<const Source>& source, const std::optional<std::string>& device,
                Measurements& into) {
  std::vector<Node> rows = parse_csv(source, "time_us");
  if (rows.empty()) throw InputError({source, 0}, "the table has no rows");
  if (device) keep_one_device(rows, *device, into.notes);
  const bool custom_backend =
      canonical(std::filesystem::path(source->name).filename().string()).find("custom_all_reduce") != std::string::npos;
  const bool has_dtypes = has_column(rows.front(), "dtype");
  std::vector<Location> blanks;
  for (Node& row : rows) {
    const bool is_blank = has_dtypes && row.find("dtype") == nullptr;
    const Measurement& measured = into.rows.emplace_back(read_row(std::move(row), custom_backend));
    if (is_blank && !std::holds_alternative<Transfer>(measured.sizes)) blanks.push_back(measured.where);
  }
  if (!blanks.empty())
    into.notes.push_back(fmt::format("{}:{}: a blank 'dtype' is taken for bf16, in {}", source->name,
                                     blanks.front().line(), counted(std::ssize(blanks), "row")));
}

std::optional<OpKind> collective_named(const std::optional<std::string>& name) {
  if (!name) return {};
  Words names;
  for (const KindInfo& kind : operator_kinds()) {
    if (kind.family != Family::collective && kind.family != Family::send) continue;
    if (kind.name == canonical(*name) || (kind.kind == OpKind::all_to_all && canonical(*name) == "alltoall"))
      return kind.kind;
    names.emplace_back(kind.name);
  }
  throw InputError(fmt::format("--op takes a collective, not '{}'{}", *name, suggestion(*name, names)));
}

// The first word with a digit is the model, as in "NVIDIA A100-SXM4-80GB". A card's form decides its links too.
bool may_be(const std::string& gpu, const std::string& device) {
  const auto spaced = [](const std::string& name) {
    std::string words = canonical(name);
    std::ranges::replace(words, '_', ' ');
    return words;
  };
  const std::string logged = spaced(gpu);
  const std::string named = spaced(device);
  const std::size_t digit = logged.find_first_of("0123456789");
  if (digit == std::string::npos) return true;
  const std::size_t start = logged.rfind(' ', digit) + 1;
  const bool is_other_form = has_word(named, "sxm") && (has_word(logged, "pcie") || has_word(logged, "nvl"));
  return has_word(named, logged.substr(start, logged.find(' ', digit) - start)) && !is_other_form;
}

void read_log(const std::shared_ptr<const Source>& source, std::optional<OpKind> op,
              const std::optional<std::string>& device, Measurements& into) {
  const NcclLog log = read_nccl_log(source, op);
  if (log.rows.empty())
    throw InputError({source, 0}, fmt::format("the log has no row that can be used. {}", join(log.notes, "; ")));
  std::ranges::copy(log.notes, std::back_inserter(into.notes));
  const auto other =
      std::ranges::find_if(log.gpus, [&](const std::string& gpu) { return device && !may_be(gpu, *device); });
  if (other != log.gpus.end())
    into.warnings.push_back(
        fmt::format("{} was measured on '{}', and is taken for '{}'", source->name, *other, device.value_or("")));
  for (const NcclRow& row : log.rows)
    into.rows.push_back({.kind = row.kind,
                         .sizes = Transfer{row.bytes},
                         .ranks = row.ranks,
                         .nodes = row.nodes,
                         .time = row.time,
                         .shape = fmt::format("{} {} {}", info(row.kind).name, row.ranks, row.bytes.count),
                         .where = row.where});
}

}  // namespace

Measurements read_measurements(const MeasurementRequest& request) {
  const std::optional<OpKind> op = collective_named(request.op);
  Measurements found;
  for (const std::string& path : request.files) {
    const auto source = path == "-" ? read_standard_input() : read_file(path);
    if (looks_like_nccl_log(source->text))
      read_log(source, op, request.device, found);
    else
      read_table(source, request.device, found);
  }
  return found;
}

}  // namespace streamsim
