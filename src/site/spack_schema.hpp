#pragma once

#include "site/yaml_reader.hpp"

namespace cairn {

/// Refuses a key that Spack's files do not have where it stands. Wrong indentation is
/// usually valid YAML, and shows only in this way.
void check_spack_keys(const YamlValue& document);

/// The same for an entry of `externals:`. Spack takes any key there, so a fault concerns that entry alone.
void check_spack_external(const YamlValue& external);

}  // namespace cairn
