#include "audit/library_check.hpp"

#include <algorithm>

#include "binary/file_walk.hpp"
#include "binary/system_directories.hpp"

namespace cairn {
namespace {

constexpr const char* libraries_are_declared =
    "every library comes from the package, a declared dependency or the host's base system";

std::string describe_stray(const Supplier& supplier) {
  if (supplier.kind == Supplier::Kind::stage) return "in the stage";
  if (supplier.kind == Supplier::Kind::build_only) return "in " + supplier.name() + ", a build dependency only";
  return "outside the declared dependencies";
}

}  // namespace

LibraryCheck::LibraryCheck(const AuditRequest& request, const Provenance& provenance)
    : request_(request),
      provenance_(provenance),
      system_directories_(system_library_directories()),
      loader_({.system_directories = system_directories_, .files_remembered = few_files}),
      host_machine_(ElfFile::open("/proc/self/exe").value().machine()) {}

std::vector<LoadStep> LibraryCheck::inspect(const fs::path& file, Findings& findings) {
  std::vector<LoadStep> steps = loader_.load(file);
  if (steps.empty()) return steps;
  const Linkage& linkage = steps.front().object->linkage;
  for (size_t i = 1; i < steps.size(); ++i) {
    // A dependency was judged where it lies. Opened through a link in a merged tree, it has another $ORIGIN.
    const SharedObject& requester = *steps[steps[i].requester].object;
    const bool lost_by_link = steps[i].object == nullptr && requester.origin != requester.file.parent_path() &&
                              is_built_dependency(requester.file);
    if (steps[i].requester == 0 || lost_by_link) judge_library(file, linkage, steps[i], findings);
  }
  for (const std::string& entry : linkage.run_path) judge_run_path_entry(file, entry, findings);
  return steps;
}

void LibraryCheck::judge_library(const fs::path& file, const Linkage& linkage, const LoadStep& step,
                                 Findings& findings) {
  const std::string& name = *step.name;
  if (step.object == nullptr) {
    // A site may allow a library that only its compute nodes have, and a compiler ships runtimes for other machines.
    if (any_glob_matches(request_.site.allowed_libraries, name)) return;
    if (linkage.machine != host_machine_ && provenance_.is_base_library(name)) return;
    findings.push_back({Check::missing_library, provenance_.subject(file),
                        fmt::format("needs {}, which the loader does not find", name), libraries_are_declared,
                        advice_for(name)});
    return;
  }

  const fs::path found = step.object->origin / fs::path(name).filename();
  const Supplier supplier = provenance_.of_library(name, found);
  if (supplier.kind != Supplier::Kind::own) suppliers_[name] = supplier.name();
  if (supplier.usable_at_run_time()) return;
  findings.push_back({Check::undeclared_library, provenance_.subject(file),
                      fmt::format("needs {}, which it finds {}: {}", name, describe_stray(supplier), found.string()),
                      libraries_are_declared,
                      supplier.kind == Supplier::Kind::build_only
                          ? fmt::format("drop `kind = \"build\"` from the dependency on {}", supplier.name())
                          : advice_for(name)});
}

std::string LibraryCheck::advice_for(const std::string& library) const {
  Paths prefixes = provenance_.dependency_prefixes();
  prefixes.insert(prefixes.begin(), provenance_.prefix());
  for (const fs::path& prefix : prefixes) {
    for (const fs::path& directory : {prefix / "lib", prefix / "lib64"}) {
      if (contains(library, "/") || !fs::exists(directory / library)) continue;
      return fmt::format("{} has it: link with -Wl,-rpath,{}, which LDFLAGS holds", provenance_.of_path(prefix).name(),
                         directory.string());
    }
  }
  return "name its package under `depends`, turn off the feature that wants it, or add it to the site's "
         "`allowed_libraries`";
}

void LibraryCheck::judge_run_path_entry(const fs::path& file, const std::string& entry, Findings& findings) const {
  const auto report = [&](const std::string& problem) {
    findings.push_back({Check::run_path, provenance_.subject(file),
                        fmt::format("its run path has '{}', {}", entry, problem),
                        "run paths lead to the package and to what it needs to run",
                        "remove the option that adds it, or name that package under `depends`"});
  };
  const fs::path expanded = expand_origin(entry, file.parent_path());
  if (!expanded.is_absolute()) return report("which depends on the current directory");
  const fs::path directory = real_path(expanded);
  const Supplier supplier = provenance_.of_path(directory);
  if (supplier.usable_at_run_time() || std::ranges::count(system_directories_, directory) > 0) return;
  // Such an entry is written for a merged tree. From the store it leads nowhere.
  if (entry.starts_with('$') && (!fs::exists(directory) || is_within(file, directory))) return;
  if (supplier.kind == Supplier::Kind::foreign && site_names(expanded)) return;
  report("which is " + describe_stray(supplier));
}

bool LibraryCheck::is_built_dependency(const fs::path& file) const {
  const Supplier supplier = provenance_.of_path(file);
  return supplier.kind == Supplier::Kind::dependency && supplier.package->action != Action::external;
}

bool LibraryCheck::site_names(const fs::path& directory) const {
  const auto in_flags = [&](const auto& flags) {
    return std::ranges::any_of(flags, [&](const auto& entry) {
      return std::ranges::count(split(entry.second, " ,=:"), directory.native()) > 0;
    });
  };
  return in_flags(request_.node.compiler.flags) || in_flags(request_.node.flags) ||
         is_within(directory, "/usr/lib/gcc") ||
         std::ranges::any_of(request_.site.sandbox_paths, [&](const auto& path) { return is_within(directory, path); });
}

void LibraryCheck::inspect_link(const fs::path& link, Findings& findings) const {
  const fs::path text = fs::read_symlink(link);
  if (request_.stage.empty() || !is_within(link.parent_path() / text, request_.stage)) return;
  if (is_within(link.parent_path() / text, provenance_.prefix())) return;
  findings.push_back({Check::stage_link, provenance_.subject(link), "it is a link into the stage: " + text.string(),
                      "nothing installed depends on the stage, which is removed", "install a copy of the file"});
}

}  // namespace cairn
