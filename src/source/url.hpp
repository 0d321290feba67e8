#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "recipe/credentials.hpp"

namespace cairn {

/// The file that a `file://` URL or a plain path names; nothing for a URL that needs the network.
std::optional<fs::path> local_path(const std::string& location);

/// `name` under a directory or a URL, ahead of the URL's query.
std::string location_under(const std::string& base, const std::string& name);

/// `HOST` or `HOST:PORT`
std::string host_of(std::string_view url);

}  // namespace cairn
