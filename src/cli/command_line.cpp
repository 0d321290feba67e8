#include "cli/command_line.hpp"

#include <algorithm>
#include <cctype>
#include <iostream>

#include "base/embedded.hpp"
#include "cli/command.hpp"
#include "cli/display.hpp"
#include "site/spack_config.hpp"

namespace cairn {
namespace {

void declare_global_options(CLI::App& app, GlobalOptions& options) {
  SiteOptions& site = options.site;
  const auto repeatable = [](CLI::Option* option) { option->allow_extra_args(false); };
  app.add_option("--root", site.root, "Where packages, stacks and modules live (or CAIRN_ROOT)")->type_name("DIR");
  app.add_option("--stage", site.stage, "Where build trees live")->type_name("DIR");
  repeatable(app.add_option("--repo", site.repositories, "Recipes, ahead of the built-in ones")->type_name("DIR"));
  repeatable(app.add_option("--config", site.configs, "cairn's TOML, or Spack's packages.yaml or compilers.yaml")
                 ->type_name("FILE"));
  repeatable(
      app.add_option("--mirror", site.mirrors, "A directory or URL of sources, as in CAIRN_MIRROR")->type_name("DIR"));
  repeatable(app.add_option("--cache", site.caches, "A directory or URL that holds built packages")->type_name("DIR"));
  app.add_flag("--offline", site.offline, "Skip the network URLs in recipes (or CAIRN_OFFLINE=1)");
  app.add_option("-j,--jobs", site.jobs, "Jobs at once; by default, the cores this process may use")
      ->type_name("N")
      ->check(CLI::Range(1, 4096).description(""));
  app.add_option("--memory", site.memory, "Memory for all jobs together, such as 64G")->type_name("SIZE");
  app.add_flag("--json", options.json, "Print the result as JSON");
  app.add_flag("-v,--verbose", options.verbose, "Show build output");
  app.add_flag("-d,--debug", options.debug, "Show each command that a build runs");
}

/// `-rocm` turns a variant off, where `-v`, `-dv` and `-j8` are options.
bool is_negated_variant(const std::string& word) {
  if (word.size() < 2 || word[0] != '-' || !std::isalpha(static_cast<unsigned char>(word[1]))) return false;
  const size_t rest = word.find_first_not_of("dvh", 1);
  if (rest == std::string::npos) return false;
  return word[rest] != 'j' || word.find_first_not_of("0123456789", rest + 1) != std::string::npos;
}

/// CLI11 takes its arguments last first, and takes a word that starts with a space for a positional one.
Strings for_parser(Strings arguments) {
  for (std::string& word : arguments) {
    if (is_negated_variant(word)) word.insert(0, " ");
  }
  std::ranges::reverse(arguments);
  return arguments;
}

Error usage_error(const CLI::App& app, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty()) {
    return malformed("{}", error.what()).with_hint("see 'cairn " + app.get_subcommands()[0]->get_name() + " --help'");
  }
  const Strings words = app.remaining();
  if (words.empty() || words[0].starts_with('-')) return malformed("{}", error.what()).with_hint("see 'cairn --help'");
  const std::string nearest = suggestion(words[0], texts_of(app.get_subcommands({}), &CLI::App::get_name));
  return malformed("there is no command '{}'", words[0]).with_hint(nearest.empty() ? "see 'cairn --help'" : nearest);
}

/// As in --root "$UNSET", which must not fall back on the default root.
void refuse_empty_values(const CLI::App& app) {
  for (const CLI::Option* option : app.get_options()) {
    const bool takes_value =
        option->nonpositional() && option->get_type_size_max() > 0 && option->get_expected_max() > 0;
    if (takes_value &&
        std::ranges::any_of(option->results(), [](const std::string& value) { return trim(value).empty(); })) {
      throw malformed("{} is given an empty value", option->get_name()).with_hint("is a shell variable unset?");
    }
  }
  for (const CLI::App* verb : app.get_subcommands()) refuse_empty_values(*verb);
}

/// A Spack environment is a configuration file too. It comes last, as its settings do in Spack.
void add_environment_as_configuration(const CLI::App& verb, SiteOptions& site) {
  const CLI::Option* file = verb.get_option_no_throw("--file");
  if (file == nullptr || file->empty()) return;
  const fs::path path = file->as<std::string>();
  if (is_spack_file(path) && std::ranges::count(site.configs, path) == 0) site.configs.push_back(path);
}

int dispatch(const Strings& arguments) {
  CLI::App app("Builds ROCm and GPU-aware MPI from source, without root, and proves the result.", "cairn");
  app.set_version_flag("--version", "cairn " + std::string(cairn_version()));
  app.fallthrough()->require_subcommand(0, 1);
  GlobalOptions options;
  declare_global_options(app, options);

  const auto commands = all_commands();
  for (const auto& command : commands) {
    const Command::About about = command->about();
    CLI::App& verb = *app.add_subcommand(about.name, about.summary)->group("Commands");
    verb.footer("Example:\n  " + about.example + "\n\n'cairn --help' lists the options that every command takes.");
    command->declare(verb);
  }

  const auto separator = std::ranges::find(arguments, "--");
  try {
    app.parse(for_parser({arguments.begin(), separator}));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw usage_error(app, error);
  }
  refuse_empty_values(app);

  for (const auto& command : commands) {
    if (!app.got_subcommand(command->about().name)) continue;
    if (separator != arguments.end()) {
      if (!command->trailing_words()) throw malformed("'cairn {}' takes nothing after --", command->about().name);
      command->trailing_words()->assign(separator + 1, arguments.end());
    }
    add_environment_as_configuration(*app.get_subcommands().front(), options.site);
    Display display(options);
    Context context(options, [&](const Event& event) { display.show(event); });
    return command->run(context);
  }
  throw malformed("no command was given").with_hint("see 'cairn --help'");
}

}  // namespace

int run_command_line(const Strings& arguments) try { return dispatch(arguments); } catch (const std::exception&) {
  const Error error = current_error();
  std::cerr << error.str() << '\n';
  return static_cast<int>(error.fault());
}

}  // namespace cairn
