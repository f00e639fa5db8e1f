#include <csignal>
#include <iostream>

#include "cli/cli.h"

int main(int argc, char** argv) {
  // A closed pipe or a full quota then fails the write, which is reported, instead of ending the program in silence.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  return streamsim::run_cli({argv + 1, argv + argc}, std::cout, std::cerr);
}
