#include <gmock/gmock.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

/// A package that runs the tool `gen`, on a host whose modules are directories of the workspace.
class Tools : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    if (!host_has("cc") || !host_has_sandbox()) GTEST_SKIP() << "needs a C compiler and bubblewrap";
    package("app", std::string(built_by_make) + "tools = ['gen@3.7:']\n",
            {{"Makefile", "all:\ninstall:\n\tgen >$(PREFIX)/made\n"}});
  }

  void load(const std::string& module) { environment["PATH"].insert(0, path(module + "/bin").string() + ":"); }

  void load_script(const std::string& module, const std::string& body) {
    write(module + "/bin/gen", "#!/bin/sh\n" + body + "\n", 0755);
    load(module);
  }

  void compile(const std::string& output, const std::string& text, Strings options) const {
    make_directories(path(output).parent_path());
    options.insert(options.begin(), {"cc", write("source.c", text), "-o", output});
    const Result result = run(options);
    ASSERT_EQ(result.status, 0) << result.err;
  }

  /// A program that prints what a library in a prefix of its own tells it.
  void compile_with_sibling(const std::string& program, const std::string& main, Strings options = {}) const {
    compile("modules/sibling/lib/libsibling.so", "const char* text() { return \"gen 3.9\"; }", {"-shared", "-fPIC"});
    options.insert(options.end(), {"-Lmodules/sibling/lib", "-lsibling"});
    compile(program,
            "#include <stdio.h>\n#include <unistd.h>\nconst char* text();\nint main(int c, char** v) {" + main + "}",
            options);
  }

  std::string made() const {
    const Result result = cairn({"install", "app"});
    return result.status == 0 ? read_file(location_of(*this, "app") / "made") : result.err;
  }
};

TEST_F(Tools, TheFirstOnPathThatFitsIsTaken) {
  load_script("later", "echo gen 3.12.1");
  load_script("fitting", "echo gen 3.7.0");
  load_script("old", "echo gen 3.6.8");
  EXPECT_EQ(made(), "gen 3.7.0\n");
  EXPECT_THAT(cairn({"doctor"}).out,
              HasSubstr(fmt::format("gen@3.7: at {} ({} is 3.6.8)\n", path("fitting/bin/gen").string(),
                                    path("old/bin/gen").string())));
}

TEST_F(Tools, AModuleWinsOverTheDistribution) {
  package("app", std::string(built_by_make) + "tools = ['m4', 'perl']\n",
          {{"Makefile", "all:\ninstall:\n\tperl >$(PREFIX)/made\n"}});
  for (const char* name : {"m4", "perl"})
    write(fs::path("module/bin") / name, "#!/bin/sh\necho from the module\n", 0755);
  load("module");
  EXPECT_EQ(made(), "from the module\n");
}

TEST_F(Tools, AclocalFindsTheMacrosOfToolsInOtherPrefixes) {
  package("app", std::string(built_by_make) + "tools = ['aclocal', 'libtoolize']\n",
          {{"Makefile", "all:\ninstall:\n\taclocal >$(PREFIX)/made\n"}});
  write("automake/bin/aclocal", "#!/bin/sh\ncat \"${ACLOCAL_PATH%%:*}/libtool.m4\"\n", 0755);
  write("libtool/bin/libtoolize", "#!/bin/sh\n", 0755);
  write("libtool/share/aclocal/libtool.m4", "from the module\n");
  load("automake");
  load("libtool");
  EXPECT_EQ(made(), "from the module\n");
}

TEST_F(Tools, OneThatIsTooOldIsNamedOrReplacedByItsRecipe) {
  load_script("old", "echo gen 3.6.8");
  EXPECT_THAT(made(), HasSubstr(fmt::format("gen@3.7: ({} is 3.6.8), for app\n", path("old/bin/gen").string())));
  package("generator", "programs = ['gen']\n[build]\nsystem = 'copy'\n", {{"bin/gen", "#!/bin/sh\necho built\n"}},
          "3.8");
  EXPECT_EQ(made(), "built\n");
}

TEST_F(Tools, AWrapperThatWorksOnlyInTheCallersShellIsPassedOver) {
  load_script("plain", "echo gen 3.8");
  load_script("shims", "exec " + write("home/.versions/gen", "#!/bin/sh\necho gen 3.11\n", 0755).string());
  EXPECT_EQ(made(), "gen 3.8\n");
}

