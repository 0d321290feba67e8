#include <cstdint>
#include <cstdlib>

#include "../support/catalog.hpp"
#include "recipe/catalog.hpp"
#include "recipe/instructions_json.hpp"
#include "recipe/overview.hpp"
#include "recipe/resolve.hpp"

// Any text is a recipe or an Error, and what a recipe resolves to survives a lock file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const Catalog catalog = catalog_from({{"p", std::string(data, data + size)}, {"p/a.patch", "\xE9"}});
  try {
    catalog.providers("mpi");
    const Recipe& recipe = catalog.at("p");
    overview_text(recipe);
    const Json written = instructions_to_json(resolve_assuming(recipe, recipe.versions.front().version));
    if (instructions_to_json(instructions_from_json(Json::parse(json_text(written)))) != written) std::abort();
  } catch (const Error&) {
    return 0;
  }
  return 0;
}
