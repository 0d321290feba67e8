#include "cache/entry.hpp"

#include "base/json.hpp"

namespace cairn {
namespace {

Json entry_to_json(const PackageEntry& entry) {
  Json absolute = Json::array();
  for (const PrefixReference& reference : entry.references.absolute) {
    absolute.push_back(
        {{"package", reference.package}, {"path", reference.path}, {"compiled_into", reference.compiled_into}});
  }
  return {{"format", 1},
          {"package", entry.package},
          {"prefix", entry.prefix},
          {"sha256", entry.sha256},
          {"size", entry.size},
          {"references", absolute},
          {"files", entry.references.files},
          {"neighbours", entry.references.neighbours}};
}

PackageEntry entry_from_json(const Json& json) {
  PackageEntry entry;
  json.at("package").get_to(entry.package);
  json.at("prefix").get_to(entry.prefix);
  json.at("sha256").get_to(entry.sha256);
  json.at("size").get_to(entry.size);
  json.at("files").get_to(entry.references.files);
  json.at("neighbours").get_to(entry.references.neighbours);
  for (const Json& item : json.at("references")) {
    PrefixReference& reference = entry.references.absolute.emplace_back();
    item.at("package").get_to(reference.package);
    item.at("path").get_to(reference.path);
    item.at("compiled_into").get_to(reference.compiled_into);
    if (!reference.path.starts_with('/')) throw malformed("the file is damaged: '{}' is no prefix", reference.path);
  }
  if (entry.sha256.size() != 64 || entry.sha256.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw malformed("the file is damaged: '{}' is no checksum", entry.sha256);
  }
  return entry;
}

/// Made from the parsed entry, so that what is verified is exactly what is then used.
std::string signed_text(const PackageEntry& entry) {
  try {
    return "cairn cache entry\n" + entry_to_json(entry).dump();
  } catch (const Json::type_error&) {
    throw failure("a file of {} that needs relocating has a name that is not UTF-8", entry.package);
  }
}

}  // namespace

std::string PackageEntry::archive_name() const { return package + "." + sha256.substr(0, 16) + ".tar.zst"; }

bool SignedEntry::is_signed_by(const PublicKey& signer) const { return signer.verifies(signed_text(entry), signature); }

std::string entry_name(const Node& node) { return node.directory_name() + ".json"; }

std::string entry_text(const PackageEntry& entry, const std::optional<SigningKey>& key) {
  const std::string message = signed_text(entry);
  Json document = entry_to_json(entry);
  if (key) document.update({{"key", key->public_key().id()}, {"signature", key->sign(message)}});
  return json_text(document);
}

SignedEntry parse_entry(std::string_view text, const std::string& origin) {
  return decode_document(text, origin, [](const Json& json) {
    return SignedEntry{entry_from_json(json), json.value("key", ""), json.value("signature", "")};
  });
}

}  // namespace cairn
