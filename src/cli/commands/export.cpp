#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "plan/handover.hpp"
#include "recipe/spack_terms.hpp"
#include "stack/membership.hpp"

namespace cairn {
namespace {

class ExportCommand : public Command {
 public:
  About about() const override {
    return {"export", "Describe an installed stack to Spack or EasyBuild, to build applications on it",
            "cairn export spack openmpi >packages.yaml"};
  }

  void declare(CLI::App& app) override {
    app.add_option("tool", tool_, "spack or easybuild")
        ->type_name("TOOL")
        ->transform(CLI::IsMember({"spack", "easybuild"}, CLI::ignore_case))
        ->required();
    app.add_option("spec", words_, "The stack")->type_name("SPEC")->required();
    declare_partition(app, partition_);
  }

  int run(Context& context) override {
    const Store store(context.site());
    const Catalog catalog(context.site().repositories);
    const Stack top = pick_stack(store, in_own_terms(one_spec_from(words_), catalog), partition_);
    const Plan plan = recorded_plan(top.tree);
    std::vector<Handover> modules;
    for (const Stack& stack : with_loaded(top)) {
      modules.push_back({stack.module_name(), stack.tree, membership_of(plan, plan.at(stack.name)).members});
    }
    if (tool_ == "spack") {
      const Json packages = spack_packages(plan, modules, store.prefixes(plan), catalog);
      context.print_result({{"packages", packages}}, spack_yaml(packages));
    } else {
      const Json metadata = easybuild_metadata(modules, catalog);
      context.print_result({{"modules", metadata}}, easybuild_ini(metadata));
    }
    return 0;
  }

 private:
  std::string tool_;
  Strings words_;
  std::string partition_;
};

}  // namespace

std::unique_ptr<Command> export_command() { return std::make_unique<ExportCommand>(); }

}  // namespace cairn
