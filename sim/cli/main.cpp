#include <csignal>
#include <iostream>

#include "cli/cli.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Each simulation frees thousands of small blocks among large ones, so the fast bins only put off their merging.
  mallopt(M_MXFAST, 0);
#endif
  // A closed pipe or a full quota then fails the write, which is reported, instead of ending the program in silence.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  return streamsim::run_cli({argv + 1, argv + argc}, std::cout, std::cerr);
}
