#include <algorithm>

#include "base/hash.hpp"
#include "cli/command.hpp"
#include "recipe/component_table.hpp"
#include "recipe/overview.hpp"
#include "recipe/reach.hpp"
#include "recipe/recipe_check.hpp"
#include "recipe/release_draft.hpp"
#include "source/downloader.hpp"
#include "source/patch_check.hpp"
#include "source/tree_hash.hpp"

namespace cairn {
namespace {

void print_recipe_problems(const std::vector<Error>& problems, const Strings& unchecked, size_t recipes,
                           Context& context) {
  if (context.options().json) {
    Json findings = Json::array();
    for (const Error& problem : problems) {
      findings.push_back({{"place", problem.place().str()}, {"message", problem.what()}, {"hint", problem.hint()}});
    }
    print_json({{"recipes", recipes}, {"findings", findings}, {"unchecked", unchecked}});
    return;
  }
  for (const std::string& what : unchecked) print("not checked: " + what + "\n");
  for (const Error& problem : problems) print(problem.str() + "\n");
  print(fmt::format("{} recipe{}, {} finding{}\n", recipes, recipes == 1 ? "" : "s", problems.size(),
                    problems.size() == 1 ? "" : "s"));
}

Json component_changes_json(const std::vector<ComponentChange>& changes) {
  Json list = Json::array();
  for (const ComponentChange& change : changes) {
    list.push_back({{"name", change.name}, {"from", change.from}, {"to", change.to}, {"url", change.url}});
  }
  return list;
}

std::string release_draft_report(const ReleaseDraft& draft, const Version& version) {
  std::vector<std::pair<std::string, std::string>> changes;
  std::vector<std::pair<std::string, std::string>> archives;
  for (const std::string& name : draft.added) changes.emplace_back("added", name);
  for (const ComponentChange& change : draft.removed) {
    changes.emplace_back("removed", change.name + (change.from == change.name ? "" : ", which was in " + change.from));
  }
  for (const ComponentChange& change : draft.moved) {
    changes.emplace_back("moved", fmt::format("{}, from {} to {}", change.name, change.from, change.to));
  }
  for (const auto* present : {&draft.kept, &draft.moved}) {
    for (const ComponentChange& change : *present) {
      if (!change.url.empty()) archives.emplace_back(change.name, change.url);
    }
  }
  return fmt::format("Since {}:\n", draft.earlier.str()) +
         (changes.empty() ? "  no change\n" : aligned_pairs(changes, "  ")) +
         (archives.empty() ? "" : fmt::format("These recipes still need version {}:\n", version.str())) +
         aligned_pairs(archives, "  ");
}

StringMap archive_checksums(const fs::path& archive, const Site& site) {
  return {{"sha256", sha256_of_file(archive)}, {"tree", tree_hash_of_archive(archive, site.stage)}};
}

StringMap download_checksums(const std::string& url, Downloader& downloader, const Site& site) {
  if (site.offline && !url.starts_with("file://")) throw failure("cairn is offline");
  const TemporaryDirectory scratch(site.stage, "release");
  if (!downloader.download(url, scratch.path() / "archive")) throw failure("not found");
  return archive_checksums(scratch.path() / "archive", site);
}

class RecipeCommand : public Command {
 public:
  About about() const override {
    return {"recipe", "Check recipes, hash a source, start a release, or write the table of components",
            "cairn recipe check zlib"};
  }

  void declare(CLI::App& app) override {
    app.require_subcommand(1);
    check_ = add_action(app, "check", "Look for faults in recipes", "zlib");
    check_->add_option("names", names_, "The recipes; all by default")->type_name("NAME");
    check_->add_flag("--no-patches", skip_patches_, "Do not fetch sources to try patches and replacements on");
    hash_ = add_action(app, "hash", "Print the sha256 and tree of an archive, or the tree of a directory",
                       "zlib-1.3.1.tar.gz");
    hash_->add_option("path", path_, "The archive or directory")->type_name("PATH")->required();
    release_ =
        add_action(app, "release", "Start a bundle's new release from a repo manifest", "rocm@7.3.0 default.xml");
    release_->add_option("release", spec_, "The bundle and its new version")->type_name("NAME@VERSION")->required();
    release_->add_option("manifest", path_, "The release's default.xml")->type_name("FILE")->required();
    release_->add_flag("--dry-run", dry_run_, "Print the release's file; fetch and write nothing");
    add_action(app, "table", "Print the Markdown table of components", "> docs/components.md");
  }

