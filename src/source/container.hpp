#pragma once

#include "base/files.hpp"

namespace cairn {

enum class Container {
  none,
  archive,  ///< What `unpack_archive` takes.
  other,    ///< It holds or hides other files too, such as an RPM, an image or a compressed library.
};

/// Goes by the file's content, never by its name.
Container container_kind(const fs::path& file);

}  // namespace cairn
