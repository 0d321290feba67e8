#include "cli/removal_report.hpp"

namespace cairn {
namespace {

Footprint freed_by(const Removal& removal, const Sweepings& sweepings) {
  Footprint total = removal.footprint();
  for (const Footprint& part : {sweepings.leftovers, sweepings.sources.footprint, sweepings.logs.footprint})
    total += part;
  return total;
}

Json clutter_json(const Clutter& clutter) {
  return {{"paths", Strings(clutter.paths.begin(), clutter.paths.end())}, {"bytes", clutter.footprint.bytes}};
}

/// A source's name is a checksum, so a list of them tells a reader little.
std::string clutter_text(const Clutter& clutter, const char* verb, const char* noun, bool in_full) {
  if (clutter.paths.empty()) return "";
  std::string text = fmt::format("{} {} {}{} ({})\n", verb, clutter.paths.size(), noun,
                                 clutter.paths.size() == 1 ? "" : "s", format_size(clutter.footprint.bytes));
  if (in_full) text += "  " + join(Strings(clutter.paths.begin(), clutter.paths.end()), "\n  ") + "\n";
  return text;
}

Json removal_json(const Removal& removal, const Sweepings& sweepings, bool dry_run) {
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
          {"sources", clutter_json(sweepings.sources)},
          {"logs", clutter_json(sweepings.logs)},
          {"bytes", freed_by(removal, sweepings).bytes},
          {"inodes", freed_by(removal, sweepings).inodes}};
}

std::string removal_text(const Removal& removal, const Sweepings& sweepings, bool dry_run, bool in_full) {
  const char* verb = dry_run ? "would remove" : "removed";
  std::string text;
  for (const fs::path& path : removal.leftovers) text += fmt::format("{} leftover {}\n", verb, path.string());
  for (const Stack& stack : removal.stacks) text += fmt::format("{} stack {}\n", verb, stack.module_name());
  for (const Installation& package : removal.packages) text += fmt::format("{} package {}\n", verb, package.label());
  text += clutter_text(sweepings.sources, verb, "source", in_full) + clutter_text(sweepings.logs, verb, "log", in_full);
  if (text.empty()) return "nothing to remove\n";
  const Footprint freed = freed_by(removal, sweepings);
  if (freed.inodes == 0) return text;
  return text +
         fmt::format("{} {} and {} inodes\n", dry_run ? "would free" : "freed", format_size(freed.bytes), freed.inodes);
}

}  // namespace

void print_removal(const Removal& removal, bool dry_run, const Context& context, const Sweepings& sweepings) {
  context.print_result(removal_json(removal, sweepings, dry_run),
                       removal_text(removal, sweepings, dry_run, context.options().verbose));
}

}  // namespace cairn
