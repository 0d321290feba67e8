#include <algorithm>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"
#include "step/roles.hpp"

namespace cairn {
namespace {

// Every make of a build finds the FIFOs under the same numbers, so an inherited MAKEFLAGS stays true.
constexpr int offers_descriptor = 62;
constexpr int returns_descriptor = 63;

bool is_count(std::string_view text) { return text.find_first_not_of("0123456789") == std::string_view::npos; }

bool asks_for_order(const Strings& words) { return std::ranges::find(words, "-j1") != words.end(); }

/// Each client opens the FIFO afresh, since make sets O_NONBLOCK on what it is given.
Descriptor open_fifo(const fs::path& path) { return Descriptor::open(path, O_RDWR | O_NONBLOCK); }

/// make reads a first word without a dash as single-letter flags, and all after ` -- ` as variables.
std::string with_jobserver(const std::string& flags) {
  const size_t variables = std::min((" " + flags).find(" -- "), flags.size());
  Strings options = without_job_count(split(flags.substr(0, variables), " "));
  if (asks_for_order(options)) return flags;
  std::erase_if(options, [](const std::string& option) { return option.starts_with("--jobserver-"); });
  return fmt::format("{} -j --jobserver-auth={},{} {}", join(options, " "), offers_descriptor, returns_descriptor,
                     flags.substr(variables));
}

}  // namespace

Strings without_job_count(const Strings& words) {
  Strings kept;
  for (size_t i = 0; i < words.size(); ++i) {
    std::string word = words[i];
    if (word == "--jobs" || word.starts_with("--jobs=")) word = "-j" + word.substr(std::min<size_t>(7, word.size()));
    if (word == "-j" && i + 1 < words.size() && is_count(words[i + 1])) word += words[++i];
    if (word == "-j1" || !word.starts_with("-j") || !is_count(word.substr(2))) kept.push_back(word);
  }
  return kept;
}

void become_make(const Strings& words, const Control& control, Environment environment) {
  const Strings argv = without_job_count(words);
  // Otherwise $(MAKE) would name the real make, and a nested `$(MAKE) -j8` would start a pool of its own.
  environment["MAKE"] = control.shims() / "make";
  if (environment.contains(Control::pool_variable) && !asks_for_order(argv)) {
    dup2(open_fifo(control.offered_slots()).number(), offers_descriptor);
    dup2(open_fifo(control.returned_slots()).number(), returns_descriptor);
    environment["MAKEFLAGS"] = with_jobserver(value_of(environment, "MAKEFLAGS"));
  }
  become({argv, environment});
}

int run_ninja(const Strings& words, const Control& control, const Environment& environment) {
  Invocation ninja{.argv = without_job_count(words), .environment = environment, .attached = true};
  ninja.environment.erase("MAKEFLAGS");
  const bool pooled = environment.contains(Control::pool_variable) && !asks_for_order(ninja.argv);
  const Descriptor offers = pooled ? open_fifo(control.offered_slots()) : Descriptor();

  constexpr int patience_ms = 150;  // Longer than the pool waits between offers.
  std::string slots;
  for (pollfd offer{offers.number(), POLLIN, 0}; pooled && poll(&offer, 1, patience_ms) > 0;) {
    if (char slot = 0; ::read(offers.number(), &slot, 1) == 1) slots += slot;
  }
  ninja.argv.insert(ninja.argv.begin() + 1, fmt::format("-j{}", slots.size() + 1));
  const int status = run(ninja).status;
  if (pooled) write_all(open_fifo(control.returned_slots()), slots, control.returned_slots());
  return status;
}

}  // namespace cairn
