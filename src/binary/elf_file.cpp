#include "binary/elf_file.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <fcntl.h>
#include <gelf.h>

#include "base/error.hpp"

namespace cairn {
namespace {

template <typename Result>
Result from_libelf(Result result) {
  if (!result) throw malformed("the ELF file is damaged: {}", elf_errmsg(-1));
  return result;
}

Elf* begin_elf(int descriptor, Elf* archive = nullptr) {
  [[maybe_unused]] static const unsigned version = elf_version(EV_CURRENT);
  return elf_begin(descriptor, ELF_C_READ_MMAP, archive);
}

GElf_Ehdr header_of(Elf* elf) {
  GElf_Ehdr header;
  return *from_libelf(gelf_getehdr(elf, &header));
}

GElf_Shdr header_of(Elf_Scn* section) {
  GElf_Shdr header;
  return *from_libelf(gelf_getshdr(section, &header));
}

std::vector<GElf_Phdr> segments_of(Elf* elf) {
  size_t count = 0;
  from_libelf(elf_getphdrnum(elf, &count) == 0);
  std::vector<GElf_Phdr> segments(count);
  for (size_t i = 0; i < count; ++i) from_libelf(gelf_getphdr(elf, int(i), &segments[i]));
  return segments;
}

Elf_Data* section_data(Elf* elf, GElf_Word type) {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    if (header_of(section).sh_type == type) return from_libelf(elf_getdata(section, nullptr));
  }
  return nullptr;
}

/// The dynamic segment and its strings, found as the loader finds them.
class DynamicTable {
 public:
  explicit DynamicTable(Elf* elf) {
    // A file of separate debugging information keeps the segment's header, but not its content.
    if (elf_nextscn(elf, nullptr) != nullptr && section_data(elf, SHT_DYNAMIC) == nullptr) return;
    const std::vector<GElf_Phdr> segments = segments_of(elf);
    const auto dynamic = std::ranges::find(segments, GElf_Word{PT_DYNAMIC}, &GElf_Phdr::p_type);
    if (dynamic == segments.end() || dynamic->p_filesz == 0) return;
    Elf_Data* data = from_libelf(elf_getdata_rawchunk(elf, int64_t(dynamic->p_offset), dynamic->p_filesz, ELF_T_DYN));
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry) != nullptr && entry.d_tag != DT_NULL; ++i) entries.push_back(entry);
    locate_strings(elf, segments);
  }

  std::optional<GElf_Xword> value(GElf_Sxword tag) const {
    const auto entry = std::ranges::find(entries, tag, &GElf_Dyn::d_tag);
    return entry == entries.end() ? std::nullopt : std::optional(entry->d_un.d_val);
  }

  std::optional<GElf_Xword> run_path() const { return value(DT_RUNPATH) ? value(DT_RUNPATH) : value(DT_RPATH); }

  std::string_view text(GElf_Xword offset) const {
    const size_t end = strings.find('\0', offset);
    if (end == std::string_view::npos) throw malformed("the ELF file is damaged: a name lies outside its table");
    return strings.substr(offset, end - offset);
  }

  std::vector<GElf_Dyn> entries;
  std::string_view strings;
  Bytes strings_offset = 0;

 private:
  void locate_strings(Elf* elf, const std::vector<GElf_Phdr>& segments) {
    const GElf_Xword address = value(DT_STRTAB).value_or(0);
    for (const GElf_Phdr& segment : segments) {
      if (segment.p_type != PT_LOAD || address < segment.p_vaddr || address - segment.p_vaddr >= segment.p_filesz) {
        continue;
      }
      strings_offset = segment.p_offset + (address - segment.p_vaddr);
      const size_t size = value(DT_STRSZ).value_or(0);
      const Elf_Data* data = from_libelf(elf_getdata_rawchunk(elf, int64_t(strings_offset), size, ELF_T_BYTE));
      strings = {static_cast<const char*>(data->d_buf), data->d_size};
      return;
    }
  }
};

/// Follows a chain of version records, each of which gives the distance to the next.
template <typename Record, typename Visit>
void follow_records(Elf_Data* data, size_t offset, Record* (*get)(Elf_Data*, int, Record*), GElf_Word Record::*next,
                    Visit visit) {
  Record record;
  while (data != nullptr && offset < data->d_size && offset % alignof(Record) == 0 &&
         get(data, int(offset), &record) != nullptr) {
    visit(record, offset);
    if (record.*next == 0) break;
    offset += record.*next;
  }
}

