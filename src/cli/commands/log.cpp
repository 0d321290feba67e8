#include "build/log.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "store/store.hpp"

namespace cairn {
namespace {

/// Logs are named `HASH-NAME-VERSION.log`. A failed build has no manifest, so that name is all there is to match.
bool is_log_of(const fs::path& file, const PackageSpec& spec) {
  const std::string name = file.stem();
  const size_t hash_end = name.find('-');
  if (file.extension() != ".log" || hash_end == std::string::npos || !name.starts_with(spec.hash)) return false;
  if (spec.name.empty()) return true;
  if (!name.substr(hash_end + 1).starts_with(spec.name + "-")) return false;
  const std::string version = name.substr(hash_end + spec.name.size() + 2);
  // `main` is a version, where the `libs-6.4` after `rocm-` belongs to another package.
  const bool is_version =
      !version.empty() && (std::isdigit(static_cast<unsigned char>(version[0])) || !glob_matches("*-[0-9]*", version));
  return is_version && spec.versions.contains(Version::parse(version));
}

fs::path log_of(const Installation& installation) {
  const fs::path& prefix = installation.prefix;
  return prefix.parent_path().parent_path() / "logs" / (prefix.filename().string() + ".log");
}

/// Variants, targets, compilers and dependencies can only be told from a manifest.
bool needs_manifest(const Spec& spec) {
  const Spec plain{.root = {.name = spec.root.name, .versions = spec.root.versions, .hash = spec.root.hash}};
  return plain.str() != spec.str();
}

/// The installed builds that do not match are left out, so one that failed or still runs is found.
Paths possible_logs(const Store& store, const Spec& spec) {
  Paths logs;
  for (const fs::path& root : store.roots()) {
    for (const fs::path& file : list_directory(root / "logs")) {
      if (is_log_of(file, spec.root)) logs.push_back(file);
    }
  }
  if (!needs_manifest(spec)) return logs;
  if (!matching_packages(store, spec).empty()) return {};
  for (const Installation& other : store.installations()) std::erase(logs, log_of(other));
  return logs;
}

fs::path newest_log(const Store& store, const Spec& spec, const std::string& partition) {
  if (const Paths logs = partition.empty() ? possible_logs(store, spec) : Paths(); !logs.empty())
    return std::ranges::max(logs, {}, [](const fs::path& file) { return fs::last_write_time(file); });
  fs::path log = log_of(pick_package(store, spec, partition));
  if (!fs::exists(log)) throw failure("{} has no log: it came from a cache, or the log was removed", spec.str());
  return log;
}

class LogCommand : public Command {
 public:
  About about() const override {
    return {"log", "Print the log of a package's latest build, finished or not", "cairn log zlib"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The package")->type_name("SPEC")->required();
    app.add_flag("--path", path_only_, "Print the log's path");
    declare_partition(app, partition_);
  }

  int run(Context& context) override {
    const fs::path log = newest_log(Store(context.site()), one_spec_from(words_), partition_);
    context.print_result({{"path", log.string()}}, path_only_ ? log.string() + "\n" : read_file(log));
    return 0;
  }

 private:
  Strings words_;
  std::string partition_;
  bool path_only_ = false;
};

}  // namespace

std::unique_ptr<Command> log_command() { return std::make_unique<LogCommand>(); }

}  // namespace cairn
