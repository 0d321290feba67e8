#include <algorithm>

#include "cli/command.hpp"
#include "recipe/catalog.hpp"
#include "site/compiler_search.hpp"
#include "site/config_writer.hpp"
#include "site/declarations.hpp"
#include "site/external_search.hpp"
#include "site/spack_config.hpp"
#include "site/user_paths.hpp"

namespace cairn {
namespace {

Json declarations_json(const Declarations& found) {
  Json result = {{"compilers", Json::array()}, {"externals", Json::array()}};
  for (const Compiler& compiler : found.compilers) {
    result["compilers"].push_back({{"spec", compiler.str()},
                                   {"cc", compiler.cc.string()},
                                   {"cxx", compiler.cxx.string()},
                                   {"fc", compiler.fc.string()}});
  }
  for (const External& external : found.externals) {
    result["externals"].push_back({{"spec", external.spec.str()}, {"prefix", external.prefix.string()}});
  }
  return result;
}

class ExternalsCommand : public Command {
 public:
  About about() const override {
    return {"externals", "Find the host's compilers and packages, and write their declarations",
            "cairn externals libfabric --to ~/.config/cairn/config.toml"};
  }

  void declare(CLI::App& app) override {
    app.add_option("names", names_, "Packages and compilers to look for; by default, all");
    app.add_option("--path", paths_, "Look under this prefix, and not in the usual places")
        ->type_name("DIR")
        ->allow_extra_args(false);
    app.add_option("--to", file_, "Append the declarations that this configuration file lacks")->type_name("FILE");
  }

  int run(Context& context) override {
    const Site& site = context.site();
    const PathResolver resolver{site.host.environment};
    if (is_spack_file(file_)) throw malformed("--to writes cairn's TOML, and {} is named as YAML", file_);
    for (std::string& name : names_) name = lower(name);
    for (std::string& path : paths_) path = resolver.path(path);

    Declarations found{find_wanted_compilers(site), find_wanted_packages(site)};
    require_every_name(found);
    if (!file_.empty()) {
      found = add_declarations(resolver.path(file_), found, site.host.environment);
      context.report()({.text = fmt::format("declarations added to {}: {}", file_, found.size())});
    }
    context.print_result(declarations_json(found), found.toml());
    return 0;
  }

 private:
  std::vector<Compiler> find_wanted_compilers(const Site& site) const {
    const Environment& environment = site.host.environment;
    auto compilers =
        find_compilers(paths_.empty() ? value_of(environment, "PATH") : join(paths_, "/bin:") + "/bin", environment);
    std::erase_if(compilers, [&](const Compiler& compiler) {
      return is_within(compiler.cc, site.root) || (!names_.empty() && std::ranges::count(names_, compiler.name) == 0);
    });
    return compilers;
  }

  Paths prefixes_for(const ExternalRules& rules, const Site& site) const {
    if (!paths_.empty()) return {paths_.begin(), paths_.end()};
    Paths prefixes = usual_prefixes(rules);
    prepend(prefixes, prefixes_in_use(site.host.environment));
    // A module of cairn's own may be loaded.
    std::erase_if(prefixes, [&](const fs::path& prefix) { return is_within(prefix, site.root); });
    return prefixes;
  }

  std::vector<External> find_wanted_packages(const Site& site) const {
    const Catalog catalog(site.repositories);
    std::vector<External> externals;
    for (const std::string& name : names_.empty() ? catalog.names() : names_) {
      if (is_known_compiler(name) && !catalog.find(name)) continue;
      const ExternalRules& rules = catalog.at(name).common.external;
      append(externals, find_externals(name, rules, prefixes_for(rules, site), site.host.environment));
    }
    return externals;
  }

  void require_every_name(const Declarations& found) const {
    Strings missing = names_;
    for (const Compiler& compiler : found.compilers) std::erase(missing, compiler.name);
    for (const External& external : found.externals) std::erase(missing, external.spec.root.name);
    if (missing.empty()) return;
    throw failure("found no {} whose version can be told", join(missing, " and no "))
        .with_hint("load its module, give its prefix with --path, or write the declaration yourself");
  }

  Strings names_;
  Strings paths_;
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> externals_command() { return std::make_unique<ExternalsCommand>(); }

}  // namespace cairn
