#include <gmock/gmock.h>

#include "support/builds.hpp"

namespace cairn {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Slurm's commands are stand-ins that print files, laid out as Slurm 22.05 prints them, and note how they were called.
class SlurmRequests : public testing::Test, protected Workspace {
 protected:
  SlurmRequests() {
    package("low", built_by_make, {{"Makefile", ""}});
    package("high", std::string("depends = ['low']\n") + built_by_make, {{"Makefile", ""}});
    command("scontrol", R"(for last; do :; done; cat "$last")");
    command("sacctmgr", R"(cat "$4")");
    command("squeue", R"(test "$1" != --clusters=far || cat queue)");
    command("scancel", ": >queue");
    command("sbatch", R"sh(for script; do :; done
id=$(($(wc -l <queue) + 1))
echo "$id|$(sed -n 's/^#SBATCH --job-name=//p' "$script")|PENDING|(Priority)" >>queue
echo "$id;far")sh");
    environment["PATH"].insert(0, path("bin").string() + ":");
    write("queue", "");
    write("config",
          "ClusterName             = home\nAccountingStorageEnforce = none\nMaxMemPerNode           = UNLIMITED\n");
    write("partitions",
          "PartitionName=batch Default=YES QoS=N/A MaxTime=UNLIMITED MaxCPUsPerNode=UNLIMITED\n"
          "PartitionName=short Default=NO QoS=brief MaxTime=00:14:00 MaxCPUsPerNode=6\n");
    write("nodes",
          "NodeName=n1 CPUEfctv=8 CPUTot=16 AvailableFeatures=(null) OS=Linux 5.14 RealMemory=64000 "
          "ThreadsPerCore=2 Partitions=batch,short Reason=was RealMemory=1\n");
  }

  void command(const std::string& name, const std::string& body) const {
    write("bin/" + name, fmt::format("#!/bin/sh\necho {} \"$@\" >>calls\n{}\n", name, body), 0755);
  }

  /// `association` holds the user's columns from DefaultQOS on.
  void enforce(const std::string& association, const std::string& qos) const {
    write("config", "ClusterName             = home\nAccountingStorageEnforce = associations,limits,qos\n");
    write("user", "project|\n");
    const std::string user = lower(trim(run({"id", "-un"}).out));
    write("associations", "|||normal|||cpu=7|||||\n" + user + "||" + association + "\n");
    write("qos", "normal|||||||||||||\n" + qos);
  }

  Result install(const std::string& slurm, const Strings& options = {"--dry-run"}) const {
    write("site.toml", "[slurm]\n" + slurm);
    return cairn(followed_by({"install", "high", "--slurm", "--config", "site.toml"}, options));
  }

