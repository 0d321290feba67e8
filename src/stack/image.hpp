#pragma once

#include <stop_token>
#include <string>

#include "stack/stack.hpp"

namespace cairn {

/// A stack, the stacks that it loads and their packages, laid out as their root is. The image's top also has `env.sh`,
/// and a link to each top entry of the stack.
class Image {
 public:
  Image(const Store& store, Stack stack);

  /// The prefixes that the image leaves to the host.
  const Paths& externals() const { return externals_; }

  /// Gathers the files under the site's stage, and packs them into one SquashFS file, which appears in one step.
  void write(const fs::path& file, const std::string& compression, const Site& site, const std::stop_token& stop) const;

  /// An Apptainer definition that unpacks `file` into the container image `base`, where the root is on this host.
  /// `base` is a name in a registry, or the path of a SIF file or a directory.
  std::string definition(const fs::path& file, const std::string& base) const;

 private:
  void gather(const fs::path& top, const std::stop_token& stop) const;
  fs::path place_of(const fs::path& root) const;

  Stack stack_;
  Paths prefixes_;
  Paths other_roots_;  ///< The upstreams that some of the packages lie in.
  Paths externals_;
};

/// The container image of the distribution that the text of /etc/os-release describes.
std::string base_image_for(std::string_view os_release);

}  // namespace cairn