/// From the index of each symbol version that the file defines or needs, to the offset of its name.
std::map<GElf_Half, GElf_Word> version_names(Elf* elf) {
  std::map<GElf_Half, GElf_Word> names;
  Elf_Data* defined = section_data(elf, SHT_GNU_verdef);
  follow_records(defined, 0, gelf_getverdef, &GElf_Verdef::vd_next, [&](const GElf_Verdef& version, size_t at) {
    follow_records(defined, at + version.vd_aux, gelf_getverdaux, &GElf_Verdaux::vda_next,
                   [&](const GElf_Verdaux& name, size_t) { names.emplace(version.vd_ndx, name.vda_name); });
  });
  Elf_Data* needed = section_data(elf, SHT_GNU_verneed);
  follow_records(needed, 0, gelf_getverneed, &GElf_Verneed::vn_next, [&](const GElf_Verneed& library, size_t at) {
    follow_records(needed, at + library.vn_aux, gelf_getvernaux, &GElf_Vernaux::vna_next,
                   [&](const GElf_Vernaux& name, size_t) { names.emplace(name.vna_other, name.vna_name); });
  });
  return names;
}

/// The lowest offset from `start` on at which some name other than a run path begins. Linkers store a name that is
/// the tail of another only once, so a symbol called `lib` may live inside `/opt/x/lib`.
GElf_Xword next_name_offset(Elf* elf, const DynamicTable& table, GElf_Xword start) {
  GElf_Xword lowest = table.strings.size();
  const auto note = [&](GElf_Xword offset) { lowest = offset >= start ? std::min(lowest, offset) : lowest; };
  for (const GElf_Dyn& entry : table.entries) {
    for (const GElf_Sxword tag : {DT_NEEDED, DT_SONAME, DT_AUXILIARY, DT_FILTER, DT_AUDIT, DT_DEPAUDIT}) {
      if (entry.d_tag == tag) note(entry.d_un.d_val);
    }
  }
  for (const auto& version : version_names(elf)) note(version.second);
  Elf_Data* symbols = section_data(elf, SHT_DYNSYM);
  if (symbols == nullptr) return start;
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) note(symbol.st_name);
  return lowest;
}

/// Keeps empty entries, which mean the current directory.
Strings run_path_entries(std::string_view text) {
  Strings entries;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find(':', start), text.size());
    entries.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return entries;
}

}  // namespace

ElfFile::ElfFile(Descriptor file, Handle handle, FileSpan span)
    : file_(std::move(file)), handle_(std::move(handle)), span_(span) {
  // libelf takes a file whose tables lie beyond its end for one that has none.
  const GElf_Ehdr header = header_of(handle_.get());
  span_.part(header.e_shoff, Bytes{header.e_shnum} * header.e_shentsize, "the ELF file");
  span_.part(header.e_phoff, Bytes{header.e_phnum} * header.e_phentsize, "the ELF file");
}

std::optional<ElfFile> ElfFile::open(const fs::path& path) {
  Descriptor file = Descriptor::open(path, O_RDONLY | O_NONBLOCK);
  const FileSpan span(file);
  if (span.read(0, SELFMAG) != ELFMAG) return std::nullopt;
  span.part(0, sizeof(Elf32_Ehdr), "the ELF file");
  Handle handle(from_libelf(begin_elf(file.number())), elf_end);
  return ElfFile(std::move(file), std::move(handle), span);
}

void ElfFile::for_each_member(const Descriptor& archive,
                              const std::function<void(const ElfFile&, const std::string& name)>& visit) {
  const FileSpan span(archive);
  const Handle whole(from_libelf(begin_elf(archive.number())), elf_end);
  for (bool more = true; more;) {
    Handle member(begin_elf(archive.number(), whole.get()), elf_end);
    if (!member) return;
    const Elf_Arhdr* header = from_libelf(elf_getarhdr(member.get()));
    const auto size = static_cast<Bytes>(header->ar_size);
    const std::string name = header->ar_name;
    const FileSpan content = span.part(static_cast<Bytes>(elf_getbase(member.get())), size, "the static library");
    more = elf_next(member.get()) != ELF_C_NULL;
    if (elf_kind(member.get()) == ELF_K_ELF) visit(ElfFile({}, std::move(member), content), name);
  }
}

