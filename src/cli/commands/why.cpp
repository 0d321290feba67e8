#include <algorithm>

#include "cli/command.hpp"
#include "cli/graph_view.hpp"
#include "cli/request.hpp"
#include "plan/chains.hpp"
#include "recipe/catalog.hpp"

namespace cairn {
namespace {

/// `ucx@1.13 -> hip@6.4 -(run)-> hipcc@7.0`
std::string chain_text(const Plan& plan, const Chain& chain) {
  std::string text = plan.at(chain.root).label();
  for (const Edge& edge : chain.edges) {
    Strings marks;
    if (!edge.virtual_name.empty()) marks.push_back(edge.virtual_name);
    if (edge.kind != Edge::Kind::link) marks.push_back(name_of(edge.kind));
    text += (marks.empty() ? " -> " : " -(" + join(marks, ", ") + ")-> ") + plan.at(edge.name).label();
  }
  return text + "\n";
}

Error absence_of_chains(const Plan& plan, const std::string& name, const Site& site) {
  const Catalog catalog(site.repositories);
  if (!plan.find(name) && !catalog.find(name) && catalog.providers(name).empty()) return catalog.unknown(name);
  Strings roots;
  for (const std::string& root : plan.roots) roots.push_back(plan.at(root).label());
  return failure("nothing leads from {} to {}", join(roots, " or "), name);
}

class WhyCommand : public Command {
 public:
  About about() const override {
    return {"why", "Show the chains of dependencies from a spec to the package that is named last",
            "cairn why openmpi+rocm llvm"};
  }

  void declare(CLI::App& app) override {
    request_.declare(app);
    app.add_option("--most", most_, "How many chains to show, shortest first; 20 by default")
        ->type_name("N")
        ->check(CLI::Range(1, 100000).description(""));
  }

  int run(Context& context) override {
    const bool has_file = !request_.lock.empty() || !request_.stack_file.empty();
    if (request_.words.size() < (has_file ? 1U : 2U)) {
      throw malformed("why takes a spec, and then a package's name").with_hint(about().example);
    }
    const std::string name = lower(trim(request_.words.back()));
    request_.words.pop_back();
    const Plan plan = plan_from(request_, context);
    const Chains chains = chains_to(plan, name, most_);
    if (chains.shortest.empty()) throw absence_of_chains(plan, name, context.site());

    Json list = Json::array();
    std::string text;
    for (const Chain& chain : chains.shortest) {
      list.push_back(chain_json(chain));
      text += chain_text(plan, chain);
    }
    const double more = chains.count - static_cast<double>(chains.shortest.size());
    if (more > 0) text += fmt::format("and {:.0f} more, none shorter; --most N shows them\n", more);
    context.print_result({{"chains", list}, {"complete", more == 0}}, text);
    return 0;
  }

 private:
  RequestArguments request_;
  size_t most_ = 20;
};

}  // namespace

std::unique_ptr<Command> why_command() { return std::make_unique<WhyCommand>(); }

}  // namespace cairn
