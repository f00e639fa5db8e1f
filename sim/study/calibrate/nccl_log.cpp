#include "study/calibrate/nccl_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>
#include <span>
#include <utility>

namespace streamsim {
namespace {

using Columns = std::span<const std::string_view>;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

template <class Number>
std::optional<Number> number_in(Columns fields, std::size_t index) {
  if (index >= fields.size()) return {};
  Number value{};
  const char* last = std::to_address(fields[index].end());
  const auto [end, error] = std::from_chars(std::to_address(fields[index].begin()), last, value);
  return error == std::errc{} && end == last ? std::optional(value) : std::nullopt;
}

std::string_view field_after(Columns fields, std::string_view key) {
  const auto found = std::ranges::find(fields, key);
  return fields.end() - found > 1 ? found[1] : "";
}

// A line's fields, without a message of NCCL's own, which starts with "host:pid:thread" and may break into the middle
// of a row. So may mpirun's tag, "[1,0]<stdout>:".
std::vector<std::string_view> fields_of(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  constexpr std::string_view tag = "<stdout>:";
  const std::size_t message = std::min(line.find(" NCCL INFO"), line.find(" NCCL WARN"));
  line = line.substr(0, message);
  std::vector<std::string_view> fields;
  for (std::size_t end = 0, start = 0; (start = line.find_first_not_of(blanks, end)) != std::string_view::npos;) {
    end = std::min(line.find_first_of(blanks, start), line.size());
    std::string_view field = line.substr(start, end - start);
    if (const std::size_t at = field.find(tag); at != std::string_view::npos) {
      fields.push_back(field.substr(0, field.find('[')));
      field.remove_prefix(at + tag.size());
    }
    fields.push_back(field);
  }
  std::erase(fields, "");
  while (message != std::string_view::npos && !fields.empty()) {
    const bool is_its_start = std::ranges::count(fields.back(), ':') >= 2;
    fields.pop_back();
    if (is_its_start) break;
  }
  return fields;
}

// A launcher may put anything before a line, so each kind of line is found by how its own part starts.
Columns from_first(Columns fields, const auto& starts) {
  while (!fields.empty() && !starts(fields)) fields = fields.subspan(1);
  return fields;
}

bool starts_comment(Columns fields) { return fields[0].ends_with('#'); }

// Size, count and type.
bool starts_row(Columns fields) {
  constexpr auto types =
      std::to_array<std::string_view>({"int", "uint", "char", "half", "float", "double", "bfloat", "f8", "fp8"});
  return fields.size() > 2 && number_in<std::int64_t>(fields, 0) && number_in<std::int64_t>(fields, 1) &&
         std::ranges::any_of(types, [&](std::string_view type) { return fields[2].starts_with(type); });
}

bool starts_times(Columns fields) {
  return number_in<double>(fields, 0) && number_in<double>(fields, 1) && number_in<double>(fields, 2);
}

std::optional<OpKind> kind_of_program(std::string_view program) {
  constexpr auto programs = std::to_array<std::pair<std::string_view, OpKind>>({
      {"all_reduce_perf", OpKind::all_reduce},
      {"all_gather_perf", OpKind::all_gather},
      {"reduce_scatter_perf", OpKind::reduce_scatter},
      {"alltoall_perf", OpKind::all_to_all},
      {"sendrecv_perf", OpKind::send},
  });
  for (const auto& [name, kind] : programs)
    if (program.starts_with(name)) return kind;  // some builds add "_mpi"
  return {};
}

// What one execution of one program printed.
struct Run {
  Location start;
  std::string_view program;
  std::set<int> listed;  // ranks
  std::set<int> group;   // those of the first group, where the ranks are split into several
  std::set<std::string_view> hosts;
  std::set<std::string> gpus;
  double time_unit = 1e-6;
  bool has_table = false;
  std::vector<std::string_view> settings;  // the heading's columns between the type and the first time
  std::vector<std::string_view> results;   // and those from there on
  std::string_view fault;
  std::vector<NcclRow> rows;
  std::optional<NcclRow> open_row;  // its size has been read, and its times have not
  int wrong_rows = 0;
  int broken_rows = 0;
};

class LogReader {
 public:
  explicit LogReader(std::optional<OpKind> op) : op_(op) {}

