#include "support/binaries.hpp"

#include <cstring>

#include <elf.h>
#include <zlib.h>
#include <zstd.h>

namespace cairn {

fs::path compile_c(const Workspace& workspace, const fs::path& output, const std::string& source,
                   const Strings& options) {
  const std::string name = output.filename();
  Strings argv = {"cc", "-w", "-fPIC", "-o", workspace.path(output), workspace.write("compiled.c", source)};
  if (contains(name, ".so")) argv.insert(argv.end(), {"-shared", "-Wl,-soname," + name});
  argv.push_back(name.ends_with(".o") ? "-c" : "-Wl,--no-as-needed,--enable-new-dtags,--allow-shlib-undefined");
  argv.insert(argv.end(), options.begin(), options.end());
  make_directories(workspace.path(output).parent_path());
  output_of({.argv = argv, .environment = workspace.environment, .directory = workspace.path()});
  return workspace.path(output);
}

std::string c_with_section(const std::string& bytes, const std::string& section) {
  std::string text = "__attribute__((used, section(\"" + section + "\"))) static const unsigned char code[] = {";
  for (const unsigned char byte : bytes) text += std::to_string(byte) + ",";
  return text + "};\n";
}

std::string little_endian_bytes(std::uint64_t number, size_t width) {
  std::string bytes;
  for (; bytes.size() < width; number >>= 8) bytes += static_cast<char>(number & 0xff);
  return bytes;
}

std::string code_object_bytes(std::uint32_t flags) {
  Elf64_Ehdr header{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT, 64, 3},
                    .e_type = ET_DYN,
                    .e_machine = EM_AMDGPU,
                    .e_version = EV_CURRENT,
                    .e_flags = flags,
                    .e_ehsize = sizeof(Elf64_Ehdr)};
  std::string bytes(sizeof header, '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

std::string plain_bundle(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::string header = "__CLANG_OFFLOAD_BUNDLE__" + little_endian_bytes(entries.size(), 8);
  size_t start = header.size();
  for (const auto& entry : entries) start += 24 + entry.first.size();
  std::string payloads;
  for (const auto& [id, payload] : entries) {
    for (const size_t field : {start + payloads.size(), payload.size(), id.size()})
      header += little_endian_bytes(field, 8);
    header += id;
    payloads += payload;
  }
  return header + payloads;
}

std::string bundle_for(const Strings& targets) {
  std::vector<std::pair<std::string, std::string>> entries = {{"host-x86_64-unknown-linux", ""}};
  for (const std::string& target : targets) entries.emplace_back("hipv4-amdgcn-amd-amdhsa--" + target, "code");
  return plain_bundle(entries);
}

std::string compressed_bundle(const std::string& plain, int version, int method) {
  std::string packed(plain.size() * 2 + 256, '\0');
  uLongf size = packed.size();
  if (method == 0) {
    compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
              plain.size(), Z_NO_COMPRESSION);
  } else {
    size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
  }
  packed.resize(size);
  const size_t width = version == 3 ? 8 : 4;
  std::string header = "CCOB" + little_endian_bytes(version, 2) + little_endian_bytes(method, 2);
  if (version > 1) header += little_endian_bytes(16 + 2 * width + packed.size(), width);
  return header + little_endian_bytes(plain.size(), width) + std::string(8, 'h') + packed;
}

std::string joined_bundles(const Strings& bundles) {
  std::string section;
  for (const std::string& bundle : bundles) section.append((4096 - section.size() % 4096) % 4096, '\0').append(bundle);
  return section;
}

}  // namespace cairn
