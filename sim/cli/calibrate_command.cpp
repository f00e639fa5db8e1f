#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/commands.h"
#include "cli/flag_values.h"
#include "cli/progress.h"
#include "cli/runs_file.h"
#include "config/presets.h"
#include "config/syntax/parse.h"
#include "config/syntax/source.h"
#include "frontends/common/read_cluster.h"
#include "frontends/model/spec/read_model_step.h"
#include "report/html/study_pages.h"
#include "report/studies/calibration.h"
#include "report/studies/software_fit.h"
#include "study/calibrate/measurements.h"

namespace streamsim {
namespace {

namespace fs = std::filesystem;

// `base` has been loaded, so its chain of files ends.
void refuse_to_overwrite(const std::string& output, std::string_view folder, const fs::path& base) {
  std::error_code ignored;
  if (!fs::is_regular_file(base, ignored)) return;
  if (fs::equivalent(output, base, ignored))
    throw InputError(fmt::format("an output would overwrite '{}', which it is to extend", output));
  const Node file = parse_file(read_file(base));
  if (const Node* next = file.find("extends"); next != nullptr && !find_preset(folder, next->text))
    refuse_to_overwrite(output, folder, base.parent_path() / next->text);
}

// A path in a file is relative to that file.
std::string base_as_seen_from(const std::string& output, std::string_view folder, const std::string& base) {
  if (const auto preset = find_preset(folder, base)) return std::string(preset->name);
  refuse_to_overwrite(output, folder, base);
  std::error_code ignored;
  return "./" + fs::proximate(base, fs::absolute(output).parent_path(), ignored).string();
}

Answer pool_devices(const Arguments& arguments) {
  for (const char* flag : {"device", "check", "rows", "op", "html"})
    if (arguments.has(flag)) throw InputError(fmt::format("--pool does not go with --{}", flag));
  if (!arguments.has("output")) throw InputError("--pool needs --output FILE");
  const Measurements measured = read_measurements({arguments.operands});
  const std::vector<ModelFit> fits = pool(measured.rows, jobs_of(arguments));
  write_output(arguments, "output", [&] { return pooled_file(fits); });
  write_output(arguments, "csv", [&] { return calibration_csv(fits); });
  const Device all{.name = "each row's device"};
  return {arguments.has("json") ? calibration_json(all, fits) : calibration_text(all, fits, /*is_pooled=*/true)};
}

Answer fit_profile(const Arguments& arguments) {
  if (arguments.has("check"))
    throw InputError("to score a profile, run 'streamsim validate RUNS --set software.extends=PROFILE'");
  for (const char* flag : {"pool", "rows", "op"})
    if (arguments.has(flag)) throw InputError(fmt::format("--software does not go with --{}", flag));
  if (!arguments.has("output")) throw InputError("--software needs --output FILE, for the fitted profile");
  const std::string base = *arguments.value("software");
  load_software(base);
  for (const std::string& output : output_paths(arguments)) base_as_seen_from(output, software_folder, base);
  const SoftwareFit fit =
      fit_software(base, runs_of(arguments), jobs_of(arguments), ProgressBar().monitor(arguments.caller));
  const std::string profile = profile_file(base_as_seen_from(*arguments.value("output"), software_folder, base), fit);
  write_output(arguments, "output", [&] { return std::string(profile); });
  write_output(arguments, "csv", [&] { return software_fit_csv(fit); });
  write_output(arguments, "html", [&] {
    Page page = software_fit_page(fit);
    page.title += " to " + join(arguments.operands);
    page.sections.push_back({.heading = "The fitted profile", .listing = profile});
    return html(page);
  });
  Answer answer{arguments.has("json") ? software_fit_json(fit) : software_fit_text(fit)};
  answer.add(Severity::warning, software_fit_warnings(fit));
  return answer;
}

}  // namespace

Answer calibrate_device(const Arguments& arguments) {
  if (arguments.has("software")) return fit_profile(arguments);
  if (arguments.has("pool")) return pool_devices(arguments);
  const std::optional<std::string> base = arguments.value("device");
  const std::optional<std::string> output = arguments.value("output");
  if (!base)
    throw InputError("'calibrate' needs --device or --software: the preset or the file that the fit starts from");
  if (output.has_value() == arguments.has("check"))
    throw InputError("'calibrate' needs either --output FILE, to fit, or --check, to score only");
  const Device device = load_device(*base);
  const std::string extended = output ? base_as_seen_from(*output, "devices", *base) : "";
  const Measurements measured =
      read_measurements({arguments.operands, arguments.value("rows").value_or(device.name), arguments.value("op")});
  const std::vector<ModelFit> fits =
      output ? calibrate(device, measured.rows, jobs_of(arguments)) : score(device, measured.rows);
  write_output(arguments, "output", [&] { return device_file(extended, fits); });
  write_output(arguments, "csv", [&] { return calibration_csv(fits); });
  Words warnings = measured.warnings;
  std::ranges::move(fit_warnings(fits), std::back_inserter(warnings));
  write_output(arguments, "html", [&] {
    Page page = calibration_page(device, fits);
    page.warnings = warnings;
    std::ranges::copy(measured.notes, std::back_inserter(page.warnings));
    page.sections.push_back(
        {.heading = "Inputs",
         .paragraph = fmt::format("The device {}, and the measurements in {}.", *base, join(arguments.operands))});
    if (output) page.sections.push_back({.heading = "The fitted device", .listing = device_file(extended, fits)});
    return html(page);
  });
  Answer answer{arguments.has("json") ? calibration_json(device, fits) : calibration_text(device, fits)};
  answer.add(Severity::note, measured.notes);
  answer.add(Severity::warning, warnings);
  return answer;
}

}  // namespace streamsim
