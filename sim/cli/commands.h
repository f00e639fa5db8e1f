#pragma once

// The table of commands. A command reads its flags, calls the library, and writes the files that were asked for.
#include <span>
#include <string>
#include <string_view>

#include "cli/arguments.h"
#include "core/diagnostic.h"

namespace streamsim {

// A command prints nothing itself, so that standard output stays empty when it throws.
struct Answer {
  std::string output;
  std::vector<Diagnostic> notes;  // for standard error
  bool passes = true;             // false is exit status 1

  void add(Severity severity, const Words& causes) {
    for (const std::string& cause : causes) notes.push_back({.severity = severity, .cause = cause});
  }
  void note(const std::string& cause) { add(Severity::note, {cause}); }
};

struct Command {
  std::string_view name;
  std::string_view operand;  // in brackets where it may be left out
  std::string_view flags;    // parted by spaces
  Answer (*answer)(const Arguments&);
  std::string_view summary;
  std::string_view details;
  std::string_view examples;  // lines; the general help shows the first
};

std::span<const Command> commands();

// These are in the files named *_command.cpp, and the last in completion.cpp.
Answer run_scenario(const Arguments& arguments);
Answer compare_scenario(const Arguments& arguments);
Answer verify_scenario(const Arguments& arguments);
Answer sweep_scenario(const Arguments& arguments);
Answer plan_scenario(const Arguments& arguments);
Answer pareto_scenario(const Arguments& arguments);
Answer calibrate_device(const Arguments& arguments);
Answer validate_runs(const Arguments& arguments);
Answer list_presets(const Arguments& arguments);
Answer show_named(const Arguments& arguments);
Answer print_schema(const Arguments& arguments);
Answer completion_script(const Arguments& arguments);

}  // namespace streamsim
