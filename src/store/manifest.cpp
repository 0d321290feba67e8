#include "store/manifest.hpp"

#include <fmt/chrono.h>

#include "base/embedded.hpp"
#include "plan/lock_file.hpp"

namespace cairn {
namespace {

Installation installation_from(const Json& manifest, const fs::path& prefix) {
  Installation installation{.prefix = prefix};
  InstalledPackage& package = installation.package;
  manifest.at("name").get_to(package.name);
  package.version = Version::parse(manifest.at("version").get<std::string>());
  manifest.at("hash").get_to(package.hash);
  package.variants = variants_from_json(manifest.at("variants"));
  manifest.at("compiler").get_to(package.compiler);
  manifest.at("target").get_to(package.target);
  manifest.at("flags").get_to(package.flags);
  package.gpu_targets = gpu_targets_from(manifest.at("amdgpu_target").get<Strings>());
  manifest.at("depends").get_to(package.dependencies);
  manifest.at("needs").get_to(installation.needs);
  manifest.at("bytes").get_to(installation.footprint.bytes);
  manifest.at("inodes").get_to(installation.footprint.inodes);
  manifest.at("time").get_to(installation.time);
  if (manifest.contains("borrowed")) installation.borrowed = manifest.at("borrowed").get<Strings>();
  return installation;
}

Installation salvaged(const fs::path& prefix) {
  Installation installation{.prefix = prefix, .damaged = true};
  try {
    const Plan plan = recorded_plan(prefix);
    const Node& node = plan.at(plan.roots.at(0));
    installation.package = summary_of(plan, node);
    installation.needs = texts_of(plan.runtime_dependencies(node), &Node::hash);
  } catch (const Error&) {
    const std::string label = prefix.filename().string().substr(hash_length + 1);
    installation.package = {.name = label.substr(0, label.rfind('-')), .hash = hash_in(prefix)};
    installation.needs_are_known = false;
  }
  return installation;
}

}  // namespace

std::string Installation::label() const {
  return fmt::format("{}@{} /{}", package.name, package.version.str(), short_hash(package.hash));
}

fs::path records_of(const fs::path& tree) { return tree / ".cairn"; }

fs::path manifest_of(const fs::path& prefix) { return records_of(prefix) / "manifest.json"; }

fs::path plan_file_of(const fs::path& tree) { return records_of(tree) / "plan.json"; }

fs::path evidence_file_of(const fs::path& prefix) { return records_of(prefix) / "evidence.json"; }

fs::path contents_file_of(const fs::path& prefix) { return records_of(prefix) / "files.json"; }

Plan recorded_plan(const fs::path& tree) {
  const fs::path file = plan_file_of(tree);
  return decode_document(read_file(file), file.string(), plan_from_json, newest_plan_format);
}

std::string manifest_text(const Plan& plan, const Node& node, const Footprint& footprint, const Json& evidence,
                          const Strings& borrowed) {
  const InstalledPackage package = summary_of(plan, node);
  return json_text({{"format", 1},
                    {"name", package.name},
                    {"version", package.version.str()},
                    {"hash", package.hash},
                    {"variants", variants_to_json(package.variants, {})},
                    {"compiler", package.compiler},
                    {"target", package.target},
                    {"flags", package.flags},
                    {"amdgpu_target", names_of(package.gpu_targets)},
                    {"depends", package.dependencies},
                    {"needs", texts_of(plan.runtime_dependencies(node), &Node::hash)},
                    {"borrowed", borrowed},
                    {"bytes", footprint.bytes},
                    {"inodes", footprint.inodes},
                    {"sandbox", evidence.value(Json::json_pointer("/build/sandbox"), Json())},
                    {"time", time_stamp()},
                    {"cairn", std::string(cairn_version())},
                    {"record", hash_record(plan, node)}});
}

std::optional<Installation> read_manifest(const fs::path& prefix) {
  const fs::path file = manifest_of(prefix);
  const std::optional<std::string> text = read_file_if_present(file);
  if (!text) return std::nullopt;
  auto installation =
      decode_unless_damaged(*text, file, [&](const Json& json) { return installation_from(json, prefix); });
  return installation ? installation : salvaged(prefix);
}

bool is_hashed_name(std::string_view directory_name, std::string_view package) {
  if (directory_name.size() <= hash_length || directory_name[hash_length] != '-') return false;
  return directory_name.substr(hash_length + 1).starts_with(package) && is_hash(directory_name.substr(0, hash_length));
}

std::string hash_in(const fs::path& tree) { return tree.filename().string().substr(0, hash_length); }

GpuTargets gpu_targets_from(const Strings& names) {
  GpuTargets targets;
  for (const std::string& name : names) targets.push_back(GpuTarget::parse(name));
  return targets;
}

std::string time_stamp() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

}  // namespace cairn
