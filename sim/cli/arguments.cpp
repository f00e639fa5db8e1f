#include "cli/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>

#include "core/error.h"
#include "report/text/layout.h"

namespace streamsim {
namespace {

namespace po = boost::program_options;

constexpr auto all_flags = std::to_array<Flag>({
    {"set", "KEY=VALUE", "Change one scenario key, such as parallel.tp=4. The value is YAML. Repeats.", true},
    {"model", "MODEL", "A preset, a Hugging Face config.json or its folder, or a model file."},
    {"device", "DEVICE", "A preset or a device file."},
    {"software", "SOFTWARE", "A preset or a software profile, to fit to measured runs."},
    {"json", "", "Print one JSON document."},
    {"verbose", "", "Print every section of a comparison. A run always has them all."},
    {"ops", "", "Add every operator and the stream program."},
    {"trace", "FILE", "Also write a trace for Perfetto."},
    {"chakra", "PREFIX", "Also write a Chakra execution trace for each rank, as PREFIX.RANK.et."},
    {"html", "FILE", "Also write a report page: one file that works offline."},
    {"svg", "FILE", "Also write the timelines as a picture."},
    {"output", "FILE", "The file to write: a fitted device or profile, or the winner of a plan."},
    {"check", "", "Only score the device against the measurements."},
    {"op", "KIND", "The collective of an nccl-tests log that names none."},
    {"pool", "", "Fit each stack's factors over all the presets that the rows name, in place of --device."},
    {"rows", "NAME", "Of tables with several devices, whose rows to take; by default the device's own."},
    {"csv", "FILE", "Also write a table."},
    {"no-fold", "", "Simulate every rank and micro-batch, even those that repeat. Slower."},
    {"jobs", "N", "Threads; one for each core by default. The result does not depend on it."},
    {"help", "", "Print help; also -h."},
    {"version", "", "Print the version."},
});

[[noreturn]] void refuse_flag(const std::string& word) {
  const std::string typed = word.substr(0, word.find('='));

  Words choices;
  for (const Flag& flag : all_flags) choices.push_back(fmt::format("--{}", flag.name));
  throw InputError(fmt::format("unknown flag '{}'{}", typed, suggestion(typed, choices)));
}

std::vector<po::option> options_in(const Words& words) {
  po::options_description known;
  for (const Flag& flag : all_flags) {
    const std::string names = flag.name == "help" ? "help,h" : std::string(flag.name);
    known.add_options()(names.c_str(), new po::untyped_value(flag.value.empty()));
  }
  // A script that abbreviated a flag would break when another flag is added.
  namespace style = po::command_line_style;
  constexpr int exact = style::default_style & ~style::allow_guessing & ~style::allow_sticky;
  try {
    return po::command_line_parser(words).options(known).style(exact).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

Arguments parse_arguments(const Words& words) {
  Arguments arguments;
  for (const po::option& option : options_in(words)) {
    if (option.position_key >= 0) {
      if (arguments.command)
        arguments.operands.push_back(option.value.front());
      else
        arguments.command = option.value.front();
      continue;
    }
    const auto* flag = std::ranges::find(all_flags, option.string_key, &Flag::name);
    if (flag == all_flags.end()) refuse_flag(option.original_tokens.front());
    const std::string value = option.value.empty() ? "" : option.value.front();
    if (!flag->value.empty() && (value.empty() || value.starts_with("--")))
      throw InputError(fmt::format("--{0} lacks its value; write --{0} {1}", flag->name, flag->value));
    if (!flag->value.empty() && !flag->repeats && arguments.has(flag->name))
      throw InputError(fmt::format("--{} is given twice", flag->name));
    arguments.flags[option.string_key].push_back(value);
  }
  return arguments;
}

std::span<const Flag> flags() { return all_flags; }

Words flag_names() {
  Words names;
  for (const Flag& flag : all_flags) names.emplace_back(flag.name);
  return names;
}

std::string describe_flags(const Words& names) {
  Table table("lw");
  for (const Flag& flag : all_flags)
    if (std::ranges::find(names, flag.name) != names.end())
      table.add({fmt::format("--{} {}", flag.name, flag.value), std::string(flag.help)});
  return table.text();
}

}  // namespace streamsim
