#include "binary/device_code.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "binary/code_object.hpp"
#include "binary/elf_file.hpp"
#include "binary/offload_binary.hpp"

namespace cairn {
namespace {

Error kpack_not_read() { return malformed("its device code is in kpack form, which cairn cannot read"); }

void add_bundle(DeviceCode& code, const CodeSizes& bundle) {
  if (bundle.empty()) return;
  TargetIds targets;
  for (const auto& [target, size] : bundle) {
    code.sizes[target] += size;
    if (size > 0) targets.insert(target);
  }
  ++code.bundles[targets];
}

void add_bundles(DeviceCode& code, const FileSpan& span) {
  for_each_bundle(span, [&](const CodeSizes& bundle) { add_bundle(code, bundle); });
}

void add_sections(DeviceCode& code, const ElfFile& file) {
  CodeSizes relocatable;  // An object made with -fgpu-rdc has a section for each entry.
  bool has_code = false;
  bool hollow = false;
  for (const Section& section : file.sections()) {
    if (section.name == ".text") has_code = section.content.has_value();
    if (section.name == ".hip_fatbin" && !section.content) hollow = true;
    if (!section.content) continue;
    if (section.name == ".hip_fatbin") add_bundles(code, *section.content);
    if (section.name == ".rocm_kpack_ref") throw kpack_not_read();
    if (section.name == ".llvm.offloading") add_bundle(code, read_offload_binaries(*section.content));
    if (!section.name.starts_with(plain_bundle_magic)) continue;
    if (const auto target = bundle_entry_target(section.name)) relocatable[*target] += section.content->size();
  }
  // In a file of separate debugging information, .text is hollow too.
  if (hollow && has_code) throw kpack_not_read();
  add_bundle(code, relocatable);
}

/// The code in a member such as `devicertl-amdgpu-gfx90a.o` of OpenMP's runtime: one of a set, from which the linker
/// takes whichever fits.
std::optional<CodeSizes> alternative_in(const ElfFile& member, const std::string& name) {
  for (const Section& section : member.sections()) {
    if (section.name != ".llvm.offloading" || !section.content) continue;
    CodeSizes sizes = read_offload_binaries(*section.content);
    if (sizes.size() == 1 && contains(name, sizes.begin()->first)) return sizes;
  }
  return std::nullopt;
}

void add_members(DeviceCode& code, const Descriptor& archive) {
  CodeSizes alternatives;
  ElfFile::for_each_member(archive, [&](const ElfFile& member, const std::string& name) {
    const std::optional<CodeSizes> alternative = alternative_in(member, name);
    if (!alternative) return add_sections(code, member);
    for (const auto& [target, size] : *alternative) alternatives[target] += size;
  });
  add_bundle(code, alternatives);
}

void add_file(DeviceCode& code, const fs::path& path) {
  const Descriptor file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
  const FileSpan span(file);
  const std::string start = span.read(0, code_object_header_size);
  if (start.starts_with("KPAK")) throw kpack_not_read();
  if (start.starts_with("!<thin>\n")) throw malformed("it is a thin archive, whose members lie elsewhere");

  if (start.starts_with(plain_bundle_magic) || start.starts_with(compressed_bundle_magic)) {
    code.form = DeviceCode::Form::bundle;
    add_bundles(code, span);
  } else if (start.starts_with(offload_binary_magic)) {
    code.form = DeviceCode::Form::bundle;
    add_bundle(code, read_offload_binaries(span));
  } else if (start.starts_with("!<arch>\n")) {
    add_members(code, file);
  } else if (const auto elf = start.starts_with("\177ELF") ? ElfFile::open(path) : std::nullopt) {
    const auto target = code_object_target(start);
    code.in_host_file = !target;
    if (!target) return add_sections(code, *elf);
    code.form = DeviceCode::Form::code_object;
    add_bundle(code, {{*target, span.size()}});
  }
}

}  // namespace

size_t DeviceCode::bundle_count() const {
  size_t count = 0;
  for (const auto& entry : bundles) count += entry.second;
  return count;
}

Strings DeviceCode::targets() const {
  return texts_of(sizes, [](const auto& entry) { return entry.first; });
}

DeviceCode read_device_code(const fs::path& file) {
  DeviceCode code;
  try {
    add_file(code, file);
  } catch (const Error& error) {
    code.unreadable = error.what();
  }
  return code;
}

}  // namespace cairn
