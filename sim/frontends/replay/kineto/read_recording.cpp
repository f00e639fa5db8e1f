#include "frontends/replay/kineto/read_recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <unordered_map>

#include "config/extends.h"
#include "core/text.h"
#include "frontends/replay/kineto/kernel_names.h"
#include "frontends/replay/kineto/profiler_steps.h"
#include "frontends/replay/kineto/trace_values.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;
using Field = TraceEvent::Field;

// Makes each distinct item once, and gives its place in a list.
template <class Item>
class Interner {
 public:
  explicit Interner(std::vector<Item>& items) : items_(items) {}

  int index(const std::string& key, const std::invocable auto& make) {
    const auto [entry, is_new] = indices_.try_emplace(key, items_.size());
    if (is_new) items_.push_back(make());
    return entry->second;
  }

 private:
  std::vector<Item>& items_;
  std::unordered_map<std::string, int> indices_;
};

Correlation correlation_in(const std::string& text) {
  return std::max(no_correlation, whole_number(text).value_or(no_correlation));
}

int count_in(const std::string& text, int otherwise) {
  const std::int64_t count = whole_number(text).value_or(-1);
  return count >= 0 && count < limits::devices ? static_cast<int>(count) : otherwise;
}

// Until a file has been read its origin is unknown, so its times hold nanoseconds.
class RecordingReader {
 public:
  RecordingReader(Recording& recording, const Words& comm_names) : recording_(recording), comm_names_(comm_names) {}

  // Returns the rank that the file gives itself, or `unnamed`.
  Rank read(const std::string& path) {
    recording_.calls.emplace_back();
    recording_.spans.emplace_back();
    devices_.clear();
    marks_.clear();
    const TraceHeader header = scan_trace(path, [&](const TraceEvent& event) { add(event); });
    std::erase_if(devices_, [](const auto& entry) { return entry.second.events.empty(); });
    if (!has_kernels_ && !foreign_calls_.empty()) refuse_device(fmt::format("a device with {} events", foreign_calls_));
    if (!std::exchange(has_kernels_, false))
      throw BadTrace("has no kernels; record it with ProfilerActivity.CUDA, on a GPU");
    count_from_first_event();
    for (auto& [key, device] : devices_) {
      device.file = recording_.calls.size() - 1;
      std::ranges::stable_sort(device.events, {}, [](const DeviceEvent& event) {
        return std::tuple(event.start, event.end, event.correlation);
      });
      std::ranges::stable_sort(device.syncs, {}, &SyncEvent::correlation);
      recording_.devices.push_back(std::move(device));
    }
    std::ranges::stable_sort(recording_.calls.back(), {}, &HostCall::correlation);
    assign_steps(marks_, std::span(recording_.devices).last(devices_.size()), recording_);
    recording_.device_name = printable(header.device_name);
    recording_.capacity = {std::max<std::int64_t>(0, whole_number(header.device_bytes).value_or(0))};
    recording_.world = std::max(recording_.world, count_in(header.world, 0));
    return count_in(header.rank, unnamed);
  }

  Words warnings() const {
    Words sentences;
    if (!foreign_calls_.empty())
      sentences.push_back(fmt::format(
          "The trace is not of a CUDA or ROCm GPU. Its {} calls are not read, so launches and waits are inferred, and "
          "its collectives may count as compute; see replay.comm_names.",
          foreign_calls_));
    for (const std::string& part : comm_names_)
      if (!found_names_.contains(part))
        sentences.push_back(fmt::format("No kernel's name holds {}, which is in replay.comm_names.", quote(part)));
    return sentences;
  }

 private:
  [[noreturn]] static void refuse_device(std::string_view device) {
    throw BadTrace(fmt::format(
        "is a trace of {}, which cannot be read; a replay takes PyTorch's traces of CUDA and ROCm GPUs", device));
  }

