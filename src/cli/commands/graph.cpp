#include <vector>

#include "cli/command.hpp"
#include "cli/graph_view.hpp"
#include "cli/impact_request.hpp"
#include "cli/request.hpp"

namespace cairn {
namespace {

class GraphCommand : public Command {
 public:
  About about() const override {
    return {"graph", "Draw a plan, as DOT or as one HTML page",
            "cairn graph openmpi+rocm --change 'ucx~rocm' --to plan.html"};
  }

  void declare(CLI::App& app) override {
    request_.declare(app);
    CLI::Option* html = app.add_flag("--html", html_, "Write a page in which packages can be selected");
    app.add_flag("--dot", dot_, "Write for Graphviz; the default, unless --to names an .html file")->excludes(html);
    app.add_option("--to", file_, "Write there, not to standard output")->type_name("FILE");
    app.add_option("--change", changes_, "Colour the packages by what this change does to them, as 'impact' tells")
        ->type_name("SPEC")
        ->allow_extra_args(false);
  }

  int run(Context& context) override {
    const Deployment deployment = deployment_from(request_, context);
    std::vector<Plan> plans;
    for (const DeploymentPart& part : deployment) plans.push_back(part.plan);
    const std::vector<Impact> impacts =
        changes_.empty() ? std::vector<Impact>(plans.size()) : impacts_from(plans, changes_, context);
    const std::string text = drawn(graph_data(deployment, impacts, context.site()), context.options().json);
    file_.empty() ? print(text) : write_file(fs::absolute(file_), text);
    return 0;
  }

 private:
  std::string drawn(const Json& data, bool as_json) const {
    if (as_json) return json_text(versioned(data));
    const bool is_page = html_ || (!dot_ && lower(file_.extension().string()).starts_with(".htm"));
    return is_page ? graph_html(data) : graph_dot(data);
  }

  RequestArguments request_;
  Strings changes_;
  fs::path file_;
  bool html_ = false;
  bool dot_ = false;
};

}  // namespace

std::unique_ptr<Command> graph_command() { return std::make_unique<GraphCommand>(); }

}  // namespace cairn
