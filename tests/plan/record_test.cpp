#include "plan/hash.hpp"
#include "plan/lock_file.hpp"
#include "plan/placeholders.hpp"
#include "solve/planning.hpp"

namespace cairn {
namespace {

class PlanRecord : public Planning {
 protected:
  PlanRecord() {
    recipe("app", R"(depends = ["mpi", "vendor", { spec = "gen", kind = "build" }]
device_code = true
[variants.fabrics]
values = ["ofi", "ucx"]
multi = true
default = ["ucx"]
[build]
system = "make"
patches = ["fix.patch"])");
    texts["app/fix.patch"] = "--- a\n+++ b\n";
    recipe("openmpi", R"(provides = ["mpi"])");
    recipe("gen", R"(depends = ["zlib"])");
    recipe("zlib", "[variants.fast]\ndefault = false");
    external("vendor@2", "/opt/vendor");
  }

  Plan whole() { return plan("app amdgpu_target=gfx90a,gfx942 cflags=-g"); }

  /// Whether the hash of `app` changes when one text is edited.
  bool is_hashed(const std::string& file, const std::string& from, const std::string& to) {
    const std::string before = whole().at("app").hash;
    const std::string text = texts.at(file);
    EXPECT_TRUE(contains(text, from)) << from;
    texts[file] = replace_all(text, from, to);
    const std::string after = whole().at("app").hash;
    texts[file] = text;
    return after != before;
  }
};

TEST_F(PlanRecord, IsReadableAndNeverChanges) {
  const Plan result = plan("zlib");
  const std::string checksum(64, 'a');
  EXPECT_EQ(join(hash_record(result, result.at("zlib")), "\n"), R"(cairn-package 1
package "zlib@1.0"
variant.fast ["false"]
compiler ["gcc@12.2.0","/opt/gcc-12.2.0/cc","/opt/gcc-12.2.0/c++"]
target ["zen3","-march=znver3 -mtune=znver3"]
sources [{"sha256":")" + checksum + R"("}]
build.system "make")");
  // printf abc | sha256sum | xxd -r -p | base32
  EXPECT_EQ(hash_of({"abc"}), "xj4bnp4pahh6uqkbidpf");
}

TEST_F(PlanRecord, CoversWhatIsBuiltAndNothingElse) {
  EXPECT_TRUE(is_hashed("app/fix.patch", "+++ b", "+++ c"));
  EXPECT_TRUE(is_hashed("zlib", "aaaa\"", "aaab\""));
  EXPECT_TRUE(is_hashed("app", "[build]", "[build]\nargs = [\"V=1\"]"));
  EXPECT_TRUE(is_hashed("app", "summary", "proof = [{ file = \"bin/app\" }]\nsummary"));
  EXPECT_FALSE(is_hashed("app", "file:///", "https://mirror.example/"));
  EXPECT_FALSE(is_hashed("app", "summary = \"A", "# a comment\nsummary = \"Another"));
  EXPECT_FALSE(is_hashed("app", "[build]", "[cost]\ncpu_seconds = 9\n[stack]\nomit = [\"doc\"]\n[build]"));
  EXPECT_FALSE(is_hashed("app", "version = \"1.0\"", "version = \"1.0\"\nuntested = true"));

  const std::string before = whole().at("app").hash;
  site.root = "/elsewhere";
  site.jobs = 64;
  recipe("zlib", "[variants.fast]\ndefault = false", {"0.9", "1.0"});
  EXPECT_EQ(whole().at("app").hash, before);
  site.packages["vendor"].externals.at(0).prefix = "/opt/moved";
  EXPECT_NE(whole().at("app").hash, before);
}

TEST_F(PlanRecord, AMergeCoversTheStackRulesOfItsParts) {
  texts["sdk"] =
      "summary = \"All\"\ndepends = [\"zlib\"]\nversions = [{ version = \"1\" }]\n[build]\nsystem = \"merge\"";
  const Plan before = plan("sdk");
  recipe("zlib", "[variants.fast]\ndefault = false\n[stack]\ninto = \"z\"");
  EXPECT_EQ(plan("sdk").at("zlib").hash, before.at("zlib").hash);
  EXPECT_NE(plan("sdk").at("sdk").hash, before.at("sdk").hash);
}

TEST_F(PlanRecord, ALockFileHoldsTheWholePlan) {
  const std::string text = lock_text(whole());
  const Plan read = parse_lock(text, "a.lock");
  EXPECT_EQ(lock_text(read), text);
  EXPECT_EQ(plan_tree(read), plan_tree(whole()));
  EXPECT_EQ(read.at("app").instructions.files.at("fix.patch"), "--- a\n+++ b\n");
  EXPECT_EQ(node_overview(read.at("app"))["variants"].dump(), R"({"fabrics":["ucx"]})");
  EXPECT_EQ(lock_text(parse_lock("\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n"), "a.lock")), text);
}

TEST_F(PlanRecord, ALockFileHoldsNoPassword) {
  texts["zlib"] = replace_all(texts["zlib"], "file:///", "https://ada:my secret@example.org/");
  EXPECT_PRED2(contains, lock_text(plan("zlib")), "https://***@example.org/zlib.tar");
  EXPECT_FALSE(contains(lock_text(plan("zlib")), "secret"));
}

TEST_F(PlanRecord, ADamagedLockFileIsRefused) {
  const auto fault = [&](const char* pointer, const Json& value) {
    Json document = Json::parse(lock_text(whole()));
    document[Json::json_pointer(pointer)] = value;
    return lines_of(error_from([&] { parse_lock(json_text(document), "a.lock"); })).at(0);
  };
  EXPECT_EQ(fault("/nodes/0/name", "../x"), "error: a.lock: '../x' cannot be a package's name");
  EXPECT_EQ(fault("/nodes/0/version", "1/2"), "error: a.lock: '1/2' cannot be a package's version");
  EXPECT_EQ(fault("/nodes/0/hash", "abc"), "error: a.lock: 'abc' cannot be a package's hash");
  EXPECT_EQ(fault("/nodes/0/name", "mpich"), "error: a.lock: app needs openmpi, which is not listed before it");
  EXPECT_EQ(fault("/roots/0", "other"), "error: a.lock: the root other is not among the packages");
  EXPECT_EQ(fault("/nodes/0/target", "zen"),
            "error: a.lock: the entry for openmpi@1.0 does not match its hash, so it has been edited");
  EXPECT_EQ(fault("/roots/0", "gen"), "error: a.lock: the file does not match its checksum, so it has been edited");
  EXPECT_EQ(fault("/nodes/0/instructions/module/set/A", "1"),
            "error: a.lock: the file does not match its checksum, so it has been edited");
  EXPECT_EQ(fault("/format", 4), "error: a.lock: format 4 is newer than this cairn, which reads up to format 3");
}

TEST_F(PlanRecord, WalksTheGraphByKindOfEdge) {
  const Plan result = whole();
  const auto names = [](const Nodes& nodes) {
    std::string text;
    for (const Node* node : nodes) text += node->name + " ";
    return text;
  };
  EXPECT_EQ(names(result.runtime_dependencies(result.at("app"))), "openmpi vendor ");
  EXPECT_EQ(names(result.build_inputs(result.at("app"))), "openmpi vendor zlib gen ");
  EXPECT_EQ(result.rooted_at(result.at("gen")).nodes.size(), 2);
}

TEST_F(PlanRecord, TellsWhetherANodeIsWhatASpecDescribes) {
  const Plan result = whole();
  const auto holds = [&](const char* text) { return satisfies(result, result.at("app"), parse_spec(text, {})); };
  for (const char* text : {"app@1 %gcc@12", "app fabrics=ucx target=x86_64:", "app ^mpi ^zlib~fast", "app~~fast",
                           "app amdgpu_target=mi250x", "app cflags=-g"}) {
    EXPECT_TRUE(holds(text)) << text;
  }
  for (const char* text : {"zlib", "app@2", "app%clang", "app fabrics=none", "app target=x86_64", "app ^zlib+fast",
                           "app++fast", "app amdgpu_target=gfx908", "app cflags=-O2", "app/0"}) {
    EXPECT_FALSE(holds(text)) << text;
  }
}

TEST_F(PlanRecord, FillsInPlaceholders) {
  const Plan result = whole();
  Placeholders placeholders(result, result.at("app"), {{"app", "/p/{app}"}, {"openmpi", "/p/mpi"}, {"zlib", "/p/z"}});
  placeholders.set("file:a.cfg", "/stage/a.cfg");
  EXPECT_EQ(
      placeholders.expand("{prefix} {mpi} {zlib} {version:mpi} {variant:fabrics} {amdgpu_target:cmake} {file:a.cfg}"),
      "/p/{app} /p/mpi /p/z 1.0 ucx gfx90a;gfx942 /stage/a.cfg");
  EXPECT_EQ(placeholders.expand("${prefix} a{2,3} f() { x; } {} {{zlib}} {"),
            "${prefix} a{2,3} f() { x; } {} {/p/z} {");
  EXPECT_EQ(error_from([&] { placeholders.expand("{zlip}"); }),
            "error: the recipe of app uses {zlip}, which has no value here\nhint: did you mean 'zlib'?");
}

TEST_F(PlanRecord, TheGccInstallationIsKnownOutsideBuildsToo) {
  const Plan result = whole();
  Node app = result.at("app");
  app.compiler.gcc_install_dir = "/gcc/12";
  EXPECT_EQ(Placeholders(result, app, {}).expand("{gcc_install_dir}"), "/gcc/12");
}

}  // namespace
}  // namespace cairn
