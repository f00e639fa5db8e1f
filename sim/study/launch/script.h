#pragma once

// What the launchers share: shell commands, and the lines that they add up to.

#include <fmt/core.h>

#include <set>
#include <string>
#include <string_view>

#include "frontends/model/spec/model_step.h"
#include "schedule/setup.h"

namespace streamsim::launch {

// One word for the shell, whatever the text holds.
std::string shell_word(std::string_view text);

struct Command {
  std::string line;

  // These words are ours, and go in as they are.
  void add(std::string_view words) { line.append(" ").append(words); }
  void add_if(bool is_wanted, std::string_view words) {
    if (is_wanted) add(words);
  }
  void set(std::string_view flag, const auto& value) {
    add(fmt::format("{} {}", flag, shell_word(fmt::format("{}", value))));
  }
  void set_above_one(std::string_view flag, int degree) {
    if (degree > 1) set(flag, degree);
  }
};

// Devices spread evenly over as few hosts as hold them.
struct Nodes {
  Nodes(const Device& device, int devices);

  int count = 1;
  int devices_each = 1;
};

class Script {
 public:
  explicit Script(std::set<Rewrite> rewrites) : rewrites_(std::move(rewrites)) {}

  void add(const Command& command) { lines_.push_back(command.line); }
  void comment(std::string_view sentence) { lines_.push_back("# " + printable(sentence)); }

  // Where `is_asked`, the scenario has something that the commands do not.
  void lacks(bool is_asked, std::string_view what);

  // Whether the scenario has this rewrite, for which the caller has a flag. Any other is then said to be lacking.
  bool takes(Rewrite rewrite);

  Words finish() &&;

 private:
  std::set<Rewrite> rewrites_;
  std::set<Rewrite> taken_;
  Words lines_;
  Words lacking_;
};

}  // namespace streamsim::launch
