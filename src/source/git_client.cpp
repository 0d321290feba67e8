#include "source/git_client.hpp"

#include "source/downloader.hpp"

namespace cairn {
namespace {

class ScratchRepository {
 public:
  explicit ScratchRepository(const ClientSetting& setting) : setting_(setting), directory_(setting.scratch, "git") {
    if (!setting.has("git")) throw failure("git is not on PATH");
    git({"init", "--quiet", "--bare", "--template="});
  }

  /// The settings keep the user's own from changing the files, and keep what is fetched as one pack.
  void git(Strings arguments) const {
    arguments.insert(arguments.begin(),
                     {"git", "--git-dir", directory_.path(), "-c", "core.autocrlf=false", "-c",
                      "core.attributesFile=/dev/null", "-c", "tar.umask=022", "-c", "fetch.unpackLimit=1", "-c",
                      "gc.auto=0", "-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"});
    setting_.output_of(arguments);
  }

  fs::path packs() const { return directory_.path() / "objects" / "pack"; }

  /// Indexing computes every object's ID from its content.
  void take(const fs::path& pack) const {
    fs::create_symlink(fs::absolute(pack), packs() / "pack-source.pack");
    git({"index-pack", packs() / "pack-source.pack"});
  }

 private:
  const ClientSetting& setting_;
  TemporaryDirectory directory_;
};

}  // namespace

void fetch_git_commit(const ClientSetting& setting, const std::string& repository, const std::string& commit,
                      const fs::path& pack) {
  const ScratchRepository scratch(setting);
  scratch.git({"fetch", "--quiet", "--depth=1", "--no-tags", "--", repository, commit});
  for (const fs::path& file : list_directory(scratch.packs())) {
    if (file.extension() == ".pack" && Downloader({}).download(file, pack)) return;
  }
  throw failure("git fetched no pack");
}

void verify_git_pack(const ClientSetting& setting, const fs::path& pack, const std::string& commit) {
  const ScratchRepository scratch(setting);
  scratch.take(pack);
  scratch.git({"rev-list", "--objects", "--quiet", commit + "^{tree}"});
}

void export_git_pack(const ClientSetting& setting, const fs::path& pack, const std::string& commit,
                     const fs::path& tar) {
  const ScratchRepository scratch(setting);
  scratch.take(pack);
  scratch.git({"archive", "--format=tar", "--output", tar, commit});
}

}  // namespace cairn
