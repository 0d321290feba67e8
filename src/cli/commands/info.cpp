#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "recipe/overview.hpp"
#include "recipe/reach.hpp"
#include "site/policy.hpp"

namespace cairn {
namespace {

void print_package_summaries(const Catalog& catalog, const Strings& names, bool json) {
  std::vector<std::pair<std::string, std::string>> rows;
  Json packages = Json::array();
  for (const std::string& name : names) {
    const Recipe* recipe = find_if_valid(catalog, name);
    rows.emplace_back(name, recipe ? recipe->common.summary : "(its recipe has a fault; see 'cairn recipe check')");
    packages.push_back({{"name", name}, {"summary", rows.back().second}});
  }
  json ? print_json({{"packages", packages}}) : print(aligned_pairs(rows, ""));
}

class InfoCommand : public Command {
 public:
  About about() const override {
    return {"info", "Show a package's versions, variants and dependencies, or list all packages", "cairn info rocm"};
  }

  void declare(CLI::App& app) override {
    app.add_option("name", words_, "A package, or a virtual one such as mpi")->type_name("NAME");
  }

  int run(Context& context) override {
    const Catalog catalog(context.site().repositories);
    const bool json = context.options().json;
    if (words_.empty()) {
      print_package_summaries(catalog, catalog.names(), json);
      return 0;
    }
    const std::string name = catalog.own_name(one_spec_from(words_).root.name);
    if (name.empty()) throw malformed("'{}' names no package", join(words_, " "));
    if (const Strings providers = catalog.find(name) ? Strings{} : catalog.providers(name); !providers.empty()) {
      if (!json) print(name + " is a virtual package. These provide it:\n");
      print_package_summaries(catalog, providers, json);
      return 0;
    }
    const LocalChanges& changes = policy_of(context.site(), name).changes;
    const Recipe recipe = changes.empty() ? catalog.at(name) : catalog.changed(name, changes);
    json ? print_json(overview_json(recipe)) : print(overview_text(recipe));
    return 0;
  }

 private:
  Strings words_;
};

}  // namespace

std::unique_ptr<Command> info_command() { return std::make_unique<InfoCommand>(); }

}  // namespace cairn
