#include <algorithm>
#include <set>

#include "cli/command.hpp"
#include "recipe/catalog.hpp"

namespace cairn {
namespace {

/// `stem` is what has been typed of a spec, such as `ucx@1.13+ro`.
Strings spec_completions(const std::string& stem, const Catalog& catalog) {
  const std::string lead = stem.starts_with('^') ? "^" : "";
  const size_t name_end = stem.find_first_of("@+~");
  Strings candidates;
  if (name_end == std::string::npos) {
    for (const std::string& name : catalog.names()) candidates.push_back(lead + name);
  } else if (const Recipe* recipe = catalog.find(stem.substr(lead.size(), name_end - lead.size()))) {
    const std::string settled = stem.substr(0, stem.find_last_of("@+~") + 1);
    for (const VersionRule& rule : recipe->versions) {
      if (settled.ends_with('@')) candidates.push_back(settled + rule.version.str());
    }
    for (const VariantRule& rule : recipe->variants) {
      if (!settled.ends_with('@') && rule.kind == VariantRule::Kind::boolean) candidates.push_back(settled + rule.name);
    }
  }
  return candidates;
}

/// What the shells' completion scripts call.
class CompleteCommand : public Command {
 public:
  About about() const override {
    return {"complete", "List what may finish the last word of a command line", "cairn complete -- install ro"};
  }

  void declare(CLI::App& app) override { program_ = app.group("")->get_parent(); }

  Strings* trailing_words() override { return &words_; }

  int run(Context& context) override {
    if (words_.empty()) words_.emplace_back();
    const std::string stem = words_.back();
    words_.pop_back();
    const Strings all = candidates(stem, context);
    for (const std::string& candidate : std::set(all.begin(), all.end())) {
      if (candidate.starts_with(stem)) print(candidate + "\n");
    }
    return 0;
  }

 private:
  std::vector<const CLI::App*> visible_verbs() const {
    return program_->get_subcommands([](const CLI::App* verb) { return !verb->get_group().empty(); });
  }

  const CLI::App* chosen_verb() const {
    for (const std::string& word : words_) {
      for (const CLI::App* verb : visible_verbs()) {
        if (verb->get_name() == word) return verb;
      }
    }
    return nullptr;
  }

  Strings candidates(const std::string& stem, Context& context) const {
    if (std::ranges::count(words_, "--") > 0) return {};
    const CLI::App* verb = chosen_verb();
    Strings options;
    bool takes_words = false;
    for (const CLI::App* app : {program_, verb ? verb : program_}) {
      for (const CLI::Option* option : app->get_options()) {
        takes_words = takes_words || option->get_positional();
        if (option->get_positional() || option->get_group().empty()) continue;
        // The shell's own completion of files serves an option's value best.
        if (!words_.empty() && option->get_items_expected_min() > 0 && option->check_name(words_.back())) return {};
        for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
      }
    }
    if (stem.starts_with('-')) return options;
    if (verb) return takes_words ? spec_completions(stem, Catalog(context.site().repositories)) : Strings();
    return texts_of(visible_verbs(), &CLI::App::get_name);
  }

  const CLI::App* program_ = nullptr;
  Strings words_;
};

}  // namespace

std::unique_ptr<Command> complete_command() { return std::make_unique<CompleteCommand>(); }

}  // namespace cairn