  void read(std::string_view line, const Location& where) {
    constexpr std::size_t longest_line = 4096;  // no line of nccl-tests comes near it
    const std::vector<std::string_view> fields = fields_of(line.substr(0, longest_line));
    if (fields.empty()) return;
    const Columns comment = from_first(fields, starts_comment);
    if (contains(line, "Collective test starting")) {
      begin_run(where);
      run_.program = field_after(fields, "starting:");
    } else if (contains(line, "nThread") && contains(line, "minBytes")) {
      if (run_.has_table || !run_.fault.empty() || !run_.start.source) begin_run(where);
    } else if (contains(line, "Test ") && (contains(line, " failure") || contains(line, " timeout"))) {
      run_.fault = "it failed";
    } else if (contains(line, "Out of bounds values")) {
      if (contains(line, "FAILED") && run_.wrong_rows == 0) run_.fault = "it gave wrong values";
    } else if (number_in<int>(comment, 2) && comment[1] == "Rank") {
      read_rank(comment, where);
    } else if (contains(line, "algbw") && contains(line, "busbw")) {
      read_heading(fields, where);
    } else if (run_.has_table && comment.empty()) {
      read_row(fields, where);
    }
  }

  NcclLog finish() {
    end_run();
    return std::move(log_);
  }

 private:
  void begin_run(const Location& where) {
    end_run();
    run_ = {.start = where};
  }

  void read_rank(Columns fields, const Location& where) {
    if (run_.has_table || !run_.start.source) begin_run(where);
    const int rank = number_in<int>(fields, 2).value_or(0);
    run_.listed.insert(rank);
    if (const std::string_view group = field_after(fields, "Group"); !group.empty() && group != "0") return;
    run_.group.insert(rank);
    run_.hosts.insert(field_after(fields, "on"));
    const Columns from_bus = from_first(fields, [](Columns rest) { return rest[0].ends_with(']'); });
    if (from_bus.size() > 1) run_.gpus.insert(printable(join(Words(from_bus.begin() + 1, from_bus.end()), " ")));
  }

  void read_heading(Columns fields, const Location& where) {
    if (!run_.start.source) begin_run(where);
    run_.has_table = true;
    if (field_after(fields, "bytes") == "N") run_.time_unit = 1e-3;  // the first versions
    if (!field_after(fields, "cputime").empty()) run_.fault = "its times are the host's (-C 1)";
    const Columns type = from_first(fields, [](Columns rest) { return rest[0] == "type"; });
    const auto time = std::ranges::find(type, "time");
    run_.settings.assign(time == type.end() ? time : type.begin() + 1, time);
    run_.results.assign(time, type.end());
  }

  void read_row(Columns fields, const Location& where) {
    Columns row = from_first(fields, starts_row);
    if (row.empty()) return read_times(from_first(fields, starts_times));
    run_.broken_rows += run_.open_row ? 1 : 0;
    run_.open_row.reset();
    if (const std::int64_t size = number_in<std::int64_t>(row, 0).value_or(0); size > 0)
      run_.open_row = NcclRow{.bytes = {size}, .where = where};
    row = row.subspan(3);
    // Some versions leave the reduction blank where there is none.
    for (const std::string_view setting : run_.settings)
      if (!row.empty() && !(setting.ends_with("op") && number_in<double>(row, 0))) row = row.subspan(1);
    read_times(row);
  }

