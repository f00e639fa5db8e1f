#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "config/presets.h"
#include "core/error.h"
#include "graph/kinds.h"

namespace streamsim {
namespace {

// What may stand in one place on the command line. The words are names of our own, and need no quotes.
struct Choices {
  Words words;
  bool files = false;

  std::string spaced() const { return join(words, " "); }
};

// `placeholder` is what the help writes in that place.
Choices choices_for(std::string_view placeholder) {
  if (placeholder.find('|') != std::string_view::npos) return {split(placeholder, '|')};
  const bool any_name = placeholder == "NAME";
  Choices choices;
  for (const Preset& preset : presets())
    if (any_name || (placeholder == "MODEL" && preset.folder == "models") ||
        (placeholder == "DEVICE" && preset.folder == "devices") ||
        (placeholder == "SOFTWARE" && preset.folder == software_folder))
      choices.words.emplace_back(preset.name);
  for (const KindInfo& kind : operator_kinds())
    if (any_name || (placeholder == "KIND" && kind.family == Family::collective)) choices.words.emplace_back(kind.name);
  for (const std::string_view path : {"FILE", "SCENARIO", "RUNS", "MODEL", "DEVICE", "SOFTWARE", "PREFIX", "NAME"})
    choices.files |= placeholder.find(path) != std::string_view::npos;
  return choices;
}

// A flag's NAME is one in the user's own data.
Choices choices_for(const Flag& flag) { return flag.value == "NAME" ? Choices{} : choices_for(flag.value); }

// What may follow a command, or the program's own name.
struct Place {
  std::string_view command;
  std::string_view summary;
  Choices operands;
  std::vector<Flag> flags;
};

std::vector<Flag> flags_among(std::string_view spaced) {
  const Words names = split(spaced, ' ');
  std::vector<Flag> found;
  for (const Flag& flag : flags())
    if (flag.name == "help" || std::ranges::count(names, flag.name) > 0) found.push_back(flag);
  return found;
}

std::vector<Place> command_places() {
  std::vector<Place> places;
  Choices names;
  for (const Command& command : commands()) {
    places.push_back({command.name, command.summary, choices_for(command.operand), flags_among(command.flags)});
    names.words.emplace_back(command.name);
  }
  places.push_back({"help", "Print help.", names, {}});
  return places;
}

std::string dashed(const std::vector<Flag>& some) {
  Words names;
  for (const Flag& flag : some) names.push_back(fmt::format("--{}", flag.name));
  return join(names, " ");
}

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

// All three shells read this as the text itself.
std::string shell_word(std::string_view text) { return fmt::format("\"{}\"", escaped(text, "\"\\$")); }

std::string bash_script() {
  const auto offer = [](const Choices& choices) {
    return fmt::format("words='{}' files={:d}", choices.spaced(), choices.files);
  };
  std::string after_flag;
  for (const Flag& flag : flags())
    if (!flag.value.empty()) after_flag += fmt::format("    --{}) {} flags= ;;\n", flag.name, offer(choices_for(flag)));
  Choices names;
  std::string after_command;
  for (const Place& place : command_places()) {
    names.words.emplace_back(place.command);
    after_command +=
        fmt::format("    {}) {} flags='{}' ;;\n", place.command, offer(place.operands), dashed(place.flags));
  }
  return fmt::format(R"(_streamsim() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} command='' words='' files=0 flags=''
  ((COMP_CWORD == 1)) || command=${{COMP_WORDS[1]}}
  # Bash makes a word of the sign in --flag=value.
  [[ $current != = ]] || current=
  [[ $before != = ]] || before=${{COMP_WORDS[COMP_CWORD - 2]}}
  case $command in
    '') {} flags='{}' ;;
{}  esac
  case $before in
{}  esac
  [[ $current != -* ]] || words=$flags files=0
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current"; ((!files)) || compgen -f -- "$current")
}}
complete -o filenames -F _streamsim streamsim
)",
                     offer(names), dashed(flags_among("version")), after_command, after_flag);
}

std::string zsh_action(const Choices& choices) {
  if (choices.words.empty()) return choices.files ? "_files" : " ";
  return fmt::format("{{compadd {}{}}}", choices.spaced(), choices.files ? "; _files" : "");
}

std::string zsh_flags(const std::vector<Flag>& some) {
  std::string specs;
  for (const Flag& flag : some) {
    const std::string help = fmt::format("[{}]", escaped(flag.help, "[]:"));
    const std::string rest =
        flag.value.empty() ? help : fmt::format("={}:{}:{}", help, flag.value, zsh_action(choices_for(flag)));
    specs += fmt::format(" \\\n    {}", shell_word(fmt::format("{}--{}{}", flag.repeats ? "*" : "", flag.name, rest)));
  }
  return specs;
}

std::string zsh_script() {
  std::string described;
  std::string cases;
  for (const Place& place : command_places()) {
    described += fmt::format("    {}\n", shell_word(fmt::format("{}:{}", place.command, place.summary)));
    cases += fmt::format("  {}) _arguments {}{} ;;\n", place.command,
                         shell_word("*:argument:" + zsh_action(place.operands)), zsh_flags(place.flags));
  }
  return fmt::format(R"(#compdef streamsim
if ((CURRENT == 2)); then
  local -a described=(
{}  )
  _arguments '1:command:{{_describe command described}}'{}
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     described, zsh_flags(flags_among("version")), cases);
}

std::string fish_script() {
  const auto offer = [](const Choices& choices) {
    return fmt::format("{} -a '{}'", choices.files ? "-F" : "-f", choices.spaced());
  };
  std::string script = R"(function __streamsim_after
    set -l words (commandline -opc)
    test "$words[2]" = "$argv"
end
complete -c streamsim -f
)";
  const auto add = [&](std::string_view command, const std::string& rule) {
    script += fmt::format("complete -c streamsim -n '__streamsim_after {}' {}\n", command, rule);
  };
  const auto add_flags = [&](std::string_view command, const std::vector<Flag>& some) {
    for (const Flag& flag : some)
      add(command, fmt::format("-l {} -d {}{}", flag.name, shell_word(flag.help),
                               flag.value.empty() ? "" : " -r " + offer(choices_for(flag))));
  };
  add_flags("", flags_among("version"));
  for (const Place& place : command_places()) {
    add("", fmt::format("-a {} -d {}", place.command, shell_word(place.summary)));
    add(place.command, offer(place.operands));
    add_flags(place.command, place.flags);
  }
  return script;
}

}  // namespace

Answer completion_script(const Arguments& arguments) {
  const std::string& shell = arguments.operands.front();
  if (shell == "bash") return {bash_script()};
  if (shell == "zsh") return {zsh_script()};
  if (shell == "fish") return {fish_script()};
  throw InputError(fmt::format("there is no completion for '{}'{}", shell, suggestion(shell, {"bash", "zsh", "fish"})));
}

}  // namespace streamsim
