#pragma once

// The table of flags, and the parser of the command line. commands.h says which command takes which flags.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/text.h"

namespace streamsim {

struct Flag {
  std::string_view name;
  std::string_view value;  // empty for a switch
  std::string_view help;
  bool repeats = false;
};

class Registry;
struct Monitor;

// What a program that calls the commands gives beside their words. On a command line these are empty.
struct Caller {
  std::optional<std::string> input;  // stands for standard input
  std::shared_ptr<const Registry> registry;
  const Monitor* monitor = nullptr;  // in place of the progress bar
};

struct Arguments {
  std::optional<std::string> command;
  Words operands;
  std::map<std::string, Words, std::less<>> flags;  // by name without the dashes; values in the order given
  Caller caller;

  bool has(std::string_view flag) const { return flags.contains(flag); }
  Words values(std::string_view flag) const { return has(flag) ? flags.find(flag)->second : Words{}; }
  std::optional<std::string> value(std::string_view flag) const {
    return has(flag) ? std::optional(values(flag).front()) : std::nullopt;
  }
};

// Throws InputError for a flag that is unknown, repeated or lacks its value.
Arguments parse_arguments(const Words& words);

std::span<const Flag> flags();
Words flag_names();
std::string describe_flags(const Words& names);

}  // namespace streamsim
