#include "cli/cli.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <ostream>

#include "cli/commands.h"
#include "core/error.h"
#include "report/layout.h"

namespace streamsim {
namespace {

enum ExitStatus : std::uint8_t { done = 0, answer_is_no = 1, failed = 2 };

const Command& command_named(const std::string& name) {
  Words names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  for (const std::string_view planned : {"sweep", "plan"})
    if (name == planned) throw InputError(fmt::format("the command '{}' is not supported by this version", name));
  const bool is_file = name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
  throw InputError(fmt::format("unknown command '{}'{}", name,
                               is_file ? fmt::format("; did you mean 'run {}'?", name) : suggestion(name, names)));
}

std::string usage_of(const Command& command) { return fmt::format("{} {}", command.name, command.operand); }

std::string general_help() {
  Table rows("lw");
  std::string examples;
  for (const Command& command : commands()) {
    rows.add({usage_of(command), std::string(command.summary)});
    examples += paragraph(split(command.examples, '\n').front());
  }
  return "streamsim simulates transformer workloads on the streams of a GPU cluster.\n\n"
         "Usage: streamsim COMMAND [ARGUMENT] [FLAGS]\n" +
         section("Commands", rows.text()) + section("Flags", describe_flags(flag_names())) +
         section("Examples", examples) +
         "\nExit status: 0 done, 1 the answer is no (it does not fit, or is unsafe), 2 bad input or usage.\n"
         "'streamsim COMMAND --help' says more of one command.\n";
}

std::string help_for(const Command& command) {
  std::string examples;
  for (const std::string& line : split(command.examples, '\n')) examples += fmt::format("{}{}\n", margin, line);
  return fmt::format("Usage: streamsim {}{}\n\n", usage_of(command), command.flags.empty() ? "" : " [FLAGS]") +
         paragraph(fmt::format("{} {}", command.summary, command.details), "") +
         section("Flags", describe_flags(split(command.flags, ' '))) + section("Examples", examples);
}

void check_usage(const Command& command, const Arguments& arguments) {
  const Words accepted = split(command.flags, ' ');
  for (const auto& [flag, values] : arguments.flags)
    if (std::ranges::find(accepted, flag) == accepted.end())
      throw InputError(fmt::format("--{0} does not apply to '{1}'; see 'streamsim {1} --help'", flag, command.name));
  if (arguments.operands.size() > 1 && !command.operand.ends_with("..."))
    throw InputError(
        fmt::format("unexpected argument '{}'; the usage is 'streamsim {}'", arguments.operands[1], usage_of(command)));
  if (arguments.operands.empty() && !command.operand.starts_with('['))
    throw InputError(fmt::format("an argument is missing; the usage is 'streamsim {}'", usage_of(command)));
}

Answer answer_to(const Arguments& arguments) {
  if (arguments.has("version")) return {"streamsim " STREAMSIM_VERSION "\n"};
  if (arguments.command == "help")
    return {arguments.operands.empty() ? general_help() : help_for(command_named(arguments.operands.front()))};
  if (!arguments.command) {
    if (arguments.has("help")) return {general_help()};
    throw InputError("no command is given; see 'streamsim --help'");
  }
  const Command& command = command_named(*arguments.command);
  if (arguments.has("help")) return {help_for(command)};
  check_usage(command, arguments);
  return command.answer(arguments);
}

}  // namespace

int run_cli(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
  try {
    const Answer answer = answer_to(parse_arguments(arguments));
    for (const std::string& note : answer.notes) err << "streamsim: " << printable(note) << '\n';
    if (!(out << answer.output << std::flush)) throw InputError("cannot write to standard output");
    return answer.is_no ? answer_is_no : done;
  } catch (const InputError& error) {
    err << error.what() << '\n';
  } catch (const ScenarioError& error) {
    err << InputError(error.what()).what() << '\n';
  } catch (const std::bad_alloc&) {
    err << "streamsim: error: out of memory\n";
  } catch (const std::exception& error) {
    err << "streamsim: internal error: " << printable(error.what()) << '\n';
  }
  return failed;
}

}  // namespace streamsim
