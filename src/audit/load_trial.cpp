#include "audit/load_trial.hpp"

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

/// A build may have been given the libraries of a module's tools, which the package's users will not have.
constexpr const char* without_tool_libraries = "LD_LIBRARY_PATH=";

/// The text after `PID:<tab>`, or nothing if the line is not the loader's.
std::optional<std::string_view> loader_message(std::string_view line) {
  const size_t colon = line.find(":\t");
  if (colon == std::string_view::npos || colon == 0 || line.find_first_not_of(" 0123456789") != colon) return {};
  return line.substr(colon + 2);
}

std::string without_namespace(std::string_view file) { return std::string(file.substr(0, file.rfind(" ["))); }

}  // namespace

LoadTrace LoadTrace::parse(std::string_view output) {
  constexpr std::string_view initialised = "calling init: ";
  constexpr std::string_view file = "file=";
  constexpr std::string_view opener = ";  dynamically loaded by ";
  LoadTrace trace;
  for (const std::string& line : lines_of(output)) {
    const auto message = loader_message(line);
    if (!message) {
      if (!trim(line).empty()) trace.other_lines.push_back(line);
    } else if (message->starts_with(initialised)) {
      trace.loaded.emplace_back(message->substr(initialised.size()));
    } else if (const size_t at = message->find(opener); at != std::string_view::npos && message->starts_with(file)) {
      trace.opened.emplace(without_namespace(message->substr(at + opener.size())),
                           without_namespace(message->substr(file.size(), at - file.size())));
    }
  }
  return trace;
}

Strings bounded_command(const fs::path& directory, const Strings& variables, const Strings& argv) {
  // Not `env -C`, which RHEL 7 lacks.
  Strings command = {"timeout", "--foreground", "--kill-after=10", "300", "sh", "-c", R"(cd "$0" && exec env "$@")",
                     directory};
  append(command, variables);
  append(command, argv);
  return command;
}

// Preloading into `true`, which needs only libc, keeps cairn's own libraries from standing in for missing ones. The
// name is relative because LD_PRELOAD cuts at spaces.
std::string LoadTrial::load(const fs::path& library) {
  const auto [entry, is_new] = complaints_.try_emplace(library);
  if (!is_new) return entry->second;
  const Strings variables = {"LD_PRELOAD=./" + library.filename().string(), "LD_BIND_NOW=1", "LD_DEBUG=files",
                             without_tool_libraries};
  const Outcome outcome = request_.run(bounded_command(library.parent_path(), variables, {"true"}));
  const LoadTrace trace = LoadTrace::parse(outcome.output);
  record(library, trace, library.parent_path());
  if (outcome.ok() && !contains(outcome.output, "cannot be preloaded")) return {};
  if (trace.other_lines.empty()) return entry->second = fmt::format("status {}", outcome.status);
  const std::string& complaint = trace.other_lines.back();
  return entry->second = complaint.starts_with("true: ") ? complaint.substr(complaint.find(' ') + 1) : complaint;
}

void LoadTrial::watch(const Strings& argv) {
  const Outcome outcome =
      request_.run(bounded_command(provenance_.prefix(), {"LD_DEBUG=files", without_tool_libraries}, argv));
  record(argv.front(), LoadTrace::parse(outcome.output), provenance_.prefix());
}

void LoadTrial::record(const fs::path& file, const LoadTrace& trace, const fs::path& directory) {
  for (const fs::path& library : trace.loaded) {
    const Supplier supplier = provenance_.of_library(library, directory / library);
    loads_[provenance_.subject(file)][library.filename()] = supplier.name();
    if (supplier.usable_at_run_time()) continue;
    for (const auto& [opener, name] : trace.opened) {
      const fs::path caller = real_path(directory / opener);
      if (fs::path(name).filename() != library.filename() || !is_within(caller, provenance_.prefix())) continue;
      if (!reported_.emplace(caller, name).second) continue;
      findings_.push_back({Check::undeclared_load, provenance_.subject(caller),
                           fmt::format("it opens {} with dlopen, and gets {}", name, library.string()),
                           "every library comes from the package, a declared dependency or the host's base system",
                           "name its package under `depends`, or add it to the site's `allowed_libraries`"});
    }
  }
}

}  // namespace cairn
