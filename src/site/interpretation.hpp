#pragma once

#include "recipe/catalog.hpp"
#include "site/site.hpp"

namespace cairn {

// What the declarations mean once every file has been read.

/// Moves each entry to the package that it is about, under our name and variants, and adds the externals that come
/// with the declared ones.
void interpret_packages(Site& site, const Catalog& catalog);

/// Turns the rules for the virtual packages c, cxx and fortran into rules about compilers, and adds a compiler for
/// each toolchain whose parts the site has.
void interpret_compilers(Site& site);

}  // namespace cairn
