#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "base/text.hpp"
#include "binary/file_span.hpp"

struct Elf;

namespace cairn {

/// What two files must share to be loaded together.
struct Machine {
  std::uint16_t architecture = 0;
  std::uint8_t word_size = 0;
  std::uint8_t byte_order = 0;

  bool operator==(const Machine&) const = default;
};

/// What a program or shared library tells the loader.
struct Linkage {
  Machine machine;
  bool program = false;
  std::string soname;
  Strings needed;
  Strings run_path;
  bool has_runpath = false;  ///< Otherwise `run_path` is DT_RPATH, which also serves the libraries loaded for it.
  bool skips_system_directories = false;
};

struct DynamicSymbol {
  std::string_view name;
  std::string_view version;  ///< Empty if it has none.
  bool defined = false;
  bool weak = false;
};

struct Section {
  std::string name;
  std::optional<FileSpan> content;  ///< Nothing for a section that takes no room in the file.
};

/// A string of the dynamic string table that can be overwritten.
struct StringSlot {
  Bytes offset = 0;  ///< In the file.
  Bytes room = 0;    ///< With the terminator.
};

/// An ELF file of any architecture. Damage is reported by an Error that does not name the file.
class ElfFile {
 public:
  /// Nothing for a file of another kind.
  static std::optional<ElfFile> open(const fs::path& path);
  /// Visits the members of a static library that are ELF files.
  static void for_each_member(const Descriptor& archive,
                              const std::function<void(const ElfFile&, const std::string& name)>& visit);

  Machine machine() const;
  /// Nothing unless the host's kind of loader handles it: not for objects, static programs or GPU code.
  std::optional<Linkage> linkage() const;
  std::vector<Section> sections() const;
  /// Visits the global ones. Returns false if the file has lost the section headers that locate them.
  bool for_each_symbol(const std::function<void(const DynamicSymbol&)>& visit) const;
  /// Where the run path in force is stored, if there is one.
  std::optional<StringSlot> run_path_slot() const;

 private:
  using Handle = std::unique_ptr<::Elf, int (*)(::Elf*)>;
  ElfFile(Descriptor file, Handle handle, FileSpan span);

  Descriptor file_;
  Handle handle_;
  FileSpan span_;
};

/// The linkage of a file; nothing if it has none, is damaged or cannot be read.
std::optional<Linkage> linkage_of(const fs::path& path);

}  // namespace cairn
