#pragma once

#include <mutex>
#include <optional>

#include "recipe/instructions.hpp"
#include "source/source_client.hpp"

namespace cairn {

/// Gets conda-forge's packages through micromamba, mamba or conda, so that the machine's channel mirrors, proxies and
/// tokens hold. It installs nothing. May be used by several threads at once.
class CondaClient {
 public:
  explicit CondaClient(ClientSetting setting) : setting_(std::move(setting)) {}

  /// The caller verifies the file.
  void fetch(const Source& source, const fs::path& file);

 private:
  std::string client() const;

  ClientSetting setting_;
  std::mutex mutex_;
  std::optional<TemporaryDirectory> state_;
};

}  // namespace cairn
