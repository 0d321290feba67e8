#include <algorithm>
#include <map>
#include <set>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "plan/bundled.hpp"
#include "plan/lock_file.hpp"
#include "recipe/spack_terms.hpp"

namespace cairn {
namespace {

struct Listing {
  std::vector<Installation> packages;
  std::vector<Stack> stacks;
  std::set<std::string> current;                               ///< Hashes of stacks.
  std::map<std::string, std::vector<BundledLibrary>> bundled;  ///< By the package's hash.

  /// Another process may commit a package while this is being made.
  std::vector<BundledLibrary> bundled_in(const InstalledPackage& package) const {
    return bundled.contains(package.hash) ? bundled.at(package.hash) : std::vector<BundledLibrary>();
  }
};

std::vector<BundledLibrary> bundled_in(const Installation& installation, const Catalog& catalog) {
  // A recorded plan takes far longer to read than a manifest, and few packages bundle anything.
  const InstalledPackage& package = installation.package;
  const auto present = present_instructions(catalog, package.name, package.version, package.variants);
  if (installation.damaged || (present && present->bundled.empty() && present->resources.empty())) return {};
  try {
    Plan plan = recorded_plan(installation.prefix);
    update_bundled(plan, catalog);
    return bundled_in(plan, plan.at(package.name));
  } catch (const Error&) {
    return present.value_or(Instructions()).bundled;
  }
}

/// Packagers decorate a project's name, as in libexpat and libxml2-16. A library that tells no version may be any.
bool is_described_by(const BundledLibrary& library, const Spec& spec) {
  const std::string& name = spec.root.name;
  return any_glob_matches({name, "lib" + name, name + "-[0-9]*"}, library.name) && spec.root.hash.empty() &&
         (library.version.empty() || spec.root.versions.contains(Version::parse(library.version)));
}

Listing listing_for(const Store& store, const Catalog& catalog, const Strings& words) {
  Listing listing;
  if (words.empty()) listing = {store.installations(), all_stacks(store)};
  const std::vector<Installation> everything = words.empty() ? listing.packages : store.installations();
  for (const Installation& installation : everything)
    listing.bundled[installation.package.hash] = bundled_in(installation, catalog);
  std::set<std::string> seen;
  for (const Spec& written : words.empty() ? std::vector<Spec>{} : specs_from(words)) {
    const Spec spec = in_own_terms(written, catalog);
    for (Installation& installation : matching_packages(store, spec)) {
      if (seen.insert(installation.package.hash).second) listing.packages.push_back(std::move(installation));
    }
    for (const Installation& installation : everything) {
      const std::string& hash = installation.package.hash;
      const auto is_wanted = [&](const BundledLibrary& library) { return is_described_by(library, spec); };
      if (std::ranges::any_of(listing.bundled[hash], is_wanted) && seen.insert(hash).second)
        listing.packages.push_back(installation);
    }
    for (Stack& stack : find_stacks(store, spec)) {
      if (seen.insert(stack.hash).second) listing.stacks.push_back(std::move(stack));
    }
  }
  for (const Stack& stack : listing.stacks) {
    if (const std::optional<Stack> current = current_stack(store, stack.name)) listing.current.insert(current->hash);
  }
  return listing;
}

/// Of the root itself: an upstream's files count against another quota.
Footprint total_footprint(const Store& store, const Listing& listing) {
  Footprint total;
  for (const Installation& installation : listing.packages) {
    if (store.owns(installation)) total += installation.footprint;
  }
  for (const Stack& stack : listing.stacks) {
    if (stack.root() == store.root()) total += stack.footprint;
  }
  return total;
}

Json listing_json(const Store& store, const Listing& listing) {
  Json packages = Json::array();
  for (const Installation& installation : listing.packages) {
    const InstalledPackage& package = installation.package;
    Json bundled = Json::array();
    for (const BundledLibrary& library : listing.bundled_in(package))
      bundled.push_back({{"name", library.name}, {"version", library.version}});
    packages.push_back({{"name", package.name},
                        {"version", package.version.str()},
                        {"hash", package.hash},
                        {"prefix", installation.prefix.string()},
                        {"variants", variants_to_json(package.variants, {})},
                        {"compiler", package.compiler},
                        {"target", package.target},
                        {"amdgpu_target", names_of(package.gpu_targets)},
                        {"bundled", bundled},
                        {"bytes", installation.footprint.bytes},
                        {"inodes", installation.footprint.inodes},
                        {"time", installation.time},
                        {"damaged", installation.damaged},
                        {"upstream", !store.owns(installation)}});
  }
  Json stacks = Json::array();
  for (const Stack& stack : listing.stacks) {
    stacks.push_back({{"name", stack.name},
                      {"version", stack.version.str()},
                      {"hash", stack.hash},
                      {"package", stack.package},
                      {"path", stack.tree.string()},
                      {"module", stack.module_name()},
                      {"current", listing.current.contains(stack.hash)},
                      {"modules", modules_json(stack)},
                      {"amdgpu_target", names_of(stack.gpu_targets)},
                      {"bytes", stack.footprint.bytes},
                      {"inodes", stack.footprint.inodes},
                      {"time", stack.time},
                      {"damaged", stack.damaged},
                      {"upstream", stack.root() != store.root()}});
  }
  const Footprint total = total_footprint(store, listing);
  return {{"packages", packages}, {"stacks", stacks}, {"bytes", total.bytes}, {"inodes", total.inodes}};
}

std::string listing_text(const Store& store, const Listing& listing) {
  size_t width = 8;
  for (const Installation& installation : listing.packages) width = std::max(width, installation.label().size());
  for (const Stack& stack : listing.stacks) width = std::max(width, stack.module_name().size());
  const auto row = [&](std::string_view name, std::string_view size, std::string_view inodes, const Strings& rest) {
    return std::string(trim(fmt::format("{:<{}}  {:>10}  {:>7}  {}", name, width, size, inodes, join(rest, " ")))) +
           "\n";
  };
  const auto sized_row = [&](std::string_view name, const Footprint& footprint, const Strings& rest) {
    return row(name, format_size(footprint.bytes), std::to_string(footprint.inodes), rest);
  };

  std::string text = row("PACKAGE", "SIZE", "INODES", {});
  for (const Installation& installation : listing.packages) {
    Strings rest = {std::string(trim(describe(installation).substr(installation.label().size())))};
    if (!store.owns(installation)) rest.emplace_back("(upstream)");
    const Strings bundled = texts_of(listing.bundled_in(installation.package), &BundledLibrary::str);
    if (!bundled.empty()) rest.push_back("(bundles " + join(bundled, ", ") + ")");
    text += sized_row(installation.label(), installation.footprint, rest);
  }
  if (!listing.stacks.empty()) text += "\n" + row("MODULE", "SIZE", "INODES", {});
  for (const Stack& stack : listing.stacks) {
    Strings rest;
    if (!stack.gpu_targets.empty()) rest.push_back("amdgpu_target=" + format_gpu_targets(stack.gpu_targets));
    if (stack.damaged) rest.emplace_back("(damaged: install or uninstall it)");
    rest.push_back(join(standings_of(stack), "; "));
    if (stack.root() != store.root()) rest.emplace_back("(upstream)");
    text += sized_row(stack.module_name(), stack.footprint, rest);
  }
  return text + "\n" + sized_row("total", total_footprint(store, listing), {"in", store.root().string()});
}

class ListCommand : public Command {
 public:
  About about() const override {
    return {"list", "List installed packages and stacks, with their bytes and inodes", "cairn list rocm"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "Only those that match, or that bundle a library that does")->type_name("SPEC");
  }

  int run(Context& context) override {
    const Store store(context.site());
    const Listing listing = listing_for(store, Catalog(context.site().repositories), words_);
    if (context.options().json) {
      print_json(listing_json(store, listing));
    } else if (listing.packages.empty() && listing.stacks.empty()) {
      context.report()({.text = fmt::format("nothing {} in {}", words_.empty() ? "is installed" : "matches",
                                            store.root().string())});
    } else {
      print(listing_text(store, listing));
    }
    return 0;
  }

 private:
  Strings words_;
};

}  // namespace

std::unique_ptr<Command> list_command() { return std::make_unique<ListCommand>(); }

}  // namespace cairn
