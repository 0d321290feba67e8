#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "cache/entry.hpp"
#include "cache/relocation.hpp"
#include "slurm/client.hpp"
#include "slurm/constraint.hpp"
#include "slurm/limits.hpp"

// Any bytes are a cache entry, a piece of Slurm's output or an Error, and an entry that is read can be written again.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const std::string text(reinterpret_cast<const char*>(data), size);
  const auto attempt = [](const auto& parse) {
    try {
      parse();
    } catch (const Error&) {
      // Refusal is as good an outcome as any.
    }
  };
  attempt([&] {
    const PackageEntry entry = parse_entry(text, "entry").entry;
    relocation_obstacle(entry.references, "a", {{"a", "/root/store/a"}});
    const std::string written = entry_text(entry, std::nullopt);
    if (entry_text(parse_entry(written, "entry").entry, std::nullopt) != written) std::abort();
  });
  attempt([&] { parse_slurm_minutes(text); });
  attempt([&] { parse_slurm_records(text); });
  attempt([&] { meets_constraint({"a"}, text); });
  attempt([&] { parse_slurm_cores(text.substr(0, 64)); });
  return 0;
}
