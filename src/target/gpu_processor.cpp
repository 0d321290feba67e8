#include "target/gpu_processor.hpp"

#include <algorithm>

#include "target/data_table.hpp"

namespace cairn {
namespace {

std::vector<GpuProcessor> read_gpu_processors() {
  std::vector<GpuProcessor> processors;
  for (const Strings& row : data_table("gpu-processors.tsv")) {
    const Strings releases = split(row.at(3), ":");
    processors.push_back({.name = row.at(0),
                          .mach = static_cast<unsigned>(std::stoul(row.at(1), nullptr, 16)),
                          .has_xnack = contains(row.at(2), "xnack"),
                          .has_sramecc = contains(row.at(2), "sramecc"),
                          .first_llvm = std::stoi(releases.at(0)),
                          .last_llvm = releases.size() > 1 ? std::stoi(releases[1]) : 0,
                          .generic = row.at(4),
                          .products = split(row.at(5), " ")});
  }
  return processors;
}

}  // namespace

Strings GpuProcessor::members() const {
  Strings names;
  for (const GpuProcessor& processor : gpu_processors()) {
    if (processor.generic == name) names.push_back(processor.name);
  }
  return names;
}

const std::vector<GpuProcessor>& gpu_processors() {
  static const std::vector<GpuProcessor> processors = read_gpu_processors();
  return processors;
}

const GpuProcessor* find_gpu_processor(std::string_view name) {
  const std::string wanted = replace_all(lower(name), "_", "-");
  const std::string product = replace_all(wanted, "-", "");
  const auto found = std::ranges::find_if(gpu_processors(), [&](const GpuProcessor& processor) {
    return processor.name == wanted || std::ranges::find(processor.products, product) != processor.products.end();
  });
  return found == gpu_processors().end() ? nullptr : &*found;
}

}  // namespace cairn
