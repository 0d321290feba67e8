#include "build/tree_libraries.hpp"

#include <algorithm>
#include <set>

#include "binary/elf_file.hpp"

namespace cairn {
namespace {

/// The entries of a run path that start at `$ORIGIN`, relative to it.
Paths origin_offsets(const Strings& run_path) {
  Paths offsets;
  for (const std::string& written : run_path) {
    const std::string entry = replace_all(written, "${ORIGIN}", "$ORIGIN");
    if (entry.starts_with("$ORIGIN")) offsets.emplace_back("." + entry.substr(std::string_view("$ORIGIN").size()));
  }
  return offsets;
}

bool leaves_tree(const std::string& path) { return path == ".." || path.starts_with("../"); }

void complete_one(TreeLayout& layout, const fs::path& tree, const std::string& path, const fs::path& source) {
  std::error_code ignored;
  const fs::path original = fs::canonical(source, ignored);
  const std::optional<Linkage> linkage = linkage_of(original);
  if (!linkage) return;
  const Paths offsets = origin_offsets(linkage->run_path);
  const std::string home = fs::path(path).parent_path();
  Strings searched;
  for (const fs::path& offset : offsets) searched.push_back(tree_path(home, offset));
  const auto first_inside = std::ranges::find_if_not(searched, leaves_tree);
  if (first_inside == searched.end()) return;

  for (const std::string& name : linkage->needed) {
    const auto serves = [&](const std::string& directory) {
      if (!leaves_tree(directory)) return layout.has(tree_path(directory, name));
      return home != "lib" && fs::exists((tree / directory / name).lexically_normal(), ignored);
    };
    if (contains(name, "/") || std::ranges::any_of(searched, serves)) continue;
    for (const fs::path& offset : offsets) {
      const fs::path library = (original.parent_path() / offset / name).lexically_normal();
      if (!fs::exists(library, ignored)) continue;
      layout.offer(tree_path(*first_inside, name), {TreeLayout::Entry::Kind::link, library});
      break;
    }
  }
}

/// One for each kind of CPU in the family. glibc 2.33 (and RHEL 8.4) put glibc-hwcaps, which Arm lacks, before the
/// older scheme, and 2.37 dropped that. Any that is not first only adds to the places where the host's libraries are
/// sought.
Strings first_probes(const std::string& cpu_family, const Version& glibc) {
  if (cpu_family == "aarch64") return glibc < Version::parse("2.37") ? Strings{"tls/aarch64/atomics"} : Strings{};
  if (cpu_family == "ppc64le") return {"glibc-hwcaps/power9", "glibc-hwcaps/power10"};
  Strings probes = {"glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3", "glibc-hwcaps/x86-64-v4"};
  if (glibc < Version::parse("2.33")) {
    probes.insert(probes.end(), {"tls/haswell/avx512_1/x86_64", "tls/haswell/x86_64", "tls/x86_64/x86_64"});
  }
  return probes;
}

}  // namespace

void complete_libraries(TreeLayout& layout, const fs::path& tree) {
  using Kind = TreeLayout::Entry::Kind;
  std::set<std::string> done;
  while (true) {
    std::map<std::string, fs::path> pending;
    for (const auto& [path, entry] : layout.entries()) {
      const bool library = entry.kind == Kind::link && (path.ends_with(".so") || contains(path, ".so."));
      if ((library || entry.kind == Kind::copy) && done.insert(path).second) pending[path] = entry.source;
    }
    if (pending.empty()) return;
    for (const auto& [path, source] : pending) complete_one(layout, tree, path, source);
  }
}

void answer_cpu_probes(TreeLayout& layout, const std::string& cpu_family, const Version& glibc) {
  const auto is_library = [](const auto& entry) { return glob_matches("lib/lib*.so*", entry.first); };
  if (std::ranges::none_of(layout.entries(), is_library)) return;
  for (const fs::path probe : first_probes(cpu_family, glibc)) {
    const std::string back = tree_path("", fs::path(".").lexically_relative(probe.parent_path()));
    layout.offer(tree_path("lib", probe), {.kind = TreeLayout::Entry::Kind::alias, .text = back});
  }
}

}  // namespace cairn
