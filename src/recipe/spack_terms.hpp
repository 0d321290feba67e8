#pragma once

#include "recipe/catalog.hpp"

namespace cairn {

/// A recipe's `[spack]`. The recipe has its variants already.
SpackTerms read_spack_terms(const TomlValue& table, const Recipe& recipe);

/// Puts our names and variants in place of Spack's, and leaves alone what no recipe translates.
/// A root without a name is taken to speak of `subject`.
Spec in_own_terms(Spec spec, const Catalog& catalog, const std::string& subject = {});

/// The variants of a build, as far as Spack has them.
Variants in_spack_terms(const Variants& variants, const Recipe& recipe);

}  // namespace cairn
