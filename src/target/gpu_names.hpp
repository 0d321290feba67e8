#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace cairn {

/// The entries of a list as people paste it, each as one word: `AMD Radeon RX 7900 XTX` gives `rx7900xtx`, and
/// rocminfo's `amdgcn-amd-amdhsa--gfx90a:xnack-` gives `gfx90a:xnack-`. What is not understood stays as it is.
Strings gpu_list_entries(std::string_view list);

/// What to tell someone who wrote an unknown name. It never leads to a processor that is only spelt alike: a build
/// for the wrong one would succeed, and pass its audit.
std::string gpu_name_advice(std::string_view name);

}  // namespace cairn
