#pragma once

#include <optional>
#include <string>

#include "site/site.hpp"

namespace cairn {

// Specs in Spack's files say more than a request may. These functions keep what bears on a plan.

/// Takes each `%c=gcc@13`, `%[when=%fortran]fortran=gcc` and `%mpi=mpich` out of `text`: by virtual package, its
/// provider.
StringMap take_bindings(std::string& text);

/// Reads the providers of c, cxx and fortran as one compiler. Nothing if none of the three is bound.
std::optional<Toolchain> compilers_bound_in(const StringMap& bindings, const Place& place);

/// A compiler that stands for both of `toolchain`'s. Where they differ, the site gains a toolchain for it.
CompilerSpec one_compiler_for(const Toolchain& toolchain, Site& site);

/// A requirement, preference or condition. Nothing if no plan here can meet it, because it is for another operating
/// system or for CPUs that cairn does not build for.
std::optional<Spec> spack_constraint(std::string text, const Place& place, Site& site);

/// What an external is, without the record of how it was built. Nothing if it is for another operating system.
std::optional<Spec> spack_description(const std::string& text, const Place& place);

}  // namespace cairn
