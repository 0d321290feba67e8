#include "cli/command.hpp"
#include "cli/installed.hpp"

namespace cairn {
namespace {

class LocationCommand : public Command {
 public:
  About about() const override {
    return {"location", "Print a package's prefix, or its stack's merged tree", "cairn location --stack rocm"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "The package")->type_name("SPEC")->required();
    app.add_flag("--stack", stack_, "Print the merged tree");
    declare_partition(app, partition_);
  }

  int run(Context& context) override {
    const Store store(context.site());
    const Spec spec = one_spec_from(words_);
    const std::string path =
        stack_ ? pick_stack(store, spec, partition_).tree : pick_package(store, spec, partition_).prefix;
    context.print_result({{"path", path}}, path + "\n");
    return 0;
  }

 private:
  Strings words_;
  std::string partition_;
  bool stack_ = false;
};

}  // namespace

std::unique_ptr<Command> location_command() { return std::make_unique<LocationCommand>(); }

}  // namespace cairn
