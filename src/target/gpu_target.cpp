#include "target/gpu_target.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "spec/lookalike.hpp"
#include "target/gpu_names.hpp"

namespace cairn {
namespace {

const GpuProcessor& gpu_processor_named(std::string_view name) {
  if (const GpuProcessor* processor = find_gpu_processor(name)) return *processor;
  throw malformed("unknown GPU target '{}'", name).with_hint(gpu_name_advice(name));
}

std::string mode_suffix(std::string_view feature, GpuTarget::Mode mode) {
  return mode == GpuTarget::Mode::any ? "" : fmt::format(":{}{}", feature, mode == GpuTarget::Mode::on ? '+' : '-');
}

}  // namespace

GpuTarget GpuTarget::parse(std::string_view text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (const auto error = lookalike_error(text.substr(at))) throw error->during(fmt::format("in '{}'", text));
  }
  const size_t colon = std::min(text.find(':'), text.size());
  const GpuProcessor& processor = gpu_processor_named(text.substr(0, colon));
  if (text.ends_with(':') || contains(text, "::")) throw malformed("'{}' has a colon with no feature behind it", text);

  GpuTarget target = of(processor);
  for (const std::string& feature : split(lower(text.substr(colon)), ":")) {
    const bool has_sign = feature.ends_with('+') || feature.ends_with('-');
    const std::string name = feature.substr(0, feature.size() - (has_sign ? 1 : 0));
    if (name != "xnack" && name != "sramecc") {
      throw malformed("'{}' in '{}' is not a feature of a target ID", name, text)
          .with_hint("the features are sramecc and xnack");
    }
    if (!(name == "xnack" ? processor.has_xnack : processor.has_sramecc)) {
      throw malformed("{} has no {} feature", processor.name, name).with_hint("leave out :" + feature);
    }
    if (!has_sign) {
      throw malformed("{} in '{}' needs a sign", name, text)
          .with_hint(fmt::format("write {0}+ or {0}-, or leave it out to serve both modes", name));
    }
    Mode& mode = name == "xnack" ? target.xnack_ : target.sramecc_;
    if (mode != Mode::any) throw malformed("'{}' states {} twice", text, name);
    mode = feature.ends_with('+') ? Mode::on : Mode::off;
  }
  return target;
}

GpuTarget GpuTarget::of(const GpuProcessor& processor, Mode sramecc, Mode xnack) {
  GpuTarget target;
  target.processor_ = processor.name;
  if (processor.has_sramecc) target.sramecc_ = sramecc;
  if (processor.has_xnack) target.xnack_ = xnack;
  return target;
}

std::optional<GpuTarget> GpuTarget::from_elf(std::uint32_t flags, unsigned abi_version) {
  const auto processor = std::ranges::find(gpu_processors(), flags & 0xffU, &GpuProcessor::mach);
  if (processor == gpu_processors().end()) return std::nullopt;

  // Code objects before v4 have one bit for each feature, and so no way to say "any".
  constexpr unsigned code_object_v4 = 2;
  if (abi_version < code_object_v4) {
    return of(*processor, (flags & 0x200U) ? Mode::on : Mode::off, (flags & 0x100U) ? Mode::on : Mode::off);
  }
  constexpr std::array modes = {Mode::any, Mode::any, Mode::off, Mode::on};
  return of(*processor, modes[(flags >> 10U) & 3U], modes[(flags >> 8U) & 3U]);
}

const GpuProcessor& GpuTarget::facts() const { return gpu_processor_named(processor_); }

std::string GpuTarget::str() const {
  return processor_ + mode_suffix("sramecc", sramecc_) + mode_suffix("xnack", xnack_);
}

bool GpuTarget::runs_on(const GpuTarget& device) const {
  const auto fits = [](Mode code, Mode actual) { return code == Mode::any || code == actual; };
  return (processor_ == device.processor_ || processor_ == device.facts().generic) && fits(sramecc_, device.sramecc_) &&
         fits(xnack_, device.xnack_);
}

}  // namespace cairn
