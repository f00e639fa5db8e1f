#include "cli/cli.h"

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <ostream>

#include "cli/flag_values.h"
#include "core/error.h"
#include "report/text/layout.h"
#include "study/executor/world.h"

namespace streamsim {
namespace {

enum ExitStatus : std::uint8_t { done = 0, did_not_pass = 1, failed = 2 };

const Command& command_named(const std::string& name) {
  Words names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const bool is_file = name.ends_with(".yaml") || name.ends_with(".yml") || name.ends_with(".json");
  throw InputError(fmt::format("unknown command '{}'{}", name,
                               is_file ? fmt::format("; did you mean 'run {}'?", name) : suggestion(name, names)));
}

std::string usage_of(const Command& command) {
  return std::string(trim(fmt::format("{} {}", command.name, command.operand)));
}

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
         "\nExit status: 0 done, 1 the answer is no (it does not fit, is overloaded or unsafe, or has no plan),\n"
         "2 bad input or usage.\n"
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
  const std::size_t most = command.operand.empty() ? 0 : 1;
  if (arguments.operands.size() > most && !command.operand.ends_with("..."))
    throw InputError(fmt::format("unexpected argument '{}'; the usage is 'streamsim {}'", arguments.operands[most],
                                 usage_of(command)));
  if (arguments.operands.size() < most && !command.operand.starts_with('['))
    throw InputError(fmt::format("an argument is missing; the usage is 'streamsim {}'", usage_of(command)));
}

// The text of what `action` throws.
std::optional<std::string> failure_of(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const DiagnosticError& error) {
    return full_text(error.diagnostic());
  } catch (const std::bad_alloc&) {
    return full_text({.cause = "out of memory"});
  } catch (const std::exception& error) {
    return full_text({.severity = Severity::internal_error, .cause = error.what()});
  }
}

// Whatever a report has let through, no control character passes here.
ExitStatus print(const Answer& answer, std::optional<std::string> failure, std::ostream& out, std::ostream& err) {
  if (!failure) {
    for (const Diagnostic& note : answer.notes) err << full_text(note) << '\n';
    if (out << printable_lines(answer.output) << std::flush) return answer.passes ? done : did_not_pass;
    failure = full_text({.cause = "cannot write to standard output"});
  }
  err << printable_lines(*failure) << '\n';
  return failed;
}

}  // namespace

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
  check_outputs(arguments);
  return command.answer(arguments);
}

int run_cli(const std::vector<std::string>& arguments, std::ostream& out, std::ostream& err) {
  World& world = World::instance();
  Answer answer;
  const std::optional<std::string> failure = world.finish(failure_of([&] {
    const Arguments parsed = parse_arguments(arguments);
    if (parsed.command == "sweep" || parsed.command == "plan" || parsed.command == "pareto") world.join();
    answer = answer_to(parsed);
  }));
  // A launcher ends the job at the first status that is not 0, so only the rank that prints gives one.
  const ExitStatus status = world.is_root() ? print(answer, failure, out, err) : done;
  world.leave();
  return status;
}

}  // namespace streamsim
