#pragma once

#include <string>

#include "source/source_client.hpp"

namespace cairn {

// A commit is kept as a git pack without history: unlike an archive of its files, that can be verified against the
// commit's ID by whoever gets it from a mirror.

void fetch_git_commit(const ClientSetting& setting, const std::string& repository, const std::string& commit,
                      const fs::path& pack);

/// Fails unless `pack` holds the whole of `commit`.
void verify_git_pack(const ClientSetting& setting, const fs::path& pack, const std::string& commit);

/// Writes the commit's files as a tar archive.
void export_git_pack(const ClientSetting& setting, const fs::path& pack, const std::string& commit,
                     const fs::path& tar);

}  // namespace cairn
