#include "site/site.hpp"

#include <fstream>

#include <sys/utsname.h>
#include <unistd.h>

#include "recipe/catalog.hpp"
#include "site/compiler_search.hpp"
#include "site/interpretation.hpp"
#include "site/limits.hpp"
#include "site/site_probes.hpp"
#include "site/spack_config.hpp"
#include "site/toml_config.hpp"
#include "site/user_paths.hpp"
#include "target/cpu_target.hpp"

namespace cairn {
namespace {

/// The whole file takes the kernel tens of milliseconds on a node with hundreds of cores.
std::string first_processor_info() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::string text;
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) text += line + '\n';
  return text;
}

Host look_at_host(const Environment& environment) {
  utsname system{};
  uname(&system);
  const std::string sysfs = value_of(environment, "CAIRN_SYSFS");
  Host host{.environment = environment,
            .self = fs::read_symlink("/proc/self/exe"),
            .sysfs = PathResolver{environment}.path(sysfs.empty() ? "/sys" : sysfs),
            .name = system.nodename,
            .cpu_target = detect_cpu_target(system.machine, first_processor_info()).name};
  host.gpus = detect_gpus(host.sysfs, environment);
  host.cores = static_cast<int>(allowed_cores(host.sysfs, environment).amount);
  host.memory = allowed_memory(host.sysfs, environment).amount;
  return host;
}

/// Each file is read once, since it may be a pipe.
struct ConfigFile {
  fs::path path;
  std::string text;
};

void add_config_if_present(std::vector<ConfigFile>& files, size_t position, const fs::path& path) {
  std::error_code unreachable;
  if (!fs::exists(path, unreachable)) return;
  files.insert(files.begin() + static_cast<std::ptrdiff_t>(position), {path, read_file(path)});
}

Paths files_named(const fs::path& path) {
  std::error_code unreachable;
  if (!fs::is_directory(path, unreachable)) return {path};
  if (Paths files = spack_files_in(path); !files.empty()) return files;
  throw failure("{} is a directory, and holds none of Spack's files", path.string()).with_hint("give --config a file");
}

fs::path choose_root(const SiteOptions& options, const std::vector<ConfigFile>& files, const Environment& environment) {
  const std::string given = options.root.empty() ? value_of(environment, "CAIRN_ROOT") : options.root.string();
  if (!given.empty()) return PathResolver{environment}.path(given);
  fs::path root = user_data_directory(environment);
  for (const ConfigFile& file : files) {
    if (!is_spack_file(file.path)) root = TomlConfig(file.text, file.path, environment).root().value_or(root);
  }
  return root;
}

void read_configuration(const SiteOptions& options, Site& site) {
  const Environment& environment = site.host.environment;
  std::vector<ConfigFile> files;
  add_config_if_present(files, 0, user_config_directory(environment) / "config.toml");
  const size_t after_users = files.size();
  for (const fs::path& given : options.configs) {
    for (const fs::path& path : files_named(PathResolver{environment}.path(given)))
      files.push_back({path, read_file(path)});
  }
  site.root = choose_root(options, files, environment);
  add_config_if_present(files, after_users, site.root / "config.toml");

  for (const ConfigFile& file : files) {
    site.config_files.push_back(file.path);
    if (is_spack_file(file.path)) {
      apply_spack_config(file.text, file.path, site);
    } else {
      TomlConfig(file.text, file.path, environment).apply_to(site);
    }
  }
}

void apply_options(const SiteOptions& options, Site& site) {
  const PathResolver resolver{site.host.environment};
  const auto put_first = [&](auto& list, const auto& given) {
    for (auto item = given.rbegin(); item != given.rend(); ++item) list.emplace(list.begin(), resolver.location(*item));
  };
  put_first(site.repositories, options.repositories);
  if (const std::string mirror = value_of(site.host.environment, "CAIRN_MIRROR"); !mirror.empty()) {
    put_first(site.mirrors, Strings{mirror});
  }
  put_first(site.mirrors, options.mirrors);
  put_first(site.caches, options.caches);
  if (!options.stage.empty()) site.stage = resolver.path(options.stage);
  if (options.jobs > 0) site.jobs = options.jobs;
  if (!options.memory.empty()) site.memory = parse_memory(options.memory);

  const std::string offline = lower(value_of(site.host.environment, "CAIRN_OFFLINE"));
  if (!offline.empty()) site.offline = !any_glob_matches({"0", "false", "no", "off"}, offline);
  if (options.offline) site.offline = true;
}

}  // namespace

Site load_site(const SiteOptions& options, const Environment& environment) {
  Site site{.host = look_at_host(environment), .stage = default_stage(environment)};
  site.jobs = site.host.cores;
  site.memory = site.host.memory;
  read_configuration(options, site);
  apply_options(options, site);

  for (const fs::path& repository : site.repositories) {
    if (fs::is_directory(repository)) continue;
    throw failure("the recipe repository {} is not a directory", repository.string())
        .with_hint("a repository holds NAME/recipe.toml for each of its packages");
  }
  site.repositories.push_back(fs::weakly_canonical(site.host.self.parent_path() / "../share/cairn/recipes"));
  site.compilers = available_compilers(site.compilers, environment);
  interpret_compilers(site);
  interpret_packages(site, Catalog(site.repositories));
  site.probes = host_probes(environment);
  return site;
}

Environment current_environment() { return environment_from(environ); }

}  // namespace cairn