  void add(const TraceEvent& event) {
    if (const std::string_view device = foreign_device(event); !device.empty()) refuse_device(device);
    const Category category = event[Field::phase] == "X" ? category_of(event) : Category::other;
    if (category == Category::other) return;
    if (category == Category::foreign_call) {
      foreign_calls_ = quote(event[Field::category]);
      return;
    }
    const Correlation correlation = correlation_in(event[Field::correlation]);
    if (category == Category::sync) return add_sync(event, correlation);
    const bool is_work = category == Category::kernel || category == Category::copy;
    const std::optional<std::int64_t> start = nanoseconds_in(event[Field::ts]);
    const std::int64_t length = nanoseconds_in(event[Field::dur]).value_or(-1);
    if (!start || length < 0) {
      if (!is_work) return;
      throw BadTrace(fmt::format("has an event, {}, whose 'ts' or 'dur' is missing, negative or no time",
                                 quote(event[Field::name])));
    }
    if (!is_work) return add_to_host(event, category, {*start}, {*start + length});
    add_work(event, {.start = {*start},
                     .end = {*start + length},
                     .correlation = correlation,
                     .kind = category == Category::copy ? OpKind::copy : OpKind::compute});
  }

  void add_to_host(const TraceEvent& event, Category category, Time start, Time end) {
    count_host_event();
    const std::string& name = event[Field::name];
    const int thread = threads_.try_emplace(event[Field::pid] + " " + event[Field::tid], threads_.size()).first->second;
    if (category == Category::call) {
      recording_.calls.back().push_back(
          {start, end, correlation_in(event[Field::correlation]), kind_of_call(name), thread});
    } else if (const std::optional<int> step = profiler_step(name)) {
      marks_.push_back({start, end, *step});
    } else {
      HostSpans& spans = recording_.spans.back();
      (category == Category::annotation ? spans.annotations : spans.operators)
          .push_back({start, end, host_names_.index(name, [&] { return short_name(name); }), thread});
    }
  }

  // Reports print the short name, so a part of either will do.
  std::string classified(const std::string& name) {
    std::string shortened = short_name(name);
    KernelClass found = class_of_kernel(name);
    for (const std::string& part : comm_names_) {
      const auto holds_part = [&](const std::string& text) {
        return canonical(text).find(canonical(part)) != std::string::npos;
      };
      if (!holds_part(name) && !holds_part(shortened)) continue;
      found = KernelClass::comm;
      found_names_.insert(part);
    }
    if (found == KernelClass::lookalike) recording_.lookalikes.push_back(static_cast<int>(is_comm_.size()));
    is_comm_.push_back(found == KernelClass::comm);
    return shortened;
  }

  void add_work(const TraceEvent& event, DeviceEvent work) {
    if (++events_ > limits::tasks / 2)
      throw BadTrace(
          fmt::format("passes the limit of {} kernels and copies; record fewer steps", with_commas(limits::tasks / 2)));
    work.name = names_.index(event[Field::name], [&] { return classified(event[Field::name]); });
    has_kernels_ = has_kernels_ || work.kind != OpKind::copy;
    work.ends_on_host = work.kind == OpKind::copy && event[Field::name].find("DtoH") != std::string::npos;
    if (is_comm_[work.name]) work.kind = OpKind::comm;
    work.stream = stream_named(event[event[Field::stream].empty() ? Field::tid : Field::stream]);
    if (work.kind == OpKind::comm && !event[Field::collective].empty()) {
      std::string key;
      for (int field = Field::collective; field < Field::fields; ++field)
        key += event[static_cast<Field>(field)] + "\n";
      work.collective = collectives_.index(key, [&] { return counted_collective(event); });
      work.sequence = std::max<std::int64_t>(unnamed, whole_number(event[Field::sequence]).value_or(unnamed));
    }
    device_of(event).events.push_back(work);
  }

  // A few bytes of a trace can stand for a group of a million ranks.
  RecordedCollective counted_collective(const TraceEvent& event) {
    constexpr std::int64_t most_members = 20'000'000;
    RecordedCollective collective = recorded_collective(event);
    members_ += std::ssize(collective.ranks);
    if (members_ > most_members)
      throw BadTrace(
          fmt::format("passes the limit of {} ranks in the groups of its collectives", with_commas(most_members)));
    return collective;
  }

  void count_host_event() {
    constexpr std::int64_t most = 30'000'000;
    if (++host_events_ > most)
      throw BadTrace(fmt::format("passes the limit of {} events on the host; record fewer steps", with_commas(most)));
  }

  void add_sync(const TraceEvent& event, Correlation correlation) {
    count_host_event();
    const auto stream_in = [&](Field field) {
      return whole_number(event[field]).value_or(-1) < 0 ? unnamed : stream_named(event[field]);
    };
    const std::string& kind = event[event[Field::sync_kind].empty() ? Field::name : Field::sync_kind];
    device_of(event).syncs.push_back({correlation, stream_in(Field::stream), stream_in(Field::event_stream),
                                      correlation_in(event[Field::event_record]), kind == "Stream Wait Event"});
  }

