#include "cli/virtual_gpu.hpp"

#include <algorithm>

#include <unistd.h>

#include "cli/interruption.hpp"
#include "cli/request.hpp"
#include "install/local_executor.hpp"
#include "site/user_paths.hpp"

namespace cairn {
namespace {

constexpr std::string_view virtual_gpu_package = "virtual-gpu";
constexpr size_t most_virtual_devices = 8;

/// The site's packages, such as its CMake, still serve.
Site with_root_of_the_user(Site site) {
  site.upstreams.insert(site.upstreams.begin(), site.root);
  site.root = user_cache_directory(site.host.environment) / virtual_gpu_package;
  site.group.clear();
  site.mode.reset();
  return site;
}

GpuTarget virtual_device(const std::string& name) {
  GpuTarget target = GpuTarget::parse(name);
  if (!target.facts().is_generic()) return target;
  throw malformed("{} is a family of GPUs, and --virtual-gpu needs one of them", name)
      .with_hint("choose among " + join(target.facts().members(), ", "));
}

void warn_of_foreign_devices(const Stack& stack, const GpuTargets& devices, const Report& report) {
  for (const GpuTarget& device : devices) {
    const auto is_for_it = [&](const GpuTarget& target) { return target.bare().runs_on(device.bare()); };
    if (stack.gpu_targets.empty() || std::ranges::any_of(stack.gpu_targets, is_for_it)) continue;
    report({Event::Kind::warning, "",
            fmt::format("{} is built for {}, and that code does not run on {}", stack.label(),
                        format_gpu_targets(stack.gpu_targets), device.processor())});
    return;
  }
}

}  // namespace

CLI::Option* VirtualGpu::declare(CLI::App& app) {
  CLI::Option* option =
      app.add_option("--virtual-gpu", targets_, "Run on a virtual AMD GPU; a list gives several")->type_name("TARGET");
  app.add_option("--virtual-driver", driver_, "Its kernel driver: amd, the default, or mainline")
      ->type_name("KIND")
      ->transform(CLI::IsMember({"amd", "mainline"}, CLI::ignore_case).description(""))
      ->needs(option);
  app.add_option("--virtual-bar", bar_, "large, the default, or small, which hides its memory from the CPU")
      ->type_name("SIZE")
      ->transform(CLI::IsMember({"large", "small"}, CLI::ignore_case).description(""))
      ->needs(option);
  option_ = option;
  return option;
}

GpuTargets VirtualGpu::devices() const {
  GpuTargets devices;
  for (const std::string& name : split(targets_, ",; ")) devices.push_back(virtual_device(name));
  if (!devices.empty() && devices.size() <= most_virtual_devices) return devices;
  throw malformed("--virtual-gpu takes from 1 to {} targets, not {}", most_virtual_devices, devices.size())
      .with_hint("write one for each device, as in gfx90a,gfx90a");
}

std::string VirtualGpu::description() const {
  const GpuTargets all = devices();
  return fmt::format("{} {} ({} driver, {} BAR)", all.size() == 1 ? "a virtual" : "the virtual GPUs",
                     format_gpu_targets(all), driver_ == "amd" ? "AMD's" : driver_, bar_);
}

VirtualGpu::Installed VirtualGpu::install_for(const Stack& stack, Context& context) const {
  const GpuTargets all = devices();
  warn_of_foreign_devices(stack, all, context.report());

  const Site& site = context.site();
  Context own(context, access(site.root.c_str(), W_OK) == 0 ? site : with_root_of_the_user(site));
  const Plan plan = plan_from({.words = {std::string(virtual_gpu_package)}}, own);
  const Node& node = plan.at(std::string(virtual_gpu_package));
  if (node.action != Action::installed) {
    const Interruption interruption;
    LocalExecutor executor;
    // Naming the packages leaves out the stack and the module, which nobody would load.
    install(plan, {own.site(), own.report(), interruption.token(), texts_of(plan.nodes, &Node::name)}, executor);
    if (interruption.happened()) throw failure("interrupted");
  }
  const fs::path library = Store(own.site()).prefix_of(node) / "lib/libvirtual-gpu.so";
  return {{.set = {{"CAIRN_VIRTUAL_GPU", format_gpu_targets(all)},
                   {"CAIRN_VIRTUAL_GPU_DRIVER", driver_},
                   {"CAIRN_VIRTUAL_GPU_BAR", bar_}},
           .prepend = {{"LD_PRELOAD", {library.string()}}}},
          node.hash};
}

}  // namespace cairn
