#include "driver/topology.hpp"

#include <fstream>
#include <utility>

#include <unistd.h>

#include "base/text.hpp"

namespace vgpu {
namespace {

using Properties = std::vector<std::pair<const char*, u64>>;

enum Heap : u64 { system_memory, public_vram, private_vram };

std::string text_of(const Properties& properties) {
  std::string text;
  for (const auto& [name, value] : properties) text += name + (" " + std::to_string(value)) + "\n";
  return text;
}

/// The runtime finds the CPU's name by this number.
u64 first_apic_id() {
  std::ifstream cpus("/proc/cpuinfo");
  for (std::string line; std::getline(cpus, line);) {
    if (starts_with(line, "apicid")) return std::stoull(line.substr(line.find(':') + 1));
  }
  return 0;
}

Properties bank(Heap heap, u64 bytes) {
  return {{"heap_type", heap}, {"size_in_bytes", bytes}, {"flags", 0}, {"width", 64}, {"mem_clk_max", 1000}};
}

Properties pcie_link(u64 from, u64 to) {
  return {{"type", 2}, {"node_from", from}, {"node_to", to}, {"weight", 20}, {"max_bandwidth", 32000}, {"flags", 1}};
}

Properties cpu_node(u64 links) {
  return {{"cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN)},
          {"simd_count", 0},
          {"mem_banks_count", 1},
          {"io_links_count", links},
          {"cpu_core_id_base", first_apic_id()}};
}

u64 capabilities(const Processor& processor) {
  constexpr u64 wide_doorbells = 2 << 12;
  constexpr u64 sramecc = 1 << 26;
  constexpr u64 shared_virtual_memory = 1 << 27;
  constexpr u64 reports_errors_by_event = 1 << 29;
  return wide_doorbells | shared_virtual_memory | reports_errors_by_event | (processor.sramecc ? sramecc : 0);
}

Properties gpu_node(const Processor& processor, u64 device) {
  const u64 simds = processor.is_rdna() ? 2 : 4;
  return {{"cpu_cores_count", 0},
          {"simd_count", compute_units * simds},
          {"mem_banks_count", 1},
          {"caches_count", 2},
          {"io_links_count", 1},
          {"simd_id_base", (u64{1} << 31) + device * compute_units},
          {"max_waves_per_simd", waves_per_compute_unit / simds},
          {"lds_size_in_kb", processor.lds_bytes() / 1024},
          {"num_gws", 64},
          {"wave_front_size", processor.is_rdna() ? 32 : 64},
          {"array_count", 1},
          {"simd_arrays_per_engine", 1},
          {"cu_per_simd_array", compute_units},
          {"simd_per_cu", simds},
          {"max_slots_scratch_cu", waves_per_compute_unit},
          {"gfx_target_version", processor.version()},
          {"vendor_id", 0x1002},
          // A real card's ID would overrule the version.
          {"device_id", 0},
          {"location_id", (0xe0 + device) << 8},
          {"drm_render_minor", first_render_node + device},
          {"unique_id", gpu_id_of(device)},
          {"num_sdma_engines", 2},
          {"num_sdma_queues_per_engine", 8},
          {"num_cp_queues", 24},
          {"num_xcc", 1},
          {"max_engine_clk_fcompute", clock_hertz / 1'000'000},
          // Too old for the runtime to expect scratch memory to be reclaimed while kernels run.
          {"fw_version", 100},
          {"sdma_fw_version", 100},
          {"capability", capabilities(processor)}};
}

Properties data_cache(u64 level, u64 kibibytes) {
  constexpr u64 of_a_gpu = 9;
  return {{"level", level}, {"size", kibibytes}, {"cache_line_size", 64}, {"type", of_a_gpu}};
}

}  // namespace

std::map<std::string, std::string> topology_files(const Options& options) {
  std::map<std::string, std::string> files{{"generation_id", "1\n"}, {"system_properties", "platform_oem 0\n"}};
  const auto add = [&](size_t node, const std::string& directory, const Properties& properties) {
    files["nodes/" + std::to_string(node) + "/" + directory + "properties"] = text_of(properties);
  };
  files["nodes/0/gpu_id"] = "0\n";
  // The CPU has a link to a device only if it can reach that device's memory.
  add(0, "", cpu_node(options.small_bar ? 0 : options.devices.size()));
  add(0, "mem_banks/0/", bank(system_memory, sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)));
  for (size_t device = 0; device < options.devices.size(); ++device) {
    const size_t node = device + 1;
    files["nodes/" + std::to_string(node) + "/gpu_id"] = std::to_string(gpu_id_of(device)) + "\n";
    add(node, "", gpu_node(options.devices[device], device));
    add(node, "mem_banks/0/", bank(options.small_bar ? private_vram : public_vram, vram_bytes));
    add(node, "caches/0/", data_cache(1, 16));
    add(node, "caches/1/", data_cache(2, 4096));
    add(node, "io_links/0/", pcie_link(node, 0));
    if (!options.small_bar) add(0, "io_links/" + std::to_string(device) + "/", pcie_link(0, node));
  }
  return files;
}

}  // namespace vgpu
