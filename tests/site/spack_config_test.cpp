#include <gtest/gtest.h>

#include "sample_host.hpp"

namespace cairn {
namespace {

constexpr const char* spack_packages = R"(# The site's own.
packages:
  all:
    compiler: [aocc@3.1.0, gcc]
    providers:
      mpi: [openmpi, mpich@4]
    permissions: {group: staff}

  hcoll:
    externals:
    - spec: hcoll@4.7 %gcc@8.3.1 arch=linux-centos8-zen
      prefix: ${SITE}/hcoll$UNSET
    buildable: False
  libfabric:
    externals:
    - spec: libfabric@1.15.2
      modules: [libfabric/1.15.2]
  ucx:
    version: [1.10]
    variants: +rocm ~cuda
    require:
    - "@1.9:"
    - one_of: ["%gcc"]
      message: site policy
  gcc:
    externals:
    - spec: gcc@13.2.0 languages:='c,c++,fortran'
      prefix: /opt/gcc
      extra_attributes:
        compilers: {c: /opt/gcc/bin/gcc, cxx: /opt/gcc/bin/g++, fortran: /opt/gcc/bin/gfortran}
)";

std::string spec_texts(const std::vector<Spec>& specs) {
  Strings texts;
  for (const Spec& spec : specs) texts.push_back(spec.str());
  return join(texts, " | ");
}

TEST(SpackConfig, ReadsPackagesHoweverTheyWereSaved) {
  SampleHost host;
  host.environment["SITE"] = "/opt/site";
  const std::string plain = spack_packages;
  for (const std::string& text :
       {plain, replace_all(plain, "\n", "\r"), "\ufeff" + replace_all(plain, "\n", "\r\n"), "---\n" + plain + "\t\n"}) {
    const Site site = host.site_with("packages.yaml", text);
    const PackagePolicy& hcoll = site.packages.at("hcoll");
    EXPECT_EQ(hcoll.externals.at(0).spec.str(), "hcoll@4.7 %gcc@8.3.1 target=zen");
    EXPECT_EQ(hcoll.externals.at(0).prefix, "/opt/site/hcoll$UNSET");
    EXPECT_FALSE(hcoll.buildable);
    EXPECT_EQ(site.packages.at("libfabric").externals.at(0).prefix, "");
    EXPECT_EQ(site.packages.at("libfabric").externals.at(0).modules, Strings{"libfabric/1.15.2"});
    EXPECT_EQ(spec_texts(site.packages.at("all").prefer), "%aocc@3.1.0 | %gcc");
    EXPECT_EQ(spec_texts(site.packages.at("ucx").prefer), "%gcc | ~cuda+rocm | @1.10");
    EXPECT_EQ(spec_texts(site.packages.at("ucx").require), "@1.9:");
    EXPECT_EQ(site.packages.at("ucx").rules.at(0).message, "site policy");
    EXPECT_EQ(site.packages.at("mpi").providers, (Strings{"openmpi", "mpich"}));
    EXPECT_EQ(compiler_names(site), "gcc@13.2.0");
    EXPECT_EQ(site.compilers.at(0).fc, "/opt/gcc/bin/gfortran");
    EXPECT_EQ(site.ignored.size(), 1U);
  }
}

TEST(SpackConfig, ReadsCompilers) {
  const SampleHost host;
  const Site site = host.site_with("compilers.yaml", R"(compilers:
- compiler: &gcc
    spec: gcc@=8.3.1
    paths: {cc: /usr/bin/gcc-8, cxx: /usr/bin/g++-8, f77: null, fc: None}
    flags: {cflags: -O2 -g}
    operating_system: centos8
    modules: []
    environment: {}
    extra_rpaths: [/opt/lib64]
- compiler:
    <<: *gcc
    spec: aocc@3.1.0
- compiler:
    spec: intel@19.1
    paths: {cc: cc}
)");
  EXPECT_EQ(compiler_names(site), "gcc@8.3.1 aocc@3.1.0");
  EXPECT_EQ(site.compilers.at(1).cxx, "/usr/bin/g++-8");
  EXPECT_EQ(site.compilers.at(0).fc, "");
  EXPECT_EQ(site.compilers.at(0).flags,
            (std::map<std::string, std::string>{{"cflags", "-O2 -g"}, {"ldflags", "-Wl,-rpath,/opt/lib64"}}));
  EXPECT_EQ(
      site.ignored,
      Strings{host.path("compilers.yaml:13:3: intel@19.1, which is none of gcc, clang, aocc, cce, rocmcc").string()});
}

TEST(SpackConfig, ReportsWrongIndentationAtItsLine) {
  const SampleHost host;
  const std::string start = "packages:\n  mxm:\n    externals:\n    - spec: mxm@3.7\n";
  const std::string whole = start + "      prefix: /opt/mxm\n";
  const std::map<std::string, std::string> faults = {
      {start + "    prefix: /opt/mxm\n",
       "5:5: 'prefix' is under a package's name, but belongs in an entry of 'externals:'"},
      {start + "  prefix: /opt/mxm\n",
       "5:3: 'prefix' is among the packages' names, but belongs in an entry of 'externals:'"},
      {whole + "hcoll:\n  buildable: false\n",
       "6:1: the package 'hcoll' is at the top of the file, but belongs directly under 'packages:'"},
      {whole + "    ucx:\n      buildable: false\n",
       "6:5: the package 'ucx' is under a package's name, but belongs directly under 'packages:'"},
      {start + "    modules: [mxm]\n",
       "5:5: 'modules' is under a package's name, but belongs in an entry of 'externals:'"},
      {"compilers:\n- compiler:\n  spec: gcc@8\n",
       "3:3: 'spec' is beside 'compiler:', but belongs under '- compiler:'"}};
  for (const auto& [text, message] : faults) {
    EXPECT_EQ(host.error_in("p.yaml", text), "error: p.yaml:" + message + "\nhint: check this line's indentation");
  }
}

TEST(SpackConfig, DropsNothingInSilence) {
  const SampleHost host;
  const std::map<std::string, std::string> faults = {
      {"packages:\n\tucx: {}\n", "2: this line is indented with a tab, which YAML forbids"},
      {"  packages:\n    ucx: {}\nhcoll: {}\n", "3: this line is indented less than the first"},
      {"packages:\n  ucx:\u00a0{}\n", "2: found a no-break space (U+00A0)"},
      {"packages: {}\n---\ncompilers: []\n", "2: a second YAML document starts here"},
      {"packages:\n  ucx:\n    version: [1]\n    version: [2]\n", "4:5: 'version' appears twice in one mapping"},
      {"packages:\n  ucx:\n    buildabel: no\n", "3:5: unknown key 'buildabel' under a package's name"},
      {"packages:\n  ucx:\n    externals:\n    - spec: ucx@1\n        prefix: /u\n",
       "5:15: this is not valid YAML: illegal map value"}};
  for (const auto& [text, message] : faults) {
    EXPECT_EQ(lines_of(host.error_in("p.yaml", text)).front(), "error: p.yaml:" + message);
  }
}

TEST(SpackConfig, ReadsAnEnvironmentAfterWhatItIncludes) {
  const SampleHost host;
  const auto prefer = [](const char* version) {
    return fmt::format("packages:\n  ucx:\n    version: [{}]\n", version);
  };
  host.write("env/first.yaml", prefer("2") + "include: [spack.yaml]\n");
  host.write("env/scope/packages.yaml", prefer("3"));
  const Site site = host.site_with("env/spack.yaml", R"(spack:
  specs: [emacs]
  view: false
  include:
  - $env/first.yaml
  - path: scope
  - {path: absent.yaml, optional: true}
  packages:
    ucx: {version: [1]}
)");
  EXPECT_EQ(spec_texts(site.packages.at("ucx").prefer), "@1 | @2 | @3");
  EXPECT_EQ(site.ignored, Strings{host.path("env/spack.yaml:3:3: the section 'view'").string()});
  EXPECT_EQ(load_site({.configs = {host.path("env/scope")}}, host.environment).packages.at("ucx").prefer.size(), 1U);
}

TEST(SpackConfig, KeepsOfAnExternalWhatBearsOnAPlan) {
  const Site site = SampleHost().site_with("p.yaml", R"(packages:
  mpi:
    externals:
    - spec: openmpi@4.1.6 schedulers=slurm patches=0a1b2c arch=linux-rhel8-piledriver %gcc@12 %gmake ^hwloc@2
      prefix: /opt/ompi
      extra_attributes:
        environment: {set: {A: b}, append_path: {PATH: /last}, prepend_path: {PATH: /first}, unset: [C]}
  hsa-rocr-dev:
    paths: {hsa-rocr-dev@6.0.3: /opt/rocm-6.0.3}
  hip:
    externals:
    - {spec: hip@6.0.3+rocm, prefix: /opt/rocm-6.0.3/hip}
    - {spec: hip@6.0.3 platform=darwin, prefix: /Applications}
)");
  const auto declared = [&](const char* name) { return texts_of(site.packages.at(name).externals, &External::str); };
  EXPECT_EQ(declared("openmpi"), Strings{"openmpi@4.1.6+slurm %gcc@12 at /opt/ompi"});
  EXPECT_EQ(site.packages.at("openmpi").externals.at(0).environment, (StringMap{{"A", "b"}, {"PATH", "/first:/last"}}));
  EXPECT_EQ(declared("rocr"), Strings{"rocr@6.0.3 at /opt/rocm-6.0.3"});
  EXPECT_EQ(declared("hip"), Strings{"hip@6.0.3 gpu=amd at /opt/rocm-6.0.3"});
  EXPECT_EQ(declared("rocm"), Strings{"rocm@6.0.3 at /opt/rocm-6.0.3"});
}

TEST(SpackConfig, StopsAliasesThatExpandWithoutEnd) {
  EXPECT_EQ(SampleHost().error_in("p.yaml", "packages: &a\n  ucx: *a\n"),
            "error: p.yaml: the file expands to more than 200000 values or 32 levels");
}

}  // namespace
}  // namespace cairn
