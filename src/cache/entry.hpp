#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/units.hpp"
#include "cache/keys.hpp"
#include "cache/references.hpp"

namespace cairn {

/// What a cache says of one package. The signature covers all of it, and through `sha256` the archive.
struct PackageEntry {
  std::string package;  ///< `Node::directory_name`, so that an entry cannot pass for another package's.
  std::string prefix;   ///< Where it was built.
  std::string sha256;
  Bytes size = 0;
  References references;

  /// Named by its content, so that a new push never changes a file that an older entry's reader is fetching.
  std::string archive_name() const;
};

/// An entry as it was read, and not yet to be believed.
struct SignedEntry {
  PackageEntry entry;
  std::string key;  ///< The signer's ID; empty if there is none.
  std::string signature;

  bool is_signed_by(const PublicKey& signer) const;
};

/// The entry's file within a cache.
std::string entry_name(const Node& node);

std::string entry_text(const PackageEntry& entry, const std::optional<SigningKey>& key);
SignedEntry parse_entry(std::string_view text, const std::string& origin);

}  // namespace cairn
