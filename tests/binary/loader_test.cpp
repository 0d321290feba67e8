#include "binary/loader.hpp"

#include <gtest/gtest.h>

#include "binary/exports.hpp"
#include "binary/system_directories.hpp"
#include "support/binaries.hpp"

namespace cairn {
namespace {

/// `libmid.so` needs `libleaf.so`, of which a/ and b/ each have one.
class LoaderModel : public testing::Test {
 protected:
  LoaderModel() {
    compile_c(workspace, "a/libleaf.so", "");
    make_directories(workspace.path("b"));
    fs::copy_file(workspace.path("a/libleaf.so"), workspace.path("b/libleaf.so"));
  }

  fs::path mid(Strings options = {}) const {
    options.insert(options.end(), {"-La", "-lleaf"});
    return compile_c(workspace, "a/libmid.so", "", options);
  }

  fs::path program(Strings options) const {
    options.insert(options.end(), {"-La", "-lmid", "-Wl,-rpath-link,a"});
    return compile_c(workspace, "app", "int main(void) { return 0; }", options);
  }

  std::string modelled_leaf(const fs::path& file, SearchRules rules = {}) const {
    Loader loader(std::move(rules));
    for (const LoadStep& step : loader.load(file)) {
      if (step.name == nullptr || *step.name != "libleaf.so") continue;
      return step.object == nullptr ? "none" : step.object->file.lexically_relative(workspace.path()).string();
    }
    return "not asked for";
  }

  /// Also checks that the real loader does the same.
  std::string leaf_of(const fs::path& file) const {
    std::string real = "none";
    for (const std::string& line : lines_of(workspace.run({"env", "LD_TRACE_LOADED_OBJECTS=1", file}).out)) {
      const Strings words = split(line, " \t");
      if (words.at(0) == "libleaf.so" && words.at(2) != "not") real = fs::relative(words.at(2), workspace.path());
    }
    EXPECT_EQ(modelled_leaf(file), real);
    return real;
  }

  Workspace workspace;
};

TEST_F(LoaderModel, RpathServesIndirectLoadsAndRunpathDoesNot) {
  mid();
  EXPECT_EQ(leaf_of(program({"-Wl,--disable-new-dtags,-rpath,$ORIGIN/b:${ORIGIN}/a"})), "b/libleaf.so");
  EXPECT_EQ(leaf_of(program({"-Wl,-rpath,$ORIGIN/b:$ORIGIN/a"})), "none");
}

TEST_F(LoaderModel, OwnRunpathHidesInheritedRpathButNotWhatIsLoaded) {
  mid({"-Wl,-rpath,$ORIGIN"});
  const std::string rpath = "-Wl,--disable-new-dtags,-rpath,$ORIGIN/b:$ORIGIN/a";
  EXPECT_EQ(leaf_of(program({rpath})), "a/libleaf.so");
  EXPECT_EQ(leaf_of(program({rpath, "-lleaf"})), "b/libleaf.so");
}

TEST_F(LoaderModel, OriginIsWhereALibraryWasOpenedAndWhereAProgramReallyIs) {
  fs::create_symlink(mid({"-Wl,-rpath,$ORIGIN"}), workspace.path("b/libmid.so"));
  fs::create_symlink(program({"-Wl,-rpath,$ORIGIN/b"}), workspace.path("a/app"));
  EXPECT_EQ(leaf_of(workspace.path("a/app")), "b/libleaf.so");
}

TEST_F(LoaderModel, AnotherMachinesLibraryIsPassedOver) {
  std::string foreign = read_file(workspace.path("b/libleaf.so"));
  workspace.write("b/libleaf.so", foreign.replace(18, 2, little_endian_bytes(22, 2)));
  mid({"-Wl,-rpath,$ORIGIN/../b:$ORIGIN"});
  EXPECT_EQ(leaf_of(program({"-Wl,-rpath,$ORIGIN/a"})), "a/libleaf.so");
}

TEST_F(LoaderModel, AbsolutePathsAndLinksMeanTheUnpackedTree) {
  make_directories(workspace.path("usr/lib/aarch64-linux-gnu"));
  EXPECT_EQ(modelled_leaf(mid({"-Wl,-rpath,/b"}), {.tree = workspace.path()}), "b/libleaf.so");

  fs::create_symlink("/b/libleaf.so", workspace.path("usr/lib/aarch64-linux-gnu/libleaf.so"));
  const auto rules = [&] { return SearchRules{workspace.path(), system_library_directories(workspace.path())}; };
  EXPECT_EQ(modelled_leaf(mid(), rules()), "b/libleaf.so");

  workspace.write("etc/ld.so.conf", "# comment\r\ninclude /etc/ld.so.conf.d/*.conf\r\n");
  workspace.write("etc/ld.so.conf.d/a.conf", "/a  # ours\ninclude ../ld.so.conf\n");
  EXPECT_EQ(modelled_leaf(workspace.path("a/libmid.so"), rules()), "a/libleaf.so");
}

TEST(Exports, VersionsMustMatchUnlessOneSideHasNone) {
  const Workspace workspace;
  workspace.write("map", "V2 { global: versioned; };");
  const fs::path library =
      compile_c(workspace, "libv.so", "void versioned(void) {} void plain(void) {}", {"-Wl,--version-script=map"});
  const Exports exports(library);
  EXPECT_TRUE(exports.satisfy({"versioned", "V2"}));
  EXPECT_TRUE(exports.satisfy({"versioned", ""}));
  EXPECT_FALSE(exports.satisfy({"versioned", "V3"}));
  EXPECT_TRUE(exports.satisfy({"plain", "V3"}));
  EXPECT_FALSE(exports.satisfy({"other", ""}));

  const auto imports = imports_of(compile_c(workspace, "libu.so", "void f(void) { versioned(); }", {library}));
  ASSERT_EQ(imports.size(), 1);
  EXPECT_EQ(imports[0].str(), "versioned@V2");
}

}  // namespace
}  // namespace cairn
