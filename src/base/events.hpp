#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace cairn {

/// Something that a user may want to see while work goes on.
struct Event {
  enum class Kind {
    phase,     ///< `subject` starts the phase named by `text`.
    progress,  ///< `subject` has `done` of `total` steps behind it.
    finished,  ///< `subject` is complete; `text` says how.
    failed,    ///< `subject` stopped short; `text` says why.
    forecast,  ///< The whole run needs about `total` more seconds.
    command,   ///< `subject` runs the command line in `text`.
    output,    ///< One line of that command's output.
    note,
    warning,
  };

  Kind kind = Kind::note;
  std::string subject;
  std::string text;
  std::uint64_t done = 0;
  std::uint64_t total = 0;
};

/// May be called from several threads at once.
using Report = std::function<void(const Event&)>;

}  // namespace cairn
