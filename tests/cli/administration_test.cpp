#include <algorithm>

#include <gmock/gmock.h>
#include <sys/utsname.h>

#include "support/binaries.hpp"
#include "support/builds.hpp"
#include "support/modules.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

/// Ignores its source, and links a program that has a bundle for the GPU that is asked for, or else for the stack's.
constexpr const char* small_hipcc = R"sh(#!/bin/sh
top=$(dirname "$0")/..
gpu=$(cat "$top/share/default-gpu")
for word; do
  shift
  case $word in
    --offload-arch=*) gpu=${word#*=} ;;
    *.cpp) ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec cc "$top/share/$gpu.c" "$@" -L"$top/lib" -Wl,-rpath,"$top/lib" -lamdhip64
)sh";

/// Stand-ins for the real recipes, with their names and their shape. The parameter is the module tool's language.
class AdministratorsGuide : public testing::TestWithParam<std::string>, protected Workspace {
 protected:
  AdministratorsGuide() {
    const auto program_for = [](const std::string& gpu) {
      return c_with_section(bundle_for({gpu})) +
             "int puts(const char*), amdhip64(void), mpi(void);\n"
             "int main(void) { puts(\"solver ran on 0 GPUs\"); return amdhip64() + mpi(); }\n";
    };
    copied_package(*this, "llvm", "variants.prebuilt = { default = false }", {{"bin/clang", "#!/bin/sh\n"}});
    package("hipify", "build = { system = 'copy', copy = { hipify-perl = 'bin/hipify-perl' } }",
            {{"hipify-perl", "#!/usr/bin/env perl\n"}});
    library("hip", "amdhip64",
            "depends = ['llvm']\nmodule = { family = 'rocm', set = { ROCM_PATH = '{stack}' } }\n"
            "stack.files = { 'share/default-gpu' = '{amdgpu_target}' }",
            {{"bin/hipcc", small_hipcc},
             {"share/gfx90a.c", program_for("gfx90a")},
             {"share/gfx942.c", program_for("gfx942")}});
    write("repo/rocm/recipe.toml",
          "summary = 'ROCm'\nversions = ['6.4.3']\ndepends = ['hip', 'hipify']\n"
          "build.system = 'bundle'\nmodule.family = 'rocm'");
    library("openmpi", "mpi",
            "provides = ['mpi']\nvariants.rocm = { default = false }\ndepends = [{ spec = 'rocm', kind = 'run' }]\n"
            "module = { family = 'mpi', loads = ['rocm'], set = { MPI_HOME = '{stack}' } }",
            {{"bin/mpirun", "#!/bin/sh\n"}, {"share/readme", ""}});
    write("home/.config/cairn/config.toml",
          fmt::format("repositories = ['{}']\nstage = '{}'", path("repo").string(), path("stage").string()));
    environment["PATH"].insert(0, cairn_program().parent_path().string() + ":");
  }

  void library(const std::string& name, const std::string& stem, const std::string& rules,
               std::map<std::string, std::string> files) const {
    files["a.c"] = fmt::format("int {}(void) {{ return 0; }}", stem);
    files["Makefile"] = fmt::format(
        "lib{0}.so:\n\t$(CC) -shared -fPIC a.c -o $@ -Wl,-soname,$@\n"
        "install:\n\tinstall -D -t $(PREFIX)/lib lib{0}.so\n\tcp -r bin share $(PREFIX)\n",
        stem);
    package(name, rules + "\n" + built_by_make, files);
  }
};

TEST_P(AdministratorsGuide, CanBeFollowedToTheEnd) {
  const std::string module = module_function(GetParam());
  if (module.empty() || !std::ranges::all_of(Strings{"cc", "make", "patch", "jq"}, host_has))
    GTEST_SKIP() << "needs both module systems, a C compiler, make, patch and jq";
  utsname system{};
  uname(&system);
  const Result result =
      run({"bash", "-c", module + R"(export -f module; exec "$@" 2>&1)", "bash",
           source_directory() / "tests/support/guide/follow.sh", "software", GetParam(), system.machine});
  EXPECT_EQ(result.status, 0) << result.out;
  EXPECT_EQ(occurrences(result.out, "\ndone: "), 8U);
  EXPECT_THAT(result.out, testing::ContainsRegex("solver@1.0 +openmpi -> rocm -> hipify: .*hipify.patch"));
}

INSTANTIATE_TEST_SUITE_P(Both, AdministratorsGuide, testing::Values("lua", "tcl"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace cairn
