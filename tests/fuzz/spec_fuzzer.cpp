#include <cstdint>
#include <cstdlib>

#include "spec/spec.hpp"
#include "target/cpu_target.hpp"
#include "target/gpu_target.hpp"

/// Whatever parses has to print as text that parses to the same.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace cairn;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  detect_cpu_target("ppc64le", text);

  std::vector<Spec> specs;
  try {
    specs = parse_specs(text, {});
  } catch (const Error&) {
    return 0;
  }
  for (const Spec& spec : specs) {
    if (parse_spec(spec.str(), {}).str() != spec.str()) std::abort();
    GpuTargets targets;
    try {
      cpu_target_named("zen3").is_within(spec.root.target);
      targets = merge_gpu_modes(parse_gpu_targets(spec.root.amdgpu_target));
    } catch (const Error&) {
      continue;
    }
    if (parse_gpu_targets(format_gpu_targets(targets)) != targets) std::abort();
  }
  return 0;
}
