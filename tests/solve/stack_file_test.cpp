#include "solve/stack_file.hpp"

#include <gmock/gmock.h>

#include "base/json.hpp"
#include "solve/spack_condition.hpp"
#include "solve/spack_environment.hpp"
#include "support/stacks.hpp"

namespace cairn {
namespace {

using testing::HasSubstr;

std::string stack_file_error(const std::string& text) {
  return lines_of(error_from([&] { parse_stack_file(text, "s.toml"); })).at(0);
}

const Host login_node{.environment = {{"GPU", "1"}}, .name = "login7", .cpu_target = "zen3"};

Strings environment_specs(const std::string& text) {
  return texts_of(parse_spack_environment(text, "spack.yaml", login_node).entries,
                  [](const StackEntry& entry) { return entry.spec.str(); });
}

TEST(StackFile, GivesEachSpecItsLine) {
  const StackFile file =
      parse_stack_file("\xEF\xBB\xBF# ours\r\nspecs = [\r\n\t\"a+x\",\r\n\r\n  \"b ^c\",\r\n]\r\n", "s.toml");
  ASSERT_EQ(file.entries.size(), 2);
  EXPECT_EQ(file.entries[1].spec.str(), "b ^c");
  EXPECT_EQ(file.entries[1].spec.place.str(), "s.toml:5:3");
  EXPECT_EQ(error_from([] { parse_stack_file("specs = []", "s.toml"); }),
            "error: s.toml: the stack file lists no specs\n"
            R"(hint: a stack file is TOML, such as: specs = ["rocm amdgpu_target=gfx90a", "openmpi+rocm"])");
}

TEST(StackFile, APartitionDescribesOneKindOfNode) {
  const auto with = [](const std::string& spec) { return "specs = ['a']\n[partitions.p]\nspec = '" + spec + "'"; };
  EXPECT_EQ(parse_stack_file(with(" target=ZNVER3  amdgpu_target=MI250X"), "").partitions.at(0).spec.str(),
            "target=zen3 amdgpu_target=gfx90a");
  const std::string start = "error: s.toml:3:8: the spec of the partition p ";
  EXPECT_EQ(stack_file_error(with("rocm target=zen3")), start + "names a package or a version");
  EXPECT_EQ(stack_file_error(with("target=zen2:")), start + "allows several CPU targets");
  EXPECT_EQ(stack_file_error(with("amdgpu_target=native")), start + "does not name its GPUs");
  EXPECT_THAT(stack_file_error(with("target=zen33")), HasSubstr("s.toml:3:8"));
  EXPECT_THAT(stack_file_error("specs = ['a']\npartitions.'../x'.spec = ''"),
              HasSubstr("cannot be a partition's name"));
  EXPECT_THAT(stack_file_error("[partitions.p]\nspec = ''\n[partitions.q]\nspec = ''\nspecs = ['a']"),
              HasSubstr("lists no specs for the partition p"));
}

TEST(StackFile, ASuffixIsOnePlainWord) {
  const auto with = [](const std::string& suffix) { return "specs = [{ spec = 'a', suffix = '" + suffix + "' }]"; };
  EXPECT_EQ(parse_stack_file(with("-gpu_2.x"), "").entries.at(0).suffix, "gpu_2.x");
  for (const char* suffix : {"", "a/b", "a b", "$x", "a+b", ".a", "\")os.exit("})
    EXPECT_THAT(stack_file_error(with(suffix)), HasSubstr("cannot be a module's suffix")) << suffix;
}

TEST(SpackEnvironment, SpellsOutDefinitionsAndMatrices) {
  EXPECT_EQ(environment_specs(R"(
spack:
  definitions:
  - compilers: [gcc@12]
  - compilers: [clang]
    when: env.get("GPU", "") == "1"
  - compilers: [xl]
    when: arch.satisfies('target=ppc64le:')
  - unused: [a]
    when: re.match('x', os)
  - mpis: [openmpi@5 ^ucx, mpich]
  - none: []
  specs:
  - $none
  - matrix:
    - [$%compilers]
    - [$mpis]
    exclude: [openmpi@5%clang]
  - matrix: [[osu], [$^mpis], [+rocm, ~rocm]]
    exclude: ['~rocm ^mpich', ^ucx]
  - group: tools
    specs: [zlib]
)"),
            (Strings{"openmpi@5 %gcc@12 ^ucx", "mpich %gcc@12", "mpich %clang", "osu+rocm ^mpich", "zlib"}));
}

TEST(SpackEnvironment, SaysWhatItCannotRead) {
  const std::map<std::string, std::string> cases = {
      {"packages: {}", "spack.yaml: this is not a Spack environment"},
      {"spack:\n  specs: []", "lists no specs"},
      {"spack:\n  definitions: [mpis: [a]]\n  specs: [$mpi]",
       "3:11: no list 'mpi' is defined above this\nhint: did you mean 'mpis'?"},
      {"spack:\n  definitions: [a: [$a]]\n  specs: [$a]", "no list 'a' is defined above this"},
      {"spack:\n  specs:\n  - matrix: [[a], [b]]", "the matrix combines two packages, a and b"},
      {"spack:\n  specs:\n  - zlib@1.2:", "needs quotes"},
      {"spack:\n  specs: [a]\n  develop: {a: {spec: a}}", "--source NAME=DIR"},
      {"spack:\n  specs: [a]\n  concretizer: {unify: sometimes}", "must be true, false or when_possible"},
      {"spack:\n  definitions: [{a: [b], when: os == 'rhel8'}]\n  specs: [$a]", "from 'os == 'rhel8'' on"}};
  for (const auto& it : cases) EXPECT_THAT(error_from([&] { environment_specs(it.first); }), HasSubstr(it.second));
}

TEST(SpackEnvironment, DecidesWhenAsPythonWould) {
  for (const char* condition : {"True", "'GPU' in env and not 'CPU' in env", "'CPU' not in env", "env['GPU'] != '0'",
                                "'login' in hostname", "target in ['zen2', 'zen3']", "env.get('CPU') == None",
                                "False and False or platform == 'linux'", "arch.satisfies('x86_64:')"})
    EXPECT_TRUE(spack_condition_holds(condition, {}, login_node)) << condition;
  for (const char* condition : {"False", "env.get('CPU')", "env.get('CPU') == ''", "False and (False or True)",
                                "not target == 'zen3'", "arch.satisfies('platform=darwin')"})
    EXPECT_FALSE(spack_condition_holds(condition, {}, login_node)) << condition;
}

/// `app` needs `lib`, which has the variant `fast`.
class Deploying : public testing::Test, protected Workspace {
 protected:
  Deploying() {
    greeting_package(*this, "lib", "variants.fast = { default = false }");
    greeting_package(*this, "app", "depends = ['lib']\nvariants.debug = { default = false }");
    greeting_package(*this, "tool");
  }

