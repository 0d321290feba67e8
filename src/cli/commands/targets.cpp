#include "cli/command.hpp"
#include "target/cpu_target.hpp"
#include "target/gpu_target.hpp"

namespace cairn {
namespace {

void print_known_targets(const Context& context) {
  Json gpus = Json::array();
  std::string table = fmt::format("{:<17}{:<15}{:<7}{}\n", "GPU", "features", "LLVM", "products or members");
  for (const GpuProcessor& gpu : gpu_processors()) {
    Strings features;
    if (gpu.has_sramecc) features.emplace_back("sramecc");
    if (gpu.has_xnack) features.emplace_back("xnack");
    const std::string llvm = fmt::format("{}:{}", gpu.first_llvm, gpu.last_llvm ? std::to_string(gpu.last_llvm) : "");
    table += trim(fmt::format("{:<17}{:<15}{:<7}{}", gpu.name, join(features, " "), llvm,
                              join(gpu.is_generic() ? gpu.members() : gpu.products, " ")));
    table += '\n';
    gpus.push_back({{"name", gpu.name}, {"features", features}, {"llvm", llvm}, {"products", gpu.products}});
  }
  Strings cpus = texts_of(cpu_targets(), &CpuTarget::name);
  context.print_result({{"gpus", gpus}, {"cpus", cpus}}, table + "\nCPU: " + join(cpus, " ") + "\n");
}

class TargetsCommand : public Command {
 public:
  About about() const override {
    return {"targets", "Check a list of GPU targets and print its canonical form",
            "cairn targets MI250X,gfx942:xnack+"};
  }

  void declare(CLI::App& app) override {
    app.add_option("list", words_, "Target IDs, product names, or native for this machine's GPUs");
    app.add_flag("--merge-xnack,--merge-targets", merge_,
                 "Replace xnack+ and xnack- of one processor by the target that serves both");
    app.add_flag("--known", known_, "List every GPU and CPU target that cairn knows");
  }

  int run(Context& context) override {
    if (known_) {
      print_known_targets(context);
    } else {
      const Strings names = canonical_names(context);
      context.print_result({{"amdgpu_target", names}}, join(names, ",") + "\n");
    }
    return 0;
  }

 private:
  Strings canonical_names(Context& context) const {
    const std::string list = join(words_, " ");
    if (list.empty()) throw malformed("no GPU target was given").with_hint("try 'native', or --known for a list");
    if (is_upstream_list(list)) return {"upstream"};

    const GpuTargets given =
        parse_gpu_targets(list, contains(lower(list), "native") ? context.site().host.gpus : GpuTargets{});
    const GpuTargets merged = merge_gpu_modes(given);
    if (!merge_ && merged != given) {
      context.report()({.text = format_gpu_targets(merged) +
                                " serves both modes with less build time and size; --merge-xnack chooses it"});
    }
    return names_of(merge_ ? merged : given);
  }

  Strings words_;
  bool merge_ = false;
  bool known_ = false;
};

}  // namespace

std::unique_ptr<Command> targets_command() { return std::make_unique<TargetsCommand>(); }

}  // namespace cairn