TEST_F(Tools, ItFindsASiblingPrefixByARunPathThroughALink) {
  fs::create_directory_symlink(path("modules"), path("apps"));
  compile_with_sibling("modules/gen/bin/gen", "puts(text());", {"-Wl,-rpath," + path("apps/sibling/lib").string()});
  load("modules/gen");
  EXPECT_EQ(made(), "gen 3.9\n");
}

TEST_F(Tools, ItGetsFromTheCallersLibraryPathWhatItNeedsAndNoMore) {
  compile_with_sibling("modules/gen/bin/gen", "puts(text());");
  write("modules/sibling/lib/libother.so", "");
  package("app", std::string(built_by_make) + "tools = ['gen@3.7:']\n",
          {{"Makefile", "all:\ninstall:\n\t(gen; ls $$LD_LIBRARY_PATH) >$(PREFIX)/made\n"}});
  load("modules/gen");
  environment["LD_LIBRARY_PATH"] = path("modules/sibling/lib");
  EXPECT_EQ(made(), "gen 3.9\nlibsibling.so\n");
}

TEST_F(Tools, AnInterpretersModulesFindTheirLibraries) {
  compile("modules/sibling/lib/libsibling.so", "", {"-shared"});
  const fs::path plug_in = path("modules/gen/lib/gen3.9/lib-dynload/zlib.so");
  compile(plug_in, "",
          {"-shared", "-Wl,--no-as-needed,-rpath," + path("modules/sibling/lib").string(), "-Lmodules/sibling/lib",
           "-lsibling"});
  compile("modules/gen/bin/gen",
          fmt::format("#include <dlfcn.h>\n#include <stdio.h>\nint main() {{ puts(dlopen(\"{}\", RTLD_NOW) ? \"3.9\" : "
                      "dlerror()); }}",
                      plug_in.string()),
          {"-ldl"});
  load("modules/gen");
  EXPECT_EQ(made(), "3.9\n");
}

TEST_F(Tools, ACompilersPassesFindTheirLibraries) {
  if (!host_has("gcc") || !host_has("g++")) GTEST_SKIP() << "needs GCC";
  const std::string real_pass(trim(run({"gcc", "-print-prog-name=cc1"}).out));
  compile_with_sibling("modules/gcc/libexec/cc1", fmt::format(R"(text(); execv("{}", v);)", real_pass));
  for (const std::string name : {"gcc", "g++"}) {
    write("modules/gcc/bin/" + name,
          fmt::format("#!/bin/sh\nexec /usr/bin/{} -B{}/ \"$@\"\n", name, path("modules/gcc/libexec").string()), 0755);
  }
  package("app", built_by_make,
          {{"a.c", "int a;"}, {"Makefile", "all: a.o\ninstall:\n\techo compiled >$(PREFIX)/made\n"}});
  load("modules/gcc");
  environment["LD_LIBRARY_PATH"] = path("modules/sibling/lib");
  EXPECT_EQ(made(), "compiled\n");
}

TEST_F(Tools, AMirrorServesAHostThatLacksThem) {
  package("generator", "programs = ['gen']\n[build]\nsystem = 'copy'\ntools = ['inner']\n",
          {{"bin/gen", "#!/bin/sh\necho built\n"}}, "3.8");
  package("innermost", "programs = ['inner']\n[build]\nsystem = 'copy'\n", {{"bin/inner", "#!/bin/sh\n"}});
  load_script("module", "echo gen 3.9");
  write("module/bin/inner", "#!/bin/sh\n", 0755);
  ASSERT_EQ(cairn({"fetch", "app", "--to", "mirror"}).status, 0);

  remove_tree(path("module"));
  remove_tree(path("upstream"));
  environment["CAIRN_MIRROR"] = path("mirror");
  EXPECT_EQ(made(), "built\n");
}

TEST_F(Tools, ALockFileNeedsNoRecipeOfATool) {
  package("generator", "programs = ['gen']\n[build]\nsystem = 'copy'\n", {{"bin/gen", "#!/bin/sh\necho built\n"}},
          "3.8");
  ASSERT_EQ(cairn({"plan", "app", "--lock", "a.lock"}).status, 0);
  for (const char* name : {"repo/app", "repo/generator"}) remove_tree(path(name));
  const Result result = cairn({"install", "--lock", "a.lock"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_EQ(read_file(location_of(*this, "app") / "made"), "built\n");
}

}  // namespace
}  // namespace cairn
