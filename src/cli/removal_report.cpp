#include "cli/removal_report.hpp"

namespace cairn {
namespace {

Json removal_json(const Removal& removal, bool dry_run) {
  Json stacks = Json::array();
  Json packages = Json::array();
  for (const Stack& stack : removal.stacks) {
    stacks.push_back({{"name", stack.name}, {"version", stack.version.str()}, {"hash", stack.hash}});
  }
  for (const Installation& installation : removal.packages) {
    const InstalledPackage& package = installation.package;
    packages.push_back({{"name", package.name}, {"version", package.version.str()}, {"hash", package.hash}});
  }
  return {{"dry_run", dry_run},
          {"stacks", stacks},
          {"packages", packages},
          {"leftovers", Strings(removal.leftovers.begin(), removal.leftovers.end())},
          {"bytes", removal.footprint().bytes},
          {"inodes", removal.footprint().inodes}};
}

std::string removal_text(const Removal& removal, bool dry_run) {
  if (removal.empty()) return "nothing to remove\n";
  const char* verb = dry_run ? "would remove" : "removed";
  std::string text;
  for (const fs::path& path : removal.leftovers) text += fmt::format("{} leftover {}\n", verb, path.string());
  for (const Stack& stack : removal.stacks) text += fmt::format("{} stack {}\n", verb, stack.module_name());
  for (const Installation& package : removal.packages) text += fmt::format("{} package {}\n", verb, package.label());
  const Footprint freed = removal.footprint();
  if (freed.inodes == 0) return text;
  return text +
         fmt::format("{} {} and {} inodes\n", dry_run ? "would free" : "freed", format_size(freed.bytes), freed.inodes);
}

}  // namespace

void print_removal(const Removal& removal, bool dry_run, const Context& context) {
  context.print_result(removal_json(removal, dry_run), removal_text(removal, dry_run));
}

}  // namespace cairn