Machine ElfFile::machine() const {
  const GElf_Ehdr header = header_of(handle_.get());
  return {header.e_machine, header.e_ident[EI_CLASS], header.e_ident[EI_DATA]};
}

std::optional<Linkage> ElfFile::linkage() const {
  const GElf_Ehdr header = header_of(handle_.get());
  if ((header.e_type != ET_EXEC && header.e_type != ET_DYN) || header.e_machine == EM_AMDGPU) return std::nullopt;
  const DynamicTable table(handle_.get());
  if (table.entries.empty()) return std::nullopt;

  const GElf_Xword flags = table.value(DT_FLAGS_1).value_or(0);
  Linkage linkage{.machine = machine(),
                  .program = header.e_type == ET_EXEC || (flags & DF_1_PIE) != 0,
                  .has_runpath = table.value(DT_RUNPATH).has_value(),
                  .skips_system_directories = (flags & DF_1_NODEFLIB) != 0};
  for (const GElf_Dyn& entry : table.entries) {
    if (entry.d_tag == DT_NEEDED) linkage.needed.emplace_back(table.text(entry.d_un.d_val));
    if (entry.d_tag == DT_SONAME) linkage.soname = table.text(entry.d_un.d_val);
  }
  if (const auto offset = table.run_path()) linkage.run_path = run_path_entries(table.text(*offset));
  return linkage;
}

std::vector<Section> ElfFile::sections() const {
  size_t names = 0;
  from_libelf(elf_getshdrstrndx(handle_.get(), &names) == 0);
  std::vector<Section> sections;
  for (Elf_Scn* next = nullptr; (next = elf_nextscn(handle_.get(), next)) != nullptr;) {
    const GElf_Shdr header = header_of(next);
    Section& section = sections.emplace_back();
    section.name = from_libelf(elf_strptr(handle_.get(), names, header.sh_name));
    if (header.sh_type != SHT_NOBITS) section.content = span_.part(header.sh_offset, header.sh_size, "the ELF file");
  }
  return sections;
}

bool ElfFile::for_each_symbol(const std::function<void(const DynamicSymbol&)>& visit) const {
  constexpr GElf_Versym index_bits = 0x7fff;
  Elf_Data* symbols = section_data(handle_.get(), SHT_DYNSYM);
  if (symbols == nullptr) return false;
  const DynamicTable table(handle_.get());
  Elf_Data* indexes = section_data(handle_.get(), SHT_GNU_versym);
  const auto versions = version_names(handle_.get());
  GElf_Sym symbol;
  for (int i = 1; gelf_getsym(symbols, i, &symbol) != nullptr; ++i) {
    if (GELF_ST_BIND(symbol.st_info) == STB_LOCAL) continue;
    GElf_Versym index = VER_NDX_GLOBAL;
    if (indexes != nullptr) gelf_getversym(indexes, i, &index);
    const auto version = (index & index_bits) > VER_NDX_GLOBAL ? versions.find(index & index_bits) : versions.end();
    visit({table.text(symbol.st_name), version == versions.end() ? std::string_view() : table.text(version->second),
           symbol.st_shndx != SHN_UNDEF, GELF_ST_BIND(symbol.st_info) == STB_WEAK});
  }
  return true;
}

std::optional<StringSlot> ElfFile::run_path_slot() const {
  const DynamicTable table(handle_.get());
  const auto start = table.run_path();
  if (!start) return std::nullopt;
  const size_t length = table.text(*start).size();
  StringSlot slot{.offset = table.strings_offset + *start};
  if (*start == 0 || table.strings[*start - 1] != '\0') return slot;  // It is itself the tail of another name.
  // Zeros that an earlier edit left are room as well.
  const size_t next_text = table.strings.find_first_not_of('\0', *start + length);
  slot.room = std::min<Bytes>(next_text, next_name_offset(handle_.get(), table, *start)) - *start;
  return slot;
}

std::optional<Linkage> linkage_of(const fs::path& path) {
  try {
    const auto file = ElfFile::open(path);
    return file ? file->linkage() : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace cairn