  // The first time is out of place. Old versions print a small rounding error for #wrong, under another name.
  void read_times(Columns fields) {
    constexpr double longest = 1e5;
    const auto under = [&](std::string_view column) {
      return number_in<double>(fields, std::ranges::find(run_.results, column) - run_.results.begin());
    };
    const auto time = under("time");
    const auto printed_rate = under("algbw");
    if (!run_.open_row || !time || !printed_rate || !under("busbw")) return;
    NcclRow row = *run_.open_row;
    run_.open_row.reset();
    const double taken = *time * run_.time_unit;
    const double rate = row.bytes.real() / taken / 1e9;
    // Loosely: times are rounded, and old versions leave a rank's own part out of algbw.
    const bool agrees = taken > 0 && taken < longest && std::abs(rate - *printed_rate) <= 0.01 + 0.6 * rate;
    bool is_wrong = false;
    for (std::size_t index = 0; const std::string_view column : run_.results) {
      const double value = number_in<double>(fields, index++).value_or(0);
      is_wrong = is_wrong || ((column == "#wrong" || column == "error" || column == "res") && !(value < 1));
    }
    if (is_wrong) {
      ++run_.wrong_rows;
    } else if (!agrees) {
      ++run_.broken_rows;
    } else {
      row.time = from_seconds(taken);
      run_.rows.push_back(std::move(row));
    }
  }

  std::string_view reason_to_skip(std::optional<OpKind> kind) const {
    if (!run_.fault.empty()) return run_.fault;
    if (run_.has_table && run_.results.empty()) return "its heading has no 'type' and 'time'";
    if (run_.rows.empty()) return "it has no good rows";
    if (!kind && !run_.program.empty()) return "that operation is not modelled";
    if (run_.group.empty() || *run_.listed.begin() != 0 || *run_.listed.rbegin() != std::ssize(run_.listed) - 1)
      return "its list of ranks is missing or cut";
    if (run_.group.size() == 1) return "it has one rank";
    if (kind == OpKind::send && run_.group.size() != 2)
      return "it is a ring of sends, and only two ranks time one send";
    return "";
  }

  void end_run() {
    if (!run_.start.source) return;
    const std::optional<OpKind> kind = run_.program.empty() ? op_ : kind_of_program(run_.program);
    const std::string name = run_.program.empty() ? "a run" : printable(run_.program);
    if (const std::string_view reason = reason_to_skip(kind); !reason.empty()) {
      note(name, reason);
      return;
    }
    if (!kind)
      throw InputError(run_.start,
                       "this nccl-tests run does not name its operation; pass --op with all_reduce, all_gather, "
                       "reduce_scatter, all_to_all or send");
    run_.broken_rows += run_.open_row ? 1 : 0;
    if (run_.wrong_rows > 0) note(counted(run_.wrong_rows, "row") + " of " + name, "wrong values");
    if (run_.broken_rows > 0) note(counted(run_.broken_rows, "row") + " of " + name, "cut short or garbled");
    log_.gpus.merge(run_.gpus);
    for (const NcclRow& row : run_.rows)
      log_.rows.push_back({*kind, static_cast<int>(run_.group.size()), static_cast<int>(run_.hosts.size()), row.bytes,
                           row.time, row.where});
  }

  // Lines are counted on from the last note, so that a file of many failures is still read once.
  void note(std::string_view what, std::string_view why) {
    const Source& source = *run_.start.source;
    line_ += std::ranges::count(std::string_view(source.text).substr(counted_, run_.start.offset - counted_), '\n');
    counted_ = run_.start.offset;
    log_.notes.push_back(fmt::format("{}:{}: skipped {}: {}", source.name, line_, what, why));
  }

  std::optional<OpKind> op_;
  Run run_;
  NcclLog log_;
  std::size_t counted_ = 0;
  std::ptrdiff_t line_ = 1;
};

}  // namespace

bool looks_like_nccl_log(std::string_view text) {
  return (contains(text, "out-of-place") && contains(text, "busbw")) ||
         (contains(text, "nThread") && contains(text, "minBytes"));
}

NcclLog read_nccl_log(const std::shared_ptr<const Source>& source, std::optional<OpKind> op) {
  const std::string_view text = source->text;
  LogReader reader(op);
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    reader.read(text.substr(start, end - start), {source, start});
  }
  return reader.finish();
}

}  // namespace streamsim
