#pragma once

#include "site/yaml_reader.hpp"

namespace cairn {

/// Refuses a key that Spack's packages.yaml and compilers.yaml do not have where it stands. Wrong indentation is
/// usually valid YAML, and shows only in this way.
void check_spack_keys(const YamlValue& document);

}  // namespace cairn
