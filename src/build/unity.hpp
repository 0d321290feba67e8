#pragma once

#include "build/job.hpp"
#include "build/stage.hpp"

// Unity builds: CMake compiles each of a recipe's groups of sources as one file, so that the headers they share are
// parsed, and their templates instantiated, only once.

namespace cairn {

/// What makes CMake follow the recipe's groups; nothing if there are none.
Strings unity_arguments(const BuildJob& job, const Stage& stage);

/// Writes the script that those arguments name. Throws if a glob adds no source to its group.
void write_unity_groups(const BuildJob& job, const Stage& stage);

/// CMake names the members by their full paths, which would put the stage into the binaries and into ccache's keys.
void make_unity_files_relative(const Stage& stage);

}  // namespace cairn