  /// The cores, minutes and memory of the first job.
  std::string request(const std::string& slurm = "") const {
    const Result result = install(slurm);
    Strings found;
    for (const std::string& line : lines_of(result.out.substr(0, result.out.find("stop()")))) {
      if (any_glob_matches({"#SBATCH --cpus-per-task=*", "#SBATCH --time=*", "#SBATCH --mem=*"}, line))
        found.push_back(line.substr(line.find('=') + 1));
    }
    return join(found, " ") + result.err;
  }
};

TEST_F(SlurmRequests, ADryRunPrintsScriptsAndWritesNothing) {
  const std::string scripts = install("").out;
  EXPECT_EQ(occurrences(scripts, "#!/bin/sh\n"), 3U);
  EXPECT_THAT(scripts, HasSubstr("#SBATCH --dependency=afterok:<low>\n"));
  EXPECT_THAT(scripts, HasSubstr("plan.lock --only high --jobs 8 --memory 12032M"));
  EXPECT_FALSE(fs::exists(path("root/store")));

  command("scontrol", "echo 'Unable to contact slurm controller'; exit 1");
  EXPECT_THAT(install("", {"--dry-run", "-j3"}).out,
              AllOf(HasSubstr("--cpus-per-task=3\n"), HasSubstr("# sizing the jobs for this host")));
}

TEST_F(SlurmRequests, FollowThePartitionWhereverItIsChosen) {
  EXPECT_EQ(request(), "8 16 12032M");
  for (const char* slurm : {"partition = 'short'", "partition = 'batch,short'", "options = ['--partition=short']",
                            "options = ['-p', 'short']", "partition = 'batch'\noptions = ['-pshort']"})
    EXPECT_EQ(request(slurm), "6 14 9472M") << slurm;
  EXPECT_THAT(request("partition = 'gpu'"), HasSubstr("error: Slurm has no partition 'gpu'"));
  environment["SBATCH_PARTITION"] = "short";
  EXPECT_EQ(request(), "6 14 9472M");
  EXPECT_THAT(install("").out, HasSubstr("#SBATCH --partition=short\n"));
}

TEST_F(SlurmRequests, FollowTheOtherOptions) {
  EXPECT_EQ(request("options = ['--hint=nomultithread']"), "4 19 6912M");
  EXPECT_EQ(request("options = ['--exclusive']"), "8 22 64000M");
  EXPECT_THAT(install("options = ['-c3', '--mem-per-cpu=2G']").out,
              AllOf(HasSubstr("--only low --jobs 3 --stage"), Not(HasSubstr("--mem="))));
  EXPECT_THAT(install("options = ['--mem=0']", {"--dry-run", "--memory=5G"}).out, HasSubstr("--memory 5G"));
}

TEST_F(SlurmRequests, AnOptionThatWouldLoseTheJobsStopsOnlyASubmission) {
  install("", {"--detach"});
  const std::string renamed = "options = ['-J', 'mine']";
  EXPECT_THAT(install(renamed, {"--detach"}).err, HasSubstr("attached to the jobs"));
  EXPECT_EQ(install(renamed, {"--cancel"}).out, "cancelled 3 jobs\n");
  EXPECT_THAT(install(renamed, {"--detach"}).err, HasSubstr("error: slurm.options cannot set --job-name"));
  EXPECT_EQ(read_file(path("queue")), "");
}

TEST_F(SlurmRequests, TheClustersMemoryLimitHoldsUnlessThePartitionHasItsOwn) {
  write("config", "MaxMemPerCPU            = 500\n");
  EXPECT_EQ(request(), "8 16 4000M");
  write("partitions", "PartitionName=batch Default=YES MaxTime=UNLIMITED MaxMemPerNode=9000\n");
  EXPECT_EQ(request(), "8 16 9000M");
}

TEST_F(SlurmRequests, TheFirstLimitInSlurmsHierarchyCounts) {
  enforce(
      "|normal,long|cpu=2||||00:11:00|||",
      "long||cpu=5,mem=6G|||||||1-00:00:00||||\nbrief||cpu=3|||||||00:12:00||||\nover|OverPartQOS|cpu=4|||||||||||\n");
  EXPECT_EQ(request(), "2 11 4352M");
  EXPECT_EQ(request("options = ['--qos=Long']"), "5 18 6144M");
  EXPECT_EQ(request("partition = 'short'\noptions = ['--qos=long']"), "3 12 5632M");
  EXPECT_EQ(request("partition = 'short'\noptions = ['--qos=over']"), "4 12 6912M");
}

TEST_F(SlurmRequests, TheDefaultQosAndTheAccountCountToo) {
  enforce("few|normal,few||||||||", "few||||||||||1|||\n");
  EXPECT_THAT(install("").out, AllOf(HasSubstr("plan.lock --keep-going --jobs 7 "), Not(HasSubstr("afterok"))));
  command("sacctmgr", "echo 'Problem talking to the database'; exit 1");
  EXPECT_THAT(install("").out, HasSubstr("# the jobs may exceed their QOS, since sacctmgr"));
}

TEST_F(SlurmRequests, JobsStayInViewOnTheClusterThatTookThem) {
  EXPECT_THAT(install("options = ['--clusters=home,far']", {"--detach"}).err, HasSubstr("on the cluster far"));
  EXPECT_EQ(occurrences(read_file(path("calls")), "sbatch --clusters=far "), 2U);
  EXPECT_THAT(install("", {"--detach"}).err, HasSubstr("attached to the jobs"));
  EXPECT_EQ(install("", {"--cancel"}).out, "cancelled 3 jobs\n");
  EXPECT_THAT(read_file(path("calls")), HasSubstr("scancel --clusters=far --quiet 1 2 3\n"));
}

TEST_F(SlurmRequests, ARecordThatNamesNoClusterMeansTheLocalOne) {
  install("", {"--detach"});
  write_file(paths_matching(path("root/logs/slurm"), "*/jobs.json").at(0),
             R"({"format": 1, "jobs": [{"id": "1", "name": "low", "packages": ["low"]}]})");
  command("squeue", R"(test "$1" = --clusters=far || cat queue)");
  EXPECT_THAT(install("", {"--detach"}).err, HasSubstr("attached to the jobs"));
}

TEST_F(SlurmRequests, AJobThatCanNeverStartIsPointedOut) {
  install("", {"--detach"});
  write("queue", replace_all(read_file(path("queue")), "(Priority)", "(QOSMinGRES)"));
  command("squeue", "cat queue; test $(grep -c squeue calls) -lt 2 || : >queue");
  fs::remove(path("calls"));
  EXPECT_THAT(install("", {}).err, HasSubstr("job 1 cannot start as it is (QOSMinGRES)"));
}

}  // namespace
}  // namespace cairn
