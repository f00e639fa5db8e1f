#include <gmock/gmock.h>

#include "cli/commands.h"
#include "cli/invoke.h"
#include "config/presets.h"

namespace streamsim {
namespace {

using ::testing::HasSubstr;

// tests/install/completion.sh tries the scripts in their shells.
TEST(Completion, EveryScriptHasEveryCommandFlagAndPreset) {
  for (const std::string shell : {"bash", "zsh", "fish"}) {
    const std::string script = invoke({"completion", shell}).out;
    for (const Command& command : commands()) EXPECT_THAT(script, HasSubstr(command.name));
    for (const Flag& flag : flags())
      EXPECT_THAT(script, HasSubstr((shell == "fish" ? "-l " : "--") + std::string(flag.name)));
    for (const Preset& preset : presets()) EXPECT_THAT(script, HasSubstr(preset.name));
  }
}

TEST(Completion, RefusesAnotherShell) {
  const Invocation refused = invoke({"completion", "bsh"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("no completion for 'bsh'"));
}

}  // namespace
}  // namespace streamsim