  // Only a stream's number is kept, as a track's name may hold private text.
  int stream_named(const std::string& written) {
    const std::string number = written.starts_with("stream ") ? written.substr(written.find(' ') + 1) : written;
    return streams_.index(number, [&] {
      return whole_number(number) ? "stream" + number : fmt::format("track{}", recording_.streams.size());
    });
  }

  RecordedDevice& device_of(const TraceEvent& event) {
    const std::string& id = event[event[Field::device].empty() ? Field::pid : Field::device];
    return devices_[{id.size(), id}];
  }

  void count_from_first_event() {
    constexpr std::int64_t day = 86'400'000'000'000;
    Time origin{std::numeric_limits<std::int64_t>::max()};
    for (const auto& [key, device] : devices_)
      origin = std::min(origin, std::ranges::min(device.events, {}, &DeviceEvent::start).start);
    const auto rebase = [&](auto& event) {
      for (Time* time : {&event.start, &event.end})
        *time = Time{std::clamp(time->count - origin.count, -day, day)}.times(1000);
    };
    for (auto& [key, device] : devices_) {
      for (DeviceEvent& event : device.events) {
        if (event.end > origin + Time{day}) throw BadTrace("has kernels more than a day apart; some 'ts' is wrong");
        rebase(event);
      }
    }
    std::ranges::for_each(recording_.calls.back(), rebase);
    std::ranges::for_each(recording_.spans.back().operators, rebase);
    std::ranges::for_each(recording_.spans.back().annotations, rebase);
    std::ranges::for_each(marks_, rebase);
  }

  Recording& recording_;
  const Words& comm_names_;
  std::set<std::string> found_names_;  // of those
  Interner<std::string> names_{recording_.names};
  std::vector<bool> is_comm_;  // by name
  Interner<std::string> host_names_{recording_.host_names};
  std::unordered_map<std::string, int> threads_;
  std::vector<StepMark> marks_;
  std::string foreign_calls_;  // their category
  Interner<std::string> streams_{recording_.streams};
  Interner<RecordedCollective> collectives_{recording_.collectives};
  std::map<std::pair<std::size_t, std::string>, RecordedDevice> devices_;  // the length sorts numbers by value
  std::int64_t events_ = 0;
  std::int64_t host_events_ = 0;
  std::int64_t members_ = 0;
  bool has_kernels_ = false;
};

Words trace_files(const Node& reference) {
  const std::string path = path_of(reference);
  std::error_code error;
  if (fs::is_regular_file(path, error)) return {path};
  if (!fs::is_directory(path, error)) refuse(reference, fmt::format("there is no file or folder '{}'", path));
  Words files;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string name = entry.path().filename();
    if (entry.is_regular_file(error) && !name.starts_with('.') && (name.ends_with(".json") || name.ends_with(".gz")))
      files.push_back(entry.path());
  }
  if (files.empty()) refuse(reference, fmt::format("the folder '{}' has no .json or .gz trace", path));
  std::ranges::sort(files, {}, [](const std::string& file) { return std::pair(file.size(), file); });
  return files;
}

}  // namespace

Recording read_recording(const Node& reference, const Words& comm_names) {
  const Words files = trace_files(reference);
  Recording recording;
  RecordingReader reader(recording, comm_names);
  Ranks ranks;
  for (const std::string& file : files) {
    try {
      ranks.push_back(reader.read(file));
    } catch (const BadTrace& bad) {
      refuse(reference, fmt::format("'{}' {}", file, bad.what()));
    }
    const std::size_t first = std::ranges::find(ranks, ranks.back()) - ranks.begin();
    if (ranks.back() != unnamed && first + 1 < ranks.size())
      refuse(reference, fmt::format("'{}' and '{}' are both of rank {}; keep one trace of each rank in the folder",
                                    files[first], file, ranks.back()));
  }
  recording.warnings = reader.warnings();
  const bool knows_ranks = recording.devices.size() == files.size() && std::ranges::count(ranks, unnamed) == 0;
  recording.is_renumbered = !knows_ranks && recording.devices.size() > 1;
  for (Rank next = 0; RecordedDevice & device : recording.devices)
    device.rank = knows_ranks ? ranks[device.file] : next++;
  std::ranges::sort(recording.devices, {}, &RecordedDevice::rank);
  return recording;
}

}  // namespace streamsim
