#include <malloc.h>

#include "cli/command_line.hpp"

int main(int argc, char** argv) {
  // By default the heap grows and shrinks in small steps, which costs a plan hundreds of system calls.
  mallopt(M_TOP_PAD, 4 << 20);
  // Each arena takes 64 MB of address space, and a login node has a ulimit on that and many cores.
  mallopt(M_ARENA_MAX, 4);
  return cairn::run_command_line({argv + 1, argv + argc});
}
