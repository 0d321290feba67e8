#include <gtest/gtest.h>
#include <unistd.h>

#include "sample_host.hpp"
#include "site/host_survey.hpp"
#include "site/limits.hpp"

namespace cairn {
namespace {

TEST(Site, HasDefaultsAndWritesNothing) {
  SampleHost host;
  host.environment["TMPDIR"] = host.path("scratch/");
  const Site site = load_site({}, host.environment);
  EXPECT_EQ(site.root, host.path("home/.local/share/cairn"));
  EXPECT_EQ(site.stage, host.path("scratch/cairn-" + std::to_string(geteuid())));
  EXPECT_EQ(site.repositories, Paths{fs::canonical(source_directory() / "recipes")});
  EXPECT_TRUE(site.offline);
  EXPECT_EQ(list_directory(host.path("home")), Paths{});
}

TEST(Site, LaterFilesAndOptionsWin) {
  SampleHost host;
  host.write("home/.config/cairn/config.toml", "root = '~/tree'\njobs = 3\ngroup = 'a'\nmirrors = ['/user']\n");
  host.write("home/tree/config.toml", "jobs = 4\ngroup = 'b'\nmirrors = ['near']\nmemory = '2G'\n");
  const fs::path given = host.write("given.toml", "group = 'c'\nmirrors = ['https://example.org/m']\n");
  const Site site = load_site({.configs = {given}, .mirrors = {"/one/", "/two"}, .memory = "1G"}, host.environment);
  EXPECT_EQ(site.root, host.path("home/tree"));
  EXPECT_EQ(site.jobs, 4);
  EXPECT_EQ(site.group, "c");
  EXPECT_EQ(site.memory, gibibyte);
  EXPECT_EQ(site.mirrors, (Strings{"/one", "/two", "https://example.org/m", host.path("home/tree/near"), "/user"}));

  host.environment["CAIRN_ROOT"] = "/from/variable";
  EXPECT_EQ(load_site({}, host.environment).root, "/from/variable");
  EXPECT_EQ(load_site({.root = "here"}, host.environment).root, fs::current_path() / "here");
}

TEST(Site, ReadsEveryKey) {
  SampleHost host;
  host.environment["USER"] = "ada";
  const Site site = host.site_with("site.toml", "\ufeff" + replace_all(R"(format = 1
upstreams = ["/site"]
padding = 128
stage = "/scratch/{user}/$USER"
repositories = ["repo"]
caches = ["/cache"]
trusted_keys = ["site.pub"]
allowed_libraries = ["libcxi.so*"]
sandbox = false
sandbox_paths = ["/opt/cray"]
ccache = "~/ccache"
mode = "2775"
slurm = { partition = "p", account = "a", constraint = "c", time_limit = "4:00:00", options = ["--qos=x"] }
unavailable = [{ feature = "ucc+rocm", when = "target=aarch64:", reason = "no runtime" }]

[[compilers]]
spec = "aocc@3.1.0"
cc = "/aocc/clang"
cxx = "/aocc/clang++"
cflags = "-O3"

[packages.HCOLL]
externals = [{ spec = "hcoll@4.7", prefix = "/opt/hcoll" }]
buildable = false
require = "hcoll@4:"
prefer = ["+a", "%gcc"]

[packages.mpi]
providers = ["mpich", "openmpi"]
)",
                                                                       "\n", "\r\n"));
  EXPECT_EQ(site.upstreams, Paths{"/site"});
  EXPECT_EQ(site.padding, 128);
  EXPECT_EQ(site.stage, "/scratch/ada/ada");
  EXPECT_EQ(site.repositories.front(), host.path("repo"));
  EXPECT_EQ(site.caches, Strings{"/cache"});
  EXPECT_EQ(site.trusted_keys, Paths{host.path("site.pub")});
  EXPECT_EQ(site.allowed_libraries, Strings{"libcxi.so*"});
  EXPECT_FALSE(site.sandbox);
  EXPECT_EQ(site.sandbox_paths, Paths{"/opt/cray"});
  EXPECT_EQ(site.ccache, host.path("home/ccache"));
  EXPECT_EQ(site.mode, 02775U);
  EXPECT_EQ(site.slurm.partition + site.slurm.account + site.slurm.constraint + site.slurm.time_limit, "pac4:00:00");
  EXPECT_EQ(site.slurm.options, Strings{"--qos=x"});
  EXPECT_EQ(site.unavailable.at(0).when.str(), "target=aarch64:");
  EXPECT_EQ(site.compilers.at(0).flags.at("cflags"), "-O3");
  const PackagePolicy& hcoll = site.packages.at("hcoll");
  EXPECT_EQ(hcoll.externals.at(0).prefix, "/opt/hcoll");
  EXPECT_FALSE(hcoll.buildable);
  EXPECT_EQ(hcoll.buildable_place.line, 24);
  EXPECT_EQ(hcoll.require.at(0).str(), "@4:");
  EXPECT_EQ(hcoll.prefer.at(1).str(), "%gcc");
  EXPECT_EQ(site.packages.at("mpi").providers, (Strings{"mpich", "openmpi"}));
}

TEST(Site, NamesWhatIsWrongInItsFile) {
  const SampleHost host;
  EXPECT_EQ(host.error_in("c.toml", "jobs = 0"), "error: c.toml:1:8: 'jobs' must be from 1 to 4096");
  EXPECT_EQ(host.error_in("c.toml", "stage = ''"), "error: c.toml:1:9: 'stage' has an empty path");
  EXPECT_EQ(host.error_in("c.toml", "memory = '64'"),
            "error: c.toml:1:10: no build fits in 64 B of memory\nhint: give a unit, as in 64G");
  EXPECT_EQ(host.error_in("c.toml", "[[compilers]]\nspec = 'gcc@8:'\ncc = '/gcc'"),
            "error: c.toml:2:8: 'gcc@8:' has to state one version\n"
            "hint: write gcc@VERSION, with the version that is installed");
  EXPECT_EQ(host.error_in("c.toml", "[[packages.ucx.externals]]\nspec = 'ucc@1'\nprefix = '/u'"),
            "error: c.toml:2:8: 'ucc@1' is among the externals of ucx\n"
            "hint: start it with 'ucx', or move it under its own package");
  EXPECT_EQ(host.error_in("c.toml", "repositories = ['nowhere']"),
            "error: the recipe repository nowhere is not a directory\n"
            "hint: a repository holds NAME/recipe.toml for each of its packages");
}

TEST(Limits, ACgroupsAncestorsCountToo) {
  EXPECT_EQ(cgroup_directories("/sys", "cpu", "3:cpuset:/other\n2:cpu,cpuacct:/slurm/job:7\n0::/user\n"),
            (Paths{"/sys/fs/cgroup/cpu/slurm/job:7", "/sys/fs/cgroup/cpu/slurm", "/sys/fs/cgroup/cpu",
                   "/sys/fs/cgroup/user", "/sys/fs/cgroup"}));
}

TEST(Limits, ComeFromCgroupV1AndV2) {
  const std::vector<std::map<std::string, std::string>> hierarchies = {
      {{"cpu/cpu.cfs_quota_us", "50000\n"},
       {"cpu/cpu.cfs_period_us", "100000\n"},
       {"memory/memory.limit_in_bytes", "268435456\n"},
       {"memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 3\n"}},
      {{"cpu.max", "100000 100000\n"},
       {"memory.max", "268435456\n"},
       {"memory.high", "max\n"},
       {"memory.events", "oom 5\noom_kill 3\n"}}};
  for (const auto& files : hierarchies) {
    const SampleHost host;
    for (const auto& [file, text] : files) host.write("sys/fs/cgroup/" + file, text);
    const Site site = load_site({}, host.environment);
    EXPECT_EQ(site.jobs, 1);
    EXPECT_EQ(site.memory, 256 * mebibyte);
    EXPECT_EQ(oom_kill_count(site.host.sysfs), 3U);
  }
}

TEST(Limits, ComeFromSlurm) {
  const fs::path none = "/nonexistent";
  EXPECT_EQ(allowed_cores(none, {{"SLURM_CPUS_ON_NODE", "1"}}).amount, 1U);
  EXPECT_EQ(allowed_cores(none, {{"SLURM_CPUS_ON_NODE", "99999"}}).set_by, "the CPU affinity");
  EXPECT_EQ(allowed_memory(none, {{"SLURM_MEM_PER_NODE", "100"}}).amount, 100 * mebibyte);
  EXPECT_EQ(allowed_memory(none, {{"SLURM_MEM_PER_NODE", "0"}}).set_by, "the machine");
  EXPECT_EQ(allowed_memory(none, {{"SLURM_MEM_PER_CPU", "10"}, {"SLURM_CPUS_PER_TASK", "8"}}).amount, 80 * mebibyte);
}

TEST(Survey, AMissingDeviceIsAJobForTheAdministrator) {
  const SampleHost host;
  host.write("dev/knem", "");
  const Observations seen = survey_offers(load_site({}, host.environment), host.path());
  EXPECT_EQ(seen.at(1).text, "/dev/xpmem is missing; the xpmem transport of UCX and MPI cannot do without it");
  EXPECT_EQ(seen.at(1).advice,
            "a job for the administrator: load the xpmem kernel module, and let users open the device");
  EXPECT_EQ(seen.at(2).text, "/dev/knem");
  EXPECT_EQ(seen.at(2).verdict, Observation::Verdict::ok);
}

TEST(Survey, ARootThatCannotBeMadeIsAProblem) {
  const SampleHost host;
  const Site site = load_site({.root = host.write("file", "") / "root"}, host.environment);
  EXPECT_EQ(survey_file_systems(site).front().advice,
            "you cannot write to " + host.path("file").string() + "; choose another with --root");
}

}  // namespace
}  // namespace cairn
