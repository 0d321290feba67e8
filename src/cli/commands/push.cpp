#include "cache/push.hpp"

#include <set>

#include "cli/command.hpp"
#include "cli/installed.hpp"
#include "source/url.hpp"

namespace cairn {
namespace {

class PushCommand : public Command {
 public:
  About about() const override {
    return {"push", "Put installed packages and their dependencies into a binary cache",
            "cairn push rocm openmpi --to /shared/cache --key site.key"};
  }

  void declare(CLI::App& app) override {
    app.add_option("spec", words_, "Installed packages")->required();
    declare_partition(app, partition_);
    app.add_option("--to", directory_, "The cache")->type_name("DIR")->required();
    CLI::Option* key =
        app.add_option("--key", key_file_, "Sign with this key from 'cairn key create'")->type_name("FILE");
    app.add_flag("--unsigned", unsigned_, "Sign nothing")->excludes(key);
    app.add_flag("--replace", replace_, "Also replace valid entries, as after a change of keys");
  }

  int run(Context& context) override {
    const PushTarget target = make_target(context.site());
    const Store store(context.site());
    std::vector<Plan> plans;
    for (const Spec& spec : specs_from(words_))
      plans.push_back(recorded_plan(pick_package(store, spec, partition_).prefix));

    Json packages = Json::array();
    std::set<std::string> seen;
    for (const Plan& plan : plans) {
      const Prefixes prefixes = store.prefixes(plan);
      for (const Node& node : plan.nodes) {
        if (!store.is_installed(node) || !seen.insert(node.hash).second) continue;
        const Pushed pushed = push_package(plan, node, prefixes, target);
        if (!context.options().json) print(describe_push(node, pushed));
        packages.push_back({{"name", node.name},
                            {"version", node.version.str()},
                            {"hash", node.hash},
                            {"archive", (target.directory / pushed.entry.archive_name()).string()},
                            {"bytes", pushed.entry.size},
                            {"written", !pushed.was_there}});
      }
    }
    if (context.options().json) print_json({{"packages", packages}});
    return 0;
  }

 private:
  PushTarget make_target(const Site& site) const {
    const auto directory = local_path(directory_);
    if (!directory || directory->empty()) {
      throw malformed("--to needs a directory, not '{}'", redact_urls(directory_))
          .with_hint("push to a directory, and let a web server publish that");
    }
    if (key_file_.empty() && !unsigned_) {
      throw failure("there is no key to sign with")
          .with_hint("make one with 'cairn key create FILE' and give --key FILE, or give --unsigned");
    }
    PushTarget target{fs::absolute(*directory), std::nullopt, site.jobs, replace_};
    if (!unsigned_) target.key = SigningKey::read(key_file_);
    return target;
  }

  static std::string describe_push(const Node& node, const Pushed& pushed) {
    std::string line = fmt::format("{:<32} {:>10}  {}", node.label(), format_size(pushed.entry.size),
                                   pushed.was_there ? "already there" : "pushed");
    size_t room = std::string::npos;
    for (const PrefixReference& reference : pushed.entry.references.absolute) {
      if (reference.compiled_into.empty()) continue;
      room = std::min(room, fs::path(reference.path).parent_path().string().size() - std::string_view("/store").size());
    }
    if (room != std::string::npos) line += fmt::format("; fits roots of up to {} characters", room);
    return line + "\n";
  }

  Strings words_;
  std::string partition_;
  std::string directory_;
  fs::path key_file_;
  bool unsigned_ = false;
  bool replace_ = false;
};

}  // namespace

std::unique_ptr<Command> push_command() { return std::make_unique<PushCommand>(); }

}  // namespace cairn