  int run(Context& context) override {
    const Catalog catalog(context.site().repositories);
    if (check_->parsed()) return check(catalog, context);
    if (hash_->parsed()) {
      hash(context);
    } else if (release_->parsed()) {
      release(catalog, context);
    } else if (context.options().json) {
      print_json({{"markdown", component_table(catalog)}});
    } else {
      print(component_table(catalog));
    }
    return 0;
  }

 private:
  static CLI::App* add_action(CLI::App& app, const std::string& name, const std::string& summary,
                              const std::string& example) {
    return app.add_subcommand(name, summary)->footer(fmt::format("Example:\n  cairn recipe {} {}", name, example));
  }

  int check(const Catalog& catalog, Context& context) const {
    const Strings& names = names_.empty() ? catalog.names() : names_;
    std::vector<Error> problems;
    Strings unchecked;
    for (const std::string& name : names) {
      append(problems, check_recipe(catalog, name));
      const Recipe* recipe = find_if_valid(catalog, name);
      if (!recipe || skip_patches_) continue;
      const PatchVerdict verdict = check_patches(*recipe, context.site(), context.report());
      problems.insert(problems.end(), verdict.problems.begin(), verdict.problems.end());
      unchecked.insert(unchecked.end(), verdict.unchecked.begin(), verdict.unchecked.end());
    }
    print_recipe_problems(problems, unchecked, names.size(), context);
    return problems.empty() ? 0 : 1;
  }

  void hash(Context& context) const {
    const Json hashes =
        fs::is_directory(path_) ? StringMap{{"tree", tree_hash(path_)}} : archive_checksums(path_, context.site());
    if (context.options().json) return print_json(hashes);
    for (const auto& entry : hashes.items()) print(entry.key() + " = " + json_text(entry.value()));
  }

  void release(const Catalog& catalog, Context& context) const {
    const PackageSpec spec = parse_spec(spec_, {"command line"}).root;
    const std::optional<Version> version = spec.versions.single();
    if (spec.name.empty() || !version) throw malformed("'{}' must be a name and one version, as NAME@VERSION", spec_);
    const Recipe& bundle = catalog.at(spec.name);
    if (const VersionRule* known = bundle.find_version(*version); known && !dry_run_) {
      throw failure("{} already has version {}", bundle.name, version->str()).at(known->place);
    }
    Downloader downloader(context.site().host.environment);
    std::vector<std::pair<std::string, std::string>> unfetched;
    const auto checksums = [&](const std::string& url) {
      try {
        if (!dry_run_) return download_checksums(url, downloader, context.site());
      } catch (const Error& error) {
        unfetched.emplace_back(url, error.what());
      }
      return StringMap{{"sha256", unknown_sha256}};
    };
    const ReleaseDraft draft =
        draft_release(catalog, bundle, *version, parse_repo_manifest(read_file(path_), path_), checksums);
    const fs::path file = fs::path(bundle.place.file).parent_path() / "releases" / (version->str() + ".toml");
    if (!dry_run_) publish_file(file, draft.text);
    if (context.options().json) {
      print_json({{"file", file.string()},
                  {"text", draft.text},
                  {"since", draft.earlier.str()},
                  {"added", draft.added},
                  {"removed", component_changes_json(draft.removed)},
                  {"moved", component_changes_json(draft.moved)},
                  {"kept", component_changes_json(draft.kept)},
                  {"unfetched", StringMap(unfetched.begin(), unfetched.end())}});
    } else {
      print(release_draft_report(draft, *version) +
            (unfetched.empty() ? "" : "These archives still need a checksum:\n") + aligned_pairs(unfetched, "  ") +
            (dry_run_ ? "Would write " + file.string() + ":\n" + draft.text : "Wrote " + file.string() + "\n"));
    }
  }

  CLI::App* check_ = nullptr;
  CLI::App* hash_ = nullptr;
  CLI::App* release_ = nullptr;
  Strings names_;
  std::string spec_;
  fs::path path_;
  bool skip_patches_ = false;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> recipe_command() { return std::make_unique<RecipeCommand>(); }

}  // namespace cairn
