#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "recipe/instructions.hpp"
#include "source/source_client.hpp"

namespace cairn {

/// Gets Debian's source and binary packages from the archive that the machine's apt uses. It keeps private lists, so it
/// needs no root and leaves the machine's own alone. May be used by several threads at once.
class AptClient {
 public:
  explicit AptClient(ClientSetting setting) : setting_(std::move(setting)) {}

  /// The file is found by the source's checksum, which the caller verifies.
  void fetch(const Source& source, const fs::path& file);

 private:
  void read_machine_configuration();
  std::string locate(const Source& source);
  const fs::path& index_of(const std::string& suite, bool binary);
  fs::path fetch_index(const std::string& suite, bool binary);

  ClientSetting setting_;
  std::mutex mutex_;
  std::optional<TemporaryDirectory> state_;
  std::string archive_;
  Strings own_suites_;
  std::map<std::pair<std::string, bool>, fs::path> indexes_;  ///< Empty for a suite that the archive lacks.
  std::string unreachable_;
};

/// The path, within the archive, that some paragraphs of a Sources or Packages index give for a checksum.
std::optional<std::string> find_in_apt_index(std::string_view paragraphs, const std::string& sha256);

}  // namespace cairn
