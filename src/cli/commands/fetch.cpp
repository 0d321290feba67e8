#include <algorithm>

#include "cli/command.hpp"
#include "cli/request.hpp"
#include "solve/tool_plans.hpp"
#include "source/source_cache.hpp"

namespace cairn {
namespace {

class FetchCommand : public Command {
 public:
  About about() const override {
    return {"fetch", "Download and verify the sources of a spec, for builds without a network",
            "cairn fetch rocm --to mirror"};
  }

  void declare(CLI::App& app) override {
    request_.declare(app);
    app.add_option("--to", mirror_, "The mirror to fill; by default, the root's own sources/")->type_name("DIR");
  }

  int run(Context& context) override {
    const Catalog catalog(context.site().repositories);
    std::vector<Plan> plans;
    for (const DeploymentPart& part : deployment_from(request_, context)) {
      plans.push_back(part.plan);
      if (!mirror_.empty()) append(plans, plans_for_tools(part.plan, catalog, context.site()));
    }
    // What is installed or cached here may not be where the mirror is used.
    Nodes nodes;
    for (const Plan& plan : plans) {
      for (const Node& node : plan.nodes) {
        const auto same = [&](const Node* other) { return other->hash == node.hash; };
        if (node.action == Action::external || std::ranges::any_of(nodes, same)) continue;
        nodes.push_back(&node);
        const std::string notice(trim(node.instructions.notice));
        if (!notice.empty()) context.report()({Event::Kind::note, node.label(), notice});
      }
    }
    const fs::path mirror = mirror_.empty() ? context.site().root / "sources" : fs::absolute(mirror_);
    const Paths files = SourceCache(context.site(), context.report()).fill_mirror(nodes, mirror);

    Bytes size = 0;
    Json names = Json::array();
    for (const fs::path& file : files) {
      size += fs::file_size(file);
      names.push_back(file.filename().string());
    }
    context.print_result({{"mirror", mirror.string()}, {"files", names}, {"bytes", size}},
                         fmt::format("{} source{} ({}) in {}\n", files.size(), files.size() == 1 ? "" : "s",
                                     format_size(size), mirror.string()));
    return 0;
  }

 private:
  RequestArguments request_;
  fs::path mirror_;
};

}  // namespace

std::unique_ptr<Command> fetch_command() { return std::make_unique<FetchCommand>(); }

}  // namespace cairn
