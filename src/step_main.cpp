// cairn-step: the part of cairn that runs inside builds. It starts once for every compile, so it is a program of its
// own that loads no large library.

#include <cstdio>

#include "base/error.hpp"
#include "step/roles.hpp"

namespace cairn {
namespace {

int act_as_named(Strings words, const Environment& environment) {
  const Control control{value_of(environment, Control::stage_variable)};
  const std::string name = fs::path(words.at(0)).filename();
  if (name == "cairn-step") {
    const Strings command(words.begin() + std::min<long>(2, std::ssize(words)), words.end());
    if (command.size() == 1 && words[1] == "supervise") {
      supervise(Descriptor(std::stoi(command[0])), environment);
      return 0;
    }
    if (!command.empty() && words[1] == "compile") return run_compile_job({command}, control, environment);
    if (!command.empty() && words[1] == "libtool") return run_libtool(command, environment);
    throw malformed("cairn starts this program itself, inside builds").with_hint("see 'cairn --help'");
  }
  words[0] = fs::read_symlink(control.originals() / name);
  if (name == "make" || name == "gmake") become_make(words, control, environment);
  if (name == "ninja") return run_ninja(words, control, environment);
  return run_compile_job({words}, control, environment);
}

}  // namespace
}  // namespace cairn

int main(int argc, char** argv, char** variables) {
  try {
    return cairn::act_as_named({argv, argv + argc}, cairn::environment_from(variables));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cairn-step: error: %s\n", error.what());
    return 127;
  }
}
