#pragma once

#include "engine/timeline.h"

namespace streamsim {

// Runs the program on every simulated rank. Throws Deadlock, naming the cycle, where it cannot finish.
// Where the job's folding is a guess that this program proves wrong, the job gets the exact one.
Timeline execute_and_refold(Job& job, const Program& program);

// For a job whose folding is no guess, or one that this program has already proved right.
Timeline execute(const Job& job, const Program& program);

inline Time makespan_of(Job job, const Program& program) { return execute_and_refold(job, program).makespan; }

}  // namespace streamsim
