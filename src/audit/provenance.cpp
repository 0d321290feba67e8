#include "audit/provenance.hpp"

#include <algorithm>
#include <set>

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

/// The parts of the C library, then the runtimes of GCC and of clang.
constexpr std::string_view base_library_stems =
    " libc libm libmvec libdl libpthread librt libutil libanl libresolv libcrypt libthread_db libc_nonshared"
    " libgcc libgcc_s libstdc++ libstdc++fs libgfortran libquadmath libgomp libatomic libitm libssp"
    " libasan liblsan libtsan libubsan libc++ libc++abi ld64 ";

}  // namespace

std::string Supplier::name() const {
  if (package != nullptr) return package->name;
  return kind == Kind::base ? "host" : "undeclared";
}

Provenance::Provenance(const AuditRequest& request)
    : prefix_(real_path(request.prefixes.at(request.node.name))), allowed_libraries_(request.site.allowed_libraries) {
  std::set<const Node*> added;
  const auto add_packages = [&](const Nodes& packages, Supplier::Kind kind) {
    for (const Node* package : packages) {
      const auto prefix = request.prefixes.find(package->name);
      if (prefix != request.prefixes.end() && added.insert(package).second) add(prefix->second, {kind, package});
    }
  };
  add(prefix_, {Supplier::Kind::own, &request.node});
  add_packages(request.plan.runtime_dependencies(request.node), Supplier::Kind::dependency);
  add_packages(request.plan.build_inputs(request.node), Supplier::Kind::build_only);
  add(request.stage, {Supplier::Kind::stage});
  const Compiler& compiler = request.node.compiler;
  for (const fs::path& program : {compiler.cc, compiler.cxx, compiler.fc}) add_compiler(program);
  std::ranges::stable_sort(areas_, std::greater(), [](const Area& area) { return area.directory.native().size(); });
}

void Provenance::add(const fs::path& directory, Supplier supplier) {
  if (!directory.empty()) areas_.push_back({real_path(directory), supplier});
}

/// A compiler with a prefix of its own brings all of it. The system's compiler shares its prefix with everything else.
void Provenance::add_compiler(const fs::path& program) {
  if (!program.is_absolute()) return;
  for (const fs::path& path : {program, real_path(program)}) {
    const fs::path prefix = real_path(path.parent_path().parent_path());
    if (prefix == "/" || prefix == "/usr" || prefix == "/usr/local") continue;
    for (const char* part : {"bin", "include", "lib", "lib64", "libexec"}) add(prefix / part, {Supplier::Kind::base});
  }
}

Supplier Provenance::of_path(const fs::path& path) const {
  const auto holding = [&](const fs::path& real) {
    return std::ranges::find_if(areas_, [&](const Area& area) {
      return real.native().starts_with(area.directory.native()) && is_within(real, area.directory);
    });
  };
  if (const auto area = holding(real_path(path)); area != areas_.end()) return area->supplier;
  // Where a dependency's own links lead is its own affair.
  const auto area = holding(real_path(path.parent_path()));
  return area != areas_.end() && area->supplier.kind == Supplier::Kind::dependency ? area->supplier : Supplier();
}

Supplier Provenance::of_library(const std::string& name, const fs::path& path) const {
  const Supplier supplier = of_path(path);
  const bool built_here = supplier.package != nullptr && supplier.package->action != Action::external;
  if (!built_here && supplier.kind != Supplier::Kind::stage && is_base_library(name)) return {Supplier::Kind::base};
  return supplier;
}

bool Provenance::is_base_library(const std::string& name) const {
  const std::string file = fs::path(name).filename();
  return file.starts_with("ld-linux") || file.starts_with("libnss_") ||
         contains(base_library_stems, " " + file.substr(0, file.find('.')) + " ") ||
         any_glob_matches(allowed_libraries_, file);
}

Paths Provenance::dependency_prefixes() const {
  Paths prefixes;
  for (const Area& area : areas_) {
    if (area.supplier.kind == Supplier::Kind::dependency) prefixes.push_back(area.directory);
  }
  return prefixes;
}

}  // namespace cairn
