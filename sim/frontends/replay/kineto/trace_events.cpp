#include "frontends/replay/kineto/trace_events.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <istream>
#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "core/limits.h"
#include "core/text.h"
#include "core/units.h"

namespace streamsim {
namespace {

constexpr Bytes largest_trace{std::int64_t{16} << 30};
constexpr Bytes largest_value{16 << 20};

// zlib tells gzip by its content, joins its members, and passes anything else through.
class Inflater : public std::streambuf {
 public:
  explicit Inflater(const std::string& path) : file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) throw BadTrace("cannot be opened");
  }

  bool has_ended() const { return has_ended_; }
  void note_key() { at_last_key_ = read_; }

 private:
  int_type underflow() override {
    const int count = gzread(file_.get(), block_.data(), block_.size());
    if (count > 0) {
      check_block({block_.data(), static_cast<std::size_t>(count)});
      setg(block_.data(), block_.data(), block_.data() + count);
      return traits_type::to_int_type(block_.front());
    }
    int status = Z_OK;
    gzerror(file_.get(), &status);
    if (status == Z_BUF_ERROR) throw BadTrace("is cut short: its gzip data stops early; copy or export it again");
    if (status != Z_OK) throw BadTrace(status == Z_ERRNO ? "cannot be read" : "is damaged: its gzip data is corrupt");
    has_ended_ = true;
    return traits_type::eof();
  }

  // A small gzip file can hold any amount, and the parser keeps all of a value in memory.
  void check_block(std::string_view block) {
    if (read_ == Bytes{} && (block.starts_with("\xFF\xFE") || block.starts_with("\xFE\xFF")))
      throw BadTrace("is UTF-16 text; save it as UTF-8, as the profiler wrote it");
    read_ += Bytes{std::ssize(block)};
    if (read_ > largest_trace)
      throw BadTrace(fmt::format("passes the limit of {}; record fewer steps", to_text(largest_trace)));
    if (read_ - at_last_key_ > largest_value)
      throw BadTrace(fmt::format("has a value that passes the limit of {}", to_text(largest_value)));
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::vector<char> block_ = std::vector<char>(std::size_t{1} << 18);
  Bytes read_;
  Bytes at_last_key_;
  bool has_ended_ = false;
};

// In the order of TraceEvent::Field.
constexpr auto event_keys = std::to_array<std::string_view>({"ph", "cat", "name", "pid", "tid", "ts", "dur"});
constexpr auto argument_keys = std::to_array<std::string_view>(
    {"device", "stream", "correlation", "cuda_sync_kind", "wait_on_stream", "wait_on_cuda_event_record_corr_id", "name",
     "Seq", "Collective name", "In msg nelems", "Out msg nelems", "dtype", "Group size", "Process Group Name",
     "Process Group Ranks"});
static_assert(event_keys.size() + argument_keys.size() == TraceEvent::fields);

// A handler of nlohmann's event parser. A key points `target_` at where its value goes, if anywhere.
class Scanner {
 public:
  Scanner(Inflater& input, const std::function<void(const TraceEvent&)>& visit) : input_(input), visit_(visit) {}

  TraceHeader finish() && {
    if (!has_events_) throw BadTrace("is not a profiler trace: it has no list of 'traceEvents'");
    return std::move(header_);
  }

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool binary(const nlohmann::json::binary_t& /*value*/) { return true; }
  bool number_integer(std::int64_t value) { return target_ == nullptr || string(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return target_ == nullptr || string(std::to_string(value)); }
  bool number_float(double /*rounded*/, const std::string& text) { return string(text); }

  // The items of a list are joined, as some writers store them anyway.
  bool string(const std::string& text) {
    constexpr std::size_t longest = 1 << 16;
    if (target_ && target_->size() < longest) target_->append(target_->empty() ? "" : ",").append(text, 0, longest);
    return true;
  }

  bool key(const std::string& key) {
    input_.note_key();
    target_ = nullptr;
    if (events_depth_ == 0) {
      header_key(key);
    } else if (depth_ == events_depth_ + 1) {
      in_arguments_ = key == "args";
      aim(event_keys, key, 0);
    } else if (depth_ == events_depth_ + 2 && in_arguments_) {
      aim(argument_keys, key, event_keys.size());
    }
    if (target_) target_->clear();
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    descend();
    return true;
  }

  bool end_object() {
    target_ = nullptr;
    if (--depth_ == events_depth_ && events_depth_ > 0) {
      visit_(event_);
      event_.clear();
    }
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    descend();
    if (depth_ == 1 || (depth_ == 2 && section_ == "traceEvents")) {
      events_depth_ = depth_;
      has_events_ = true;
    }
    return true;
  }

  bool end_array() {
    if (depth_-- == events_depth_) events_depth_ = 0;
    return true;
  }

  // The parser's own message would quote the file.
  bool parse_error(std::size_t position, const std::string& /*token*/, const std::exception& error) const {
    if (input_.has_ended() && position <= 1) throw BadTrace("is empty");
    if (input_.has_ended() && depth_ > 0)
      throw BadTrace(fmt::format("is cut short: its JSON stops after {}; copy or export it again",
                                 counted(static_cast<std::int64_t>(position) - 1, "byte")));
    const auto says = [&](std::string_view words) {
      return std::string_view(error.what()).find(words) != std::string_view::npos;
    };
    const char* cause = says("ill-formed UTF-8")    ? ", where a string is not UTF-8"
                        : says("control character") ? ", where a string holds a raw control character"
                        : says("invalid literal")   ? ", where a value is a bare word, such as NaN or Infinity"
                                                    : "";
    throw BadTrace(fmt::format("is {}: its JSON is not valid at byte {}{}",
                               has_events_ ? "damaged" : "not a profiler trace", with_commas(position), cause));
  }

 private:
  void descend() {
    if (++depth_ > limits::nesting)
      throw BadTrace(fmt::format("passes the limit of {} levels of nesting", limits::nesting));
  }

  void aim(std::span<const std::string_view> keys, std::string_view key, std::size_t first) {
    if (const auto found = std::ranges::find(keys, key); found != keys.end())
      target_ = &event_[static_cast<TraceEvent::Field>(first + (found - keys.begin()))];
  }

  void header_key(const std::string& key) {
    if (depth_ == 1) section_ = key;
    if (depth_ == 2 && section_ == "distributedInfo") {
      if (key == "rank") target_ = &header_.rank;
      if (key == "world_size") target_ = &header_.world;
    } else if (depth_ == 3 && section_ == "deviceProperties") {
      if (key == "name") target_ = &header_.device_name;
      if (key == "totalGlobalMem") target_ = &header_.device_bytes;
    }
  }

  Inflater& input_;
  const std::function<void(const TraceEvent&)>& visit_;
  TraceHeader header_;
  TraceEvent event_;
  std::string section_;
  std::string* target_ = nullptr;
  std::int64_t depth_ = 0;
  std::int64_t events_depth_ = 0;  // while in the list of events
  bool in_arguments_ = false;
  bool has_events_ = false;
};

}  // namespace

TraceHeader scan_trace(const std::string& path, const std::function<void(const TraceEvent&)>& visit) {
  Inflater inflater(path);
  std::istream stream(&inflater);
  Scanner scanner(inflater, visit);
  nlohmann::json::sax_parse(stream, &scanner);
  return std::move(scanner).finish();
}

}  // namespace streamsim
