#pragma once

#include <string>
#include <vector>

#include "stack/stack.hpp"

namespace cairn {

/// An installed package or stack, of any root, that a file belongs to.
struct Owner {
  fs::path tree;
  Plan plan;

  const Node& node() const { return plan.at(plan.roots.front()); }
  /// `zlib@1.2.13 /abcdefg`
  std::string label() const;
};

/// One reason why a program may fail.
struct Obstacle {
  std::string check;
  std::string subject;
  std::string problem;
};

/// What a program or library would load in one environment. Nothing is run, so what it opens with `dlopen` is known
/// only as far as the plans of its packages tell.
struct ProgramUse {
  struct File {
    std::string name;  ///< The soname that it is asked for by; for the program itself, its path.
    fs::path path;     ///< Without links; empty if it is not found.
    fs::path owner;    ///< The tree of one of `owners`; empty if cairn did not install it.
  };

  std::vector<File> files;  ///< The program comes first. Empty if it is no program or library.
  std::vector<Owner> owners;
  std::vector<Stack> stacks;  ///< Those through which it finds its files, and the ones that they load.
  std::vector<Obstacle> mixtures;

  const Owner* owner_at(const fs::path& tree) const;
};

ProgramUse use_of_program(const fs::path& program, const Paths& library_path, const Store& store);

}  // namespace cairn
