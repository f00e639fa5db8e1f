#pragma once

// The proof behind verify.h, for one part of a program at a time. It finds faults as data; verify.h puts them in words.

#include <cstddef>
#include <vector>

#include "engine/job.h"
#include "graph/program.h"

namespace streamsim {

// Something wrong in one rank's program. Steps are indices into it.
struct Fault {
  enum Kind { unordered, launched_early, run_twice, never_run, unrecorded };
  Kind kind;
  std::size_t step = 0;
  TaskId task = no_task;         // what the step should have followed, or what is never run
  std::size_t earlier_step = 0;  // which ran that task, if unordered
};

struct Audit {
  std::vector<Fault> faults;
  std::vector<std::size_t> spare;  // steps of which any one could go. Only with `find_spare`, and no faults
};

// Proves each dependency from stream order, events and barriers, in time linear in the program.
Audit audit(const Job& job, const Program& program, const RankProgram& part, bool find_spare);
std::vector<Audit> audit_each(const Job& job, const Program& program, bool find_spare);  // by part

// Takes out events and barriers until none is spare.
void prune(const Job& job, Program& program);

}  // namespace streamsim
