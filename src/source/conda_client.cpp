#include "source/conda_client.hpp"

#include "source/downloader.hpp"

namespace cairn {

std::string CondaClient::client() const {
  for (const char* program : {"micromamba", "mamba", "conda"}) {
    if (setting_.has(program)) return program;
  }
  throw failure("none of micromamba, mamba and conda is on PATH");
}

void CondaClient::fetch(const Source& source, const fs::path& file) {
  const std::string program = client();
  const std::lock_guard lock(mutex_);
  const fs::path& state = state_ ? state_->path() : state_.emplace(setting_.scratch, "conda").path();
  const fs::path packages = state / "pkgs";
  make_directories(packages);
  // An empty environment is made by hand, since micromamba 2.9 lists each one that it creates in the user's home.
  write_file(state / "env" / "conda-meta" / "history", "");
  setting_.output_of({program, "install", "--yes", "--quiet", "--download-only", "--no-deps", "--override-channels",
                      "--channel", "conda-forge", "--prefix", state / "env", source.location},
                     {{"CONDA_PKGS_DIRS", packages}});

  // Some clients sort their downloads into directories by channel.
  const std::string stem = join(split(source.location, "="), "-");
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(packages)) {
    const fs::path& path = entry.path();
    if (path.filename() != stem + ".conda" && path.filename() != stem + ".tar.bz2") continue;
    Downloader({}).download(path, file);
    remove_tree(path.parent_path() / stem);
    remove_tree(path);
    return;
  }
  throw failure("{} downloaded no file called {}.conda or {}.tar.bz2", program, stem, stem);
}

}  // namespace cairn
