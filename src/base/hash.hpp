#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/files.hpp"

struct evp_md_ctx_st;

namespace cairn {

class Sha256 {
 public:
  Sha256();
  Sha256& add(std::string_view bytes);
  /// Ends the stream and gives 64 lower-case hexadecimal digits.
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256_of_text(std::string_view bytes);
/// Reads in pieces, so memory does not grow with the file.
std::string sha256_of_file(const fs::path& path);

/// SHA-256 over the names, contents, executable bits and link texts under `directory`. Its own name, times, owners,
/// empty directories and `.git` do not count.
std::string tree_hash(const fs::path& directory);

std::string to_hex(std::string_view bytes);

}  // namespace cairn
