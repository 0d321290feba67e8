#include "audit/symbol_check.hpp"

#include <algorithm>

#include "binary/file_walk.hpp"

namespace cairn {
namespace {

constexpr size_t libraries_remembered = 128;

std::string name_imports(const std::vector<Import>& imports) { return first_few(texts_of(imports, &Import::str)); }

void drop_satisfied(std::vector<Import>& imports, const Exports& exports) {
  std::erase_if(imports, [&](const Import& import) { return exports.satisfy(import); });
}

}  // namespace

void SymbolCheck::inspect(const fs::path& file, const std::vector<LoadStep>& steps,
                          const std::vector<Import>& imports) {
  // A library that is missing or cannot be read might define any of them.
  if (std::ranges::any_of(steps, [](const LoadStep& step) { return step.object == nullptr; })) return;
  if (exports_.size() > libraries_remembered) exports_.clear();
  std::vector<Import> left = imports;
  for (size_t i = 1; i < steps.size(); ++i) {
    const fs::path& library = steps[i].object->file;
    if (!library.native().starts_with(provenance_.prefix().native())) outside_libraries_.insert(library);
    const Exports& exports = exports_.try_emplace(library, library).first->second;
    if (!exports.known()) return;
    drop_satisfied(left, exports);
  }
  if (!left.empty()) unbound_.push_back({file, steps.front().object->linkage.program, std::move(left)});
}

bool SymbolCheck::libraries_wait() const {
  return std::ranges::any_of(unbound_, [](const Unbound& each) { return !each.program && !each.imports.empty(); });
}

void SymbolCheck::offer_to_libraries(const fs::path& definer) {
  if (!libraries_wait()) return;
  const Exports exports(definer);
  for (Unbound& each : unbound_) {
    if (!each.program) drop_satisfied(each.imports, exports);
  }
}

Findings SymbolCheck::finish() {
  for (const fs::path& library : outside_libraries_) offer_to_libraries(library);
  Paths trees = provenance_.dependency_prefixes();
  trees.insert(trees.begin(), provenance_.prefix());
  for (const fs::path& tree : trees) {
    if (!libraries_wait()) break;
    // An external's prefix may be all of /usr.
    const Supplier supplier = provenance_.of_path(tree);
    if (supplier.package->action == Action::external || !fs::is_directory(tree)) continue;
    walk_tree(tree, [&](const fs::directory_entry& entry) {
      if (is_plain_file(entry)) offer_to_libraries(entry.path());
    });
  }

  Findings findings;
  for (const Unbound& each : unbound_) {
    if (each.imports.empty()) continue;
    findings.push_back({Check::symbol, provenance_.subject(each.file), "nothing defines " + name_imports(each.imports),
                        "every symbol comes from the package, its dependencies or the host's base system",
                        "link the library that defines it, and name its package under `depends`"});
  }
  return findings;
}

}  // namespace cairn
