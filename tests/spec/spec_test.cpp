#include "spec/spec.hpp"

#include <random>

#include <gtest/gtest.h>

#include "support/workspace.hpp"

namespace cairn {
namespace {

std::string canonical(std::string_view text) {
  Strings specs;
  for (const Spec& spec : parse_specs(text, {"command line"})) specs.push_back(spec.str());
  return join(specs, " | ");
}

std::string spec_error(std::string_view text) {
  return error_from([&] { parse_specs(text, {"command line"}); });
}

/// The status, and the message without the text and its caret.
std::string verdict(std::string_view text) {
  try {
    return canonical(text);
  } catch (const Error& error) {
    return fmt::format("{} {}", static_cast<int>(error.fault()), lines_of(error.what()).front());
  }
}

TEST(Spec, ReadsTheLineFromAmdsGuide) {
  const Spec spec = parse_spec(
      "openmpi@4.0.5+cxx %aocc@3.1.0 target=zen3 fabrics=xpmem,knem,ucx,mxm,hcoll ^xpmem@2.6.5-36%gcc@8.3.1 target=zen "
      "^knem@1.1.4%gcc@8.3.1 target=zen ^ucx@1.9.0%gcc@8.3.1 target=zen",
      {});
  EXPECT_EQ(spec.root.variants, (Variants{{"cxx", {"true"}}, {"fabrics", {"hcoll", "knem", "mxm", "ucx", "xpmem"}}}));
  EXPECT_EQ(spec.str(),
            "openmpi@4.0.5+cxx fabrics=hcoll,knem,mxm,ucx,xpmem %aocc@3.1.0 target=zen3 ^xpmem@2.6.5-36 %gcc@8.3.1 "
            "target=zen ^knem@1.1.4 %gcc@8.3.1 target=zen ^ucx@1.9.0 %gcc@8.3.1 target=zen");
}

TEST(Spec, ReadsVersions) {
  EXPECT_EQ(canonical("ucx @ 1.6, 1.2:1.4"), "ucx@1.2:1.4,1.6");
  EXPECT_EQ(canonical("ucx@=1.2"), "ucx@=1.2");
  EXPECT_EQ(canonical("ucx@1.13: cm=x"), "ucx@1.13: cm=x");
  EXPECT_EQ(canonical("ucx@:"), "ucx");
}

TEST(Spec, ReadsVariants) {
  EXPECT_EQ(canonical("rocBLAS+a~b -c +MLX5-dv d=True e=false"), "rocblas+a~b~c+d~e+mlx5_dv");
  EXPECT_EQ(canonical("ucx ++a ~~b --c build-type==Release"), "ucx++a~~b~~c build_type==Release");
  EXPECT_EQ(canonical("ucx f:='b, a' g=b, a +x +x"), "ucx+x f=a,b g=a,b");
}

TEST(Spec, ReadsCompilersInBothOfSpacksSyntaxes) {
  for (const char* text : {"a%gcc@12", "a % gcc @12", "a %c,cxx=gcc@12", "a %c=gcc@12 %fortran=gcc", "a %%gcc@12",
                           "a %[virtuals=c,cxx] gcc@12"}) {
    EXPECT_EQ(canonical(text), "a %gcc@12") << text;
  }
  EXPECT_EQ(canonical("a %llvm@19 @2"), "a@2 %clang@19");
}

TEST(Spec, ReadsArchitecturesAndFlags) {
  EXPECT_EQ(canonical("a arch=linux-centos8-zen"), "a target=zen");
  EXPECT_EQ(canonical("a platform=linux os=rhel9 target=X86_64:"), "a target=x86_64:");
  EXPECT_EQ(canonical(R"(a cflags="-O2 -g" cflags=-DX=1 ldflags=-Wl,-z,now^b)"),
            R"(a cflags="-O2 -g -DX=1" ldflags=-Wl,-z,now ^b)");
}

TEST(Spec, KeepsAListOfGpuTargetsTogether) {
  EXPECT_EQ(canonical("a amdgpu_target=gfx90a:xnack+,gfx942 +b"), "a+b amdgpu_target=gfx90a:xnack+,gfx942");
  EXPECT_EQ(canonical("a amdgpu_target=gfx90a;gfx942^b"), R"(a amdgpu_target="gfx90a;gfx942" ^b)");
  EXPECT_EQ(canonical("a amdgpu_target=gfx90a:xnack- MI300X , gfx1100 miopen"),
            R"(a amdgpu_target="gfx90a:xnack- MI300X , gfx1100" | miopen)");
}

TEST(Spec, ReadsDependenciesHashesAndSeveralSpecs) {
  EXPECT_EQ(canonical("a ^b+x c/ab12 /cd ^/ef"), "a ^b+x | c /ab12 | /cd ^/ef");
  EXPECT_EQ(canonical("a ^mpi=mpich ^[virtuals=blas] b"), "a ^mpich ^b");
  EXPECT_EQ(canonical("a \\\n\t^b\r\n"), "a ^b");
}

TEST(Spec, AConditionNeedsNoName) {
  EXPECT_EQ(parse_spec("", {}).str(), "");
  EXPECT_EQ(parse_spec("target=aarch64 @1.13: +rocm ^hip@6:", {}).str(), "@1.13:+rocm target=aarch64 ^hip@6:");
  EXPECT_EQ(parse_spec("^llvm@19", {}).str(), "^llvm@19");
}

TEST(Spec, PointsAtTheCharacter) {
  EXPECT_EQ(spec_error("ucx@ +rocm"), "error: command line: expected a version\n  ucx@ +rocm\n       ^");
  EXPECT_EQ(spec_error("ucx@1,3:2"),
            "error: command line: the range 3:2 is empty\n  ucx@1,3:2\n        ^\nhint: did you mean 2:3?");
  EXPECT_EQ(spec_error("a x='é' $"), "error: command line: unexpected '$'\n  a x='é' $\n          ^");
  EXPECT_EQ(error_from([] {
              parse_spec("hip rocm", {"r.toml", 3, 9});
            }),
            "error: r.toml:3:9: expected one spec, but a second starts here\n  hip rocm\n      ^\n"
            "hint: a dependency starts with '^', and a variant with '+' or '~'");
}

TEST(Spec, NamesTypographicCharacters) {
  EXPECT_EQ(spec_error("ucx –rocm"),
            "error: command line: found a typographic dash (en dash, U+2013)\n  ucx –rocm\n      ^\n"
            "hint: type a plain hyphen (-) in its place");
  EXPECT_EQ(verdict("ucx cflags=“-O2 -g”"), "2 found a typographic quote (U+201C)");
  EXPECT_EQ(verdict("ucx cflags='—O2'"), "2 found a typographic dash (em dash, U+2014)");
  EXPECT_EQ(verdict("ucx\u00a0+rocm"), "2 found a no-break space (U+00A0)");
}

TEST(Spec, MalformedTextHasStatus2) {
  EXPECT_EQ(verdict(" "), "2 expected a spec");
  EXPECT_EQ(verdict("a ^"), "2 expected a package's name");
  EXPECT_EQ(verdict("a %"), "2 expected a compiler's name");
  EXPECT_EQ(verdict("a +"), "2 expected a variant's name");
  EXPECT_EQ(verdict("a x="), "2 expected a value for 'x'");
  EXPECT_EQ(verdict("a x = 1"), "2 unexpected '='");
  EXPECT_EQ(verdict("a x='1"), "2 this quote is never closed");
  EXPECT_EQ(verdict("a@1@2"), "2 the version is given twice");
  EXPECT_EQ(verdict("a+x~x"), "2 the variant 'x' is given twice, with different values");
  EXPECT_EQ(verdict("a target=zen arch=linux-rhel8-zen2"), "2 'arch' is given twice, with different values");
  EXPECT_EQ(verdict("rocm/6.4.3"), "2 '/' introduces a hash");
  EXPECT_EQ(verdict("rocm-6.4.3"), "2 unexpected '.'");
}

TEST(Spec, WhatOnlySpackSupportsIsRefusedByName) {
  const std::map<std::string, std::string> refused = {
      {"a@git.main=1.2", "git versions"},
      {"a@" + std::string(40, 'c'), "git versions"},
      {"builtin.a", "namespaces"},
      {"./spec.json", "spec files"},
      {"a ^b/spec.yaml", "spec files"},
      {"a dev_path=/src", "dev_path="},
      {"a x=*", "wildcard values"},
      {"a cflags==-O2", "propagation of flags (cflags==)"},
      {"a ^[deptypes=link] b", "edge attribute [deptypes=]"},
      {"a %[when=+x] gcc", "edge attribute [when=]"},
      {"a %mpi=mpich", "direct dependencies (%mpi=)"},
      {"a %c=clang %fortran=gcc", "several compilers or direct dependencies for one package"},
      {"a arch=darwin-sonoma-m1", "platform 'darwin'"}};
  for (const auto& [text, what] : refused) EXPECT_EQ(verdict(text), "1 cairn does not support Spack's " + what);
}

TEST(Spec, WhateverParsesPrintsAsTextThatParsesAlike) {
  const Strings tokens = {" ", " ", "a", "b-c", "@",  "1.2", ":",        ",",        "=",      "+",  "~",
                          "-", "%", "^", "/",   "\"", "'",   " cflags=", " target=", "gfx90a", "\\", " test_target="};
  std::mt19937 random(1);
  int parsed = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text;
    for (auto left = random() % 7; left > 0; --left) text += tokens[random() % tokens.size()];
    std::string printed;
    if (error_from([&] { printed = parse_spec(text, {}).str(); }) != "no error") continue;
    EXPECT_EQ(parse_spec(printed, {}).str(), printed) << text;
    ++parsed;
  }
  EXPECT_GT(parsed, 500);
}

}  // namespace
}  // namespace cairn
