#pragma once

// The discrete-event engine. It runs a program on the simulated ranks of a job, and every time that is reported comes
// from the timeline that it returns.
//
// Each stream runs its operators in order. A collective starts when its last member arrives, a recv ends no sooner than
// its send, and operators that run together on one device, or into one link, slow each other (rates.h).

#include "engine/timeline.h"

namespace streamsim {

// Throws Deadlock, naming the cycle, where the program cannot finish. If the job's folding is a guess and this program
// proves it wrong, the job gets the exact folding and runs again. Read the timeline with the job as it is afterwards.
// A job that leaves micro-batches out may throw NoSteadyState.
Timeline execute_and_refold(Job& job, const Program& program);

// Only for a job whose folding is exact. A model's or a graph's job may hold a guess, so it needs the function above.
Timeline execute(const Job& job, const Program& program);

inline Time makespan_of(Job job, const Program& program) { return execute_and_refold(job, program).makespan; }

}  // namespace streamsim
