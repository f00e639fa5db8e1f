#include "study/study.h"

#include "study/answer.h"

namespace streamsim {

RunResult answer_or_blame(const Document& document, const Scenario& scenario, const RunOptions& options) {
  try {
    return answer(scenario, options);
  } catch (const UnsafeProgram& unsafe) {
    document.blame({"schedule.program", "the program is unsafe: " + unsafe.verdict.hazards.front()});
  } catch (const ScenarioError& error) {
    document.blame(error);
  }
}

}  // namespace streamsim
