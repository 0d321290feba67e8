#include <random>

#include "build/environment.hpp"
#include "build/systems.hpp"
#include "plan/hash.hpp"
#include "plan/lock_file.hpp"
#include "solve/planning.hpp"

namespace cairn {
namespace {

class BuildInputs : public Planning {
 protected:
  BuildInputs() {
    site.compilers[0].fc = "/opt/fc";
    site.compilers[0].gcc_install_dir = "/opt/gcc/12";
    recipe("mpich", R"(provides = ["mpi"])");
  }

  /// The commands and the environment of the build of `app`, and the recipe's other texts, filled in.
  std::string seen_by_build(const Plan& changed) const {
    const Node& node = changed.at("app");
    const Prefixes prefixes = {{"app", "/store/app"}, {"mpich", "/store/mpich"}};
    const BuildJob job{changed, node, prefixes, site};
    const Stage stage("/stage");
    const Placeholders placeholders(changed, node, prefixes);
    const SystemCommands commands = system_commands(job, stage, placeholders);
    Json seen = {commands.configure, commands.build, commands.install, build_environment(job, stage, placeholders)};
    for (const Steps& steps : {job.recipe().prepare, job.recipe().finish}) {
      for (const Strings& step : steps) seen.push_back(placeholders.expand_all(step));
    }
    return seen.dump();
  }

  /// The plan with one value of its lock file replaced, if that is still a plan.
  static std::optional<Plan> with(Json document, const std::string& pointer, const Json& value) try {
    document[Json::json_pointer(pointer)] = value;
    Plan changed = plan_from_json(document);
    assign_hashes(changed);
    return changed;
  } catch (const std::exception&) {
    return std::nullopt;
  }

  std::mt19937 random_{1};

  std::string any_of(const Strings& choices) { return choices[random_() % choices.size()]; }

  std::string random_recipe() {
    const Strings names = {
        "cc",          "cxx",     "fc",          "gcc_install_dir", "amdgpu_target", "amdgpu_target:cmake",
        "test_target", "version", "version:mpi", "variant:fast",    "prefix",        "mpi"};
    const std::string use =
        any_of({"args = ['@']", "env.A = '@'", "prepare = [['sed', '@']]", "finish = [['sed', '@']]", "copy.a = '@'"});
    return fmt::format(
        "depends = ['mpi']\ndevice_code = {}\n[variants.fast]\ndefault = true\n[build]\nsystem = '{}'\nfortran = "
        "{}\n{}",
        any_of({"true", "false"}), use.starts_with("copy") ? "copy" : any_of({"make", "cmake", "meson", "autotools"}),
        any_of({"true", "false"}), replace_all(use, "@", "{" + any_of(names) + "}"));
  }
};

/// The fields are those of the lock file, which holds all that a build can read, so a new one is tried unasked.
TEST_F(BuildInputs, WhateverChangesABuildChangesItsHash) {
  size_t changes = 0;
  for (int round = 0; round < 60; ++round) {
    recipe("app", random_recipe());
    if (contains(refusal("app amdgpu_target=gfx90a"), "which does not enter its hash")) continue;
    const Plan before = plan("app amdgpu_target=gfx90a cflags=-g");
    const std::string seen = seen_by_build(before);
    const Json document = plan_to_json(before);
    const Json fields = document.flatten();
    for (const auto& field : fields.items()) {
      if (field.key().ends_with("/name") || field.key().ends_with("/virtual") || field.key() == "/format") continue;
      const Json value = field.value().is_boolean() ? Json(!field.value().get<bool>()) : Json("gfx942");
      const std::optional<Plan> after = with(document, field.key(), value);
      if (!after || after->at("app").hash != before.at("app").hash) {
        changes += after.has_value() ? 1 : 0;
        continue;
      }
      ASSERT_EQ(seen_by_build(*after), seen) << field.key() << " of\n" << texts["app"];
    }
  }
  EXPECT_GT(changes, 1000U);
}

}  // namespace
}  // namespace cairn