  /// A line for each plan: its partition, and its packages with their true variants and their suffixes.
  Strings plans(const std::string& file, const std::string& text) const {
    const Json whole = Json::parse(cairn_says(*this, {"plan", "--json", "--file", write(file, text)}));
    Strings lines;
    for (const Json& plan : whole.value("plans", Json::array({whole}))) {
      std::string line = plan.value("partition", "");
      for (const Json& node : plan.at("nodes")) {
        line += " " + node.at("name").get<std::string>();
        for (const auto& variant : node.at("variants").items())
          line += variant.value() == true ? "+" + variant.key() : "";
        if (const std::string suffix = plan.value("suffixes", Json::object()).value(node.at("name"), "");
            !suffix.empty())
          line += "/" + (suffix.size() == 7 ? "HASH" : suffix);
      }
      lines.emplace_back(trim(line));
    }
    return lines;
  }
};

TEST_F(Deploying, APartitionConstrainsOnlyThePackagesThatItConcerns) {
  EXPECT_EQ(plans("s.toml", "specs = ['app', 'tool']\npartitions.a.spec = '+debug'\npartitions.b.spec = '^lib+fast'"),
            (Strings{"a lib app+debug tool", "b lib+fast app tool"}));
  write("s.toml", "specs = ['app']\npartitions.a.spec = 'amdgpu_targets=gfx90a'");
  EXPECT_THAT(cairn({"plan", "--file", "s.toml"}).err, HasSubstr("did you mean 'amdgpu_target'?"));
  write("s.toml", "specs = ['app target=zen2']\npartitions.a.spec = 'target=zen'");
  EXPECT_THAT(cairn({"plan", "--file", "s.toml"}).err,
              testing::AllOf(HasSubstr("partition a: "), HasSubstr("s.toml:1:"), HasSubstr("s.toml:2:")));
}

TEST_F(Deploying, ASuffixedSecondBuildSharesTheFilesOtherChoices) {
  EXPECT_EQ(plans("s.toml", "specs = ['lib+fast', 'app', 'tool', { spec = 'app+debug', suffix = 'debug' }]"),
            (Strings{"lib+fast app tool", "lib+fast app+debug/debug"}));
}

TEST_F(Deploying, AnEnvironmentBringsItsOwnConfigurationAndIncludedLists) {
  write("env/common.yaml", "definitions:\n- ours: [app]\npackages:\n  lib:\n    variants: +fast\n");
  const std::string text =
      "spack:\n  include: [common.yaml]\n  specs: [$ours]\n  view: false\n"
      "  packages:\n    app:\n      require: +debug\n";
  EXPECT_EQ(plans("env/spack.yaml", text), Strings{"lib+fast app+debug"});
  EXPECT_EQ(plans("env/spack.yaml", "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n\r\n")),
            Strings{"lib+fast app+debug"});
  cairn_says(*this, {"install", "--file", "env/spack.yaml"});
  EXPECT_EQ(cairn_says(*this, {"run", "app+debug", "^lib+fast", "--", "app"}), "app 1.0");
}

TEST_F(Deploying, UnifyMeansWhatItDoesInSpack) {
  const std::string start = "specs = ['lib+fast', 'app', 'lib~fast']\nunify = ";
  EXPECT_THAT(error_from([&] { plans("s.toml", start + "true"); }), HasSubstr("s.toml:1:"));
  EXPECT_EQ(plans("s.toml", start + "'when_possible'"), (Strings{"lib+fast app", "lib/HASH"}));
  EXPECT_EQ(plans("s.toml", start + "false"), (Strings{"lib+fast", "lib app", "lib/HASH"}));
  cairn_says(*this, {"install", "--file", "s.toml"});
  EXPECT_EQ(module_of(*this, "lib"), module_of(*this, "lib+fast"));
}

}  // namespace
}  // namespace cairn
