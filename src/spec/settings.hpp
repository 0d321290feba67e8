#pragma once

#include "spec/spec.hpp"
#include "spec/spec_cursor.hpp"

namespace cairn {

/// Whether `name` is `cflags` or one of its kin.
bool is_flag_name(std::string_view name);

/// Reads `+x`, `~x`, `-x` or their doubled forms, if one comes next.
bool read_switch(SpecCursor& cursor, PackageSpec& package);
/// Reads `NAME=VALUE` or `NAME==VALUE`, if one comes next: a variant, flags, or a CPU or GPU target.
bool read_setting(SpecCursor& cursor, PackageSpec& package);

}  // namespace cairn
