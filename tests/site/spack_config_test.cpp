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
    EXPECT_EQ(spec_texts(site.packages.at("all").prefer), "%aocc@3.1.0 | %gcc");
    EXPECT_EQ(spec_texts(site.packages.at("ucx").prefer), "~cuda+rocm | @1.10");
    EXPECT_EQ(spec_texts(site.packages.at("ucx").require), "@1.9: | %gcc");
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
    spec: cce@17.0.0
    paths: {cc: cc}
)");
  EXPECT_EQ(compiler_names(site), "gcc@8.3.1 aocc@3.1.0");
  EXPECT_EQ(site.compilers.at(1).cxx, "/usr/bin/g++-8");
  EXPECT_EQ(site.compilers.at(0).fc, "");
  EXPECT_EQ(site.compilers.at(0).flags,
            (std::map<std::string, std::string>{{"cflags", "-O2 -g"}, {"ldflags", "-Wl,-rpath,/opt/lib64"}}));
  EXPECT_EQ(site.ignored,
            Strings{host.path("compilers.yaml:13:3: cce@17.0.0, which is not gcc, clang or aocc").string()});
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
      {whole + "      buildable: false\n",
       "6:7: 'buildable' is in an entry of 'externals:', but belongs under a package's name"},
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
      {"packages:\n  ucx: {}\n  ucx: {}\n", "3:3: 'ucx' appears twice in one mapping"},
      {"packages:\n  ucx:\n    buildabel: no\n", "3:5: unknown key 'buildabel' under a package's name"},
      {"packages:\n  ucx:\n    buildable: never\n", "3:5: 'buildable' must be true or false, but is 'never'"},
      {"packages:\n  ucx:\n    externals:\n    - spec: ucx@1\n", "4:7: this entry of 'externals' has no 'prefix'"},
      {"packages:\n  ucx:\n    externals:\n    - spec: ucx@1\n        prefix: /u\n",
       "5:15: this is not valid YAML: illegal map value"},
      {"packages:\n  ucx:\n    require:\n    - any_of: [+a, +b]\n",
       "4:7: cairn does not support 'any_of' in Spack's 'require'"}};
  for (const auto& [text, message] : faults) {
    EXPECT_EQ(lines_of(host.error_in("p.yaml", text)).front(), "error: p.yaml:" + message);
  }
}

TEST(SpackConfig, RefusesNothingOfAPackageWithoutARecipe) {
  const SampleHost host;
  EXPECT_EQ(host.site_with("p.yaml", "packages:\n  emacs:\n    conflict: [+gui]\n").ignored,
            Strings{host.path("p.yaml:3:5: emacs, for which there is no recipe").string()});
}

TEST(SpackConfig, StopsAliasesThatExpandWithoutEnd) {
  EXPECT_EQ(SampleHost().error_in("p.yaml", "packages: &a\n  ucx: *a\n"),
            "error: p.yaml: the file expands to more than 200000 values or 32 levels");
}

}  // namespace
}  // namespace cairn
