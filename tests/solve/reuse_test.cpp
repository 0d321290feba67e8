#include "solve/planning.hpp"

namespace cairn {
namespace {

class Reuse : public Planning {
 protected:
  Reuse() {
    recipe("app", R"(depends = ["lib", "mpi"])");
    recipe("lib", "[variants.fast]\ndefault = false", {"1", "2"});
    recipe("mpich", R"(provides = ["mpi"])");
    recipe("openmpi", R"(provides = ["mpi"])");
    request.installed.named = [this](const std::string& name) {
      asked.insert(name);
      return stored_where([&](const InstalledPackage& package) { return package.name == name; });
    };
    request.installed.hashed = [this](const std::string& prefix) {
      return stored_where([&](const InstalledPackage& package) { return package.hash.starts_with(prefix); });
    };
  }

  template <typename Test>
  std::vector<InstalledPackage> stored_where(Test passes) const {
    std::vector<InstalledPackage> found;
    for (const auto& entry : store) {
      if (passes(entry.second)) found.push_back(entry.second);
    }
    return found;
  }

  Plan install(const std::string& specs) {
    Plan result = plan(specs);
    for (const Node& node : result.nodes) store[node.hash] = summary_of(result, node);
    return result;
  }

  std::map<std::string, InstalledPackage> store;
  std::set<std::string> asked;
};

TEST_F(Reuse, TakesAnInstalledPackageWithItsDependencies) {
  const Plan installed = install("app ^lib@1+fast ^openmpi");
  install("lib@2 mpich");
  EXPECT_EQ(plan("app").at("app").hash, installed.at("app").hash);
  EXPECT_EQ(chosen("app ^lib@2"), "lib@2~fast, mpich@1.0, app@1.0");
  request.fresh = true;
  EXPECT_EQ(chosen("app"), "lib@2~fast, mpich@1.0, app@1.0");
}

TEST_F(Reuse, BuildsOnWhatIsThere) {
  install("lib@1+fast openmpi");
  EXPECT_EQ(chosen("app"), "lib@1+fast, openmpi@1.0, app@1.0");
}

TEST_F(Reuse, AsksOnlyAboutWhatItCanReach) {
  plan("lib");
  EXPECT_EQ(asked, std::set<std::string>{"lib"});
}

TEST_F(Reuse, APackageFromAnOlderRecipeSwaysNothing) {
  install("app ^lib@1+fast");
  recipe("lib", "[variants.fast]\ndefault = false\non = [\"--faster\"]", {"1", "2"});
  EXPECT_EQ(chosen("app"), "lib@2~fast, mpich@1.0, app@1.0");
}

TEST_F(Reuse, ManyOutdatedPackagesDoNotHideACurrentOne) {
  const Plan current = install("lib@1+fast");
  for (int edit = 0; edit < 20; ++edit) {
    InstalledPackage outdated = summary_of(current, current.at("lib"));
    outdated.version = Version::parse("2");
    outdated.hash = std::to_string(edit);
    store[outdated.hash] = outdated;
  }
  EXPECT_EQ(chosen("lib"), "lib@1+fast");
}

TEST_F(Reuse, KeepsToTheCompilerAndTargetThatAreAskedFor) {
  add_compiler("clang", "14.0.6");
  install("lib%clang target=zen2 mpich target=zen4");
  EXPECT_EQ(toolchains("app"), "lib%clang@14.0.6 zen2, mpich%gcc@12.2.0 zen3, app%gcc@12.2.0 zen3");
  EXPECT_EQ(plan("app%gcc").at("lib").compiler.name, "gcc");
  EXPECT_EQ(plan("app target=zen3").at("lib").target, "zen3");
}

TEST_F(Reuse, OtherGpuTargetsRebuildOnlyDeviceCode) {
  recipe("blas", "depends = [\"lib\"]\ndevice_code = true");
  const Plan first = install("blas amdgpu_target=gfx90a ^lib@1+fast");
  const Plan second = plan("blas amdgpu_target=gfx942");
  EXPECT_EQ(format_gpu_targets(second.at("blas").gpu_targets), "gfx942");
  EXPECT_EQ(second.at("lib").hash, first.at("lib").hash);
}

TEST_F(Reuse, AHashStandsForExactlyThatPackage) {
  recipe("blas", "depends = [\"lib\"]\ndevice_code = true");
  const Plan special = install("blas amdgpu_target=gfx908 ^lib@1 cflags=-O0 target=icelake");
  install("lib@2");
  request.fresh = true;
  const std::string lib = special.at("lib").hash;
  EXPECT_EQ(plan("/" + special.at("blas").hash.substr(0, 7)).at("blas").hash, special.at("blas").hash);
  EXPECT_EQ(plan("app ^/" + lib).at("lib").hash, lib);
  EXPECT_EQ(refusal("app/" + lib), fmt::format("error: command line: /{} is the hash of lib, not of app", lib));
  EXPECT_EQ(refusal("/0"),
            "error: command line: no installed package has the hash /0\nhint: 'cairn list' shows the hashes");

  recipe("lib", "[build]\nsystem = \"cmake\"", {"1", "2"});
  EXPECT_EQ(refusal("app ^/" + lib),
            fmt::format("error: lib@1 /{} cannot be part of a plan: its recipe, its compiler or a dependency has "
                        "changed\nhint: describe it by its version and variants, to have it built anew",
                        lib));
}

TEST_F(Reuse, LoadingOrUnloadingAToolsModuleRebuildsNothing) {
  recipe("lib", "[build]\nsystem = 'make'\ntools = ['gen']");
  recipe("generator", "programs = ['gen']");
  for (const bool had_it : {false, true}) {
    store.clear();
    request.host_has = [=](const Tool& tool) { return had_it || tool.program != "gen"; };
    const std::string installed = install("app").at("app").hash;
    request.host_has = [=](const Tool& tool) { return !had_it || tool.program != "gen"; };
    EXPECT_EQ(plan("app").at("app").hash, installed);
    EXPECT_EQ(plan("lib cflags=-g").find("generator") != nullptr, had_it);
  }
}

}  // namespace
}  // namespace cairn
