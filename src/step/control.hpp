#pragma once

#include <string>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace cairn {

/// What cairn and cairn-step, its agent inside a build, agree on. All of it lies in the package's stage, so it is
/// reachable from any sandbox and from a process that has closed its inherited descriptors.
struct Control {
  /// Names the stage.
  static constexpr const char* stage_variable = "CAIRN_STAGE";
  /// Set while the job pool serves the build.
  static constexpr const char* pool_variable = "CAIRN_POOL";
  /// Names the compiler cache's program, if one is in use.
  static constexpr const char* ccache_variable = "CAIRN_CCACHE";

  fs::path stage;

  fs::path directory() const { return stage / "cairn"; }
  /// First on PATH. Compilers, make and ninja are links to cairn-step here.
  fs::path shims() const { return directory() / "bin"; }
  /// For each shim, a link to the program that it stands for.
  fs::path originals() const { return directory() / "originals"; }
  /// Links to the libraries that the host's tools need from the caller's LD_LIBRARY_PATH.
  fs::path tool_libraries() const { return directory() / "lib"; }
  /// For each dependency, a link to its prefix.
  fs::path inputs() const { return stage / "inputs"; }
  fs::path source() const { return stage / "source"; }
  fs::path resources() const { return stage / "resources"; }
  fs::path build() const { return stage / "build"; }
  /// The recipe's rules for precompiled headers, and the headers made by them.
  fs::path precompiled() const { return directory() / "precompiled"; }
  /// FIFOs. With one for each direction the pool sees every slot come back, and can give it to another package.
  fs::path offered_slots() const { return directory() / "offered"; }
  fs::path returned_slots() const { return directory() / "returned"; }
  /// One file for each running compiler, naming the output that cannot be trusted until the file is gone.
  fs::path unfinished() const { return directory() / "unfinished"; }

  /// The socket at which a compile or link asks for memory.
  Descriptor listen_at_gate() const;
  Descriptor connect_to_gate() const;
};

/// What cairn asks of a package's supervisor, as one message.
struct StepRequest {
  fs::path directory;
  bool pooled = false;
  Strings argv;

  std::string encode() const;
  static StepRequest decode(std::string_view message);
};

/// Each answer starts with one of these. Output comes in pieces, and then a `StepEnd`.
enum class StepMessage : char { output = 'o', end = 'e' };

constexpr size_t longest_step_output = 16384;

struct StepEnd {
  int status = 0;
  double cpu_seconds = 0;
  Bytes peak_memory = 0;
};

enum class JobKind : char { compile = 'c', link = 'l' };

/// At the gate a job sends its kind, waits for one byte, runs, and sends this.
struct JobUsage {
  Bytes peak_memory = 0;
  double cpu_seconds = 0;
};

}  // namespace cairn
