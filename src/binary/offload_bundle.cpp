#include "binary/offload_bundle.hpp"

#include <algorithm>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "binary/code_object.hpp"
#include "binary/decompressor.hpp"

namespace cairn {
namespace {

// Each is far above anything that clang writes.
constexpr Bytes most_bundle_entries = 4096;
constexpr Bytes longest_entry_id = 1024;
constexpr Bytes largest_unpacked_bundle = 64 * gibibyte;

constexpr Bytes unpacked_piece = 256 << 10;

/// The bytes of one plain bundle, which can be asked for only in rising order since they may be unpacked on the way.
class BundleBytes {
 public:
  using ReadAt = std::function<std::string(Bytes start, Bytes count)>;

  BundleBytes(Bytes size, ReadAt read) : size_(size), read_(std::move(read)) {}

  Bytes position() const { return position_; }

  void require(Bytes start, Bytes count) const {
    if (start > size_ || count > size_ - start) throw malformed("it is cut short");
  }

  std::string text_at(Bytes start, Bytes count) {
    require(start, count);
    position_ = start + count;
    return read_(start, count);
  }

  std::string text(Bytes count) { return text_at(position_, count); }

  Bytes number(Bytes most = ~Bytes{0}, std::string_view what = {}) {
    const Bytes value = little_endian(text(sizeof(Bytes)));
    if (value > most) throw malformed("it claims {} {}, and the limit is {}", value, what, most);
    return value;
  }

 private:
  Bytes size_;
  ReadAt read_;
  Bytes position_ = 0;
};

struct BundleEntry {
  Bytes offset = 0;
  Bytes size = 0;
  std::string id;
};

struct Bundle {
  CodeSizes code;
  Bytes length = 0;  ///< What it takes in the file.
};

std::vector<BundleEntry> read_bundle_entries(BundleBytes& bytes) {
  if (bytes.text(plain_bundle_magic.size()) != plain_bundle_magic) throw malformed("it does not start like a bundle");
  std::vector<BundleEntry> entries(bytes.number(most_bundle_entries, "entries"));
  for (BundleEntry& entry : entries) {
    entry.offset = bytes.number();
    entry.size = bytes.number();
    entry.id = bytes.text(bytes.number(longest_entry_id, "bytes for a name"));
    bytes.require(entry.offset, entry.size);
  }
  std::ranges::stable_sort(entries, {}, &BundleEntry::offset);
  return entries;
}

/// The HIP runtime believes the ID of a `hipv4` entry, and otherwise the code object's own header.
std::optional<std::string> target_of_entry(const BundleEntry& entry, BundleBytes& bytes) {
  auto target = bundle_entry_target(entry.id);
  if (!target) return target;
  const bool believed = entry.id.starts_with("hipv4-") && !target->empty();
  if (!believed && entry.size >= code_object_header_size && entry.offset >= bytes.position()) {
    if (auto stated = code_object_target(bytes.text_at(entry.offset, code_object_header_size))) return stated;
  }
  if (target->empty()) throw malformed("one of its entries names no processor");
  return target;
}

/// The format records no total size, so a bundle ends where its last entry does.
Bundle read_plain_bundle(BundleBytes bytes) {
  const std::vector<BundleEntry> entries = read_bundle_entries(bytes);
  Bundle bundle{.length = bytes.position()};
  for (const BundleEntry& entry : entries) {
    bundle.length = std::max(bundle.length, entry.offset + entry.size);
    if (const auto target = target_of_entry(entry, bytes)) bundle.code[*target] += entry.size;
  }
  return bundle;
}

struct CompressedHeader {
  Decompressor::Method method = Decompressor::Method::zstd;
  Bytes size = 0;
  std::optional<Bytes> total_size;  ///< Version 1 lacks it.
  Bytes unpacked_size = 0;
};

CompressedHeader read_compressed_header(const FileSpan& span) {
  Bytes position = compressed_bundle_magic.size();
  const auto field = [&](Bytes width) {
    position += width;
    return little_endian(span.part(position - width, width, "it").read(0, width));
  };
  const Bytes version = field(2);
  const Bytes method = field(2);
  if (version < 1 || version > 3) throw malformed("it is compressed in format {}, and cairn reads 1 to 3", version);
  if (method > 1) throw malformed("it is compressed by method {}, and cairn reads zlib and zstd", method);

  CompressedHeader header{.method = method == 0 ? Decompressor::Method::zlib : Decompressor::Method::zstd};
  const Bytes width = version == 3 ? 8 : 4;
  if (version > 1) header.total_size = field(width);
  header.unpacked_size = field(width);
  field(8);  // A hash, which the runtime does not check either.
  header.size = position;
  if (header.unpacked_size > largest_unpacked_bundle) {
    throw malformed("it claims {} bytes once unpacked, and the limit is {}", header.unpacked_size,
                    format_size(largest_unpacked_bundle));
  }
  return header;
}

Bundle read_compressed_bundle(const FileSpan& span) {
  const CompressedHeader header = read_compressed_header(span);
  const Bytes total = header.total_size.value_or(span.size());
  Decompressor stream(header.method, span.part(header.size, total - header.size, "it"));
  Bytes unpacked = 0;
  const auto take = [&](Bytes count) {
    std::string bytes = stream.read(count);
    if (bytes.size() < count) throw malformed("it unpacks to less than the {} bytes it claims", header.unpacked_size);
    unpacked += count;
    return bytes;
  };
  const auto read_at = [&](Bytes start, Bytes count) {
    while (unpacked < start) take(std::min(start - unpacked, unpacked_piece));
    return take(count);
  };

  Bundle bundle = read_plain_bundle({header.unpacked_size, read_at});
  // Unpacking the rest shows that it is whole, and for version 1 is the only way to find the end.
  read_at(header.unpacked_size, 0);
  if (!stream.read(1).empty()) throw malformed("it unpacks to more than the {} bytes it claims", header.unpacked_size);
  bundle.length = header.total_size.value_or(header.size + stream.consumed());
  return bundle;
}

Bundle read_bundle(const FileSpan& span) {
  if (span.read(0, compressed_bundle_magic.size()) == compressed_bundle_magic) return read_compressed_bundle(span);
  return read_plain_bundle({span.size(), [&](Bytes start, Bytes count) { return span.read(start, count); }});
}

}  // namespace

// The magic can occur inside compressed data, so bundles are found by their sizes and never by searching.
void for_each_bundle(const FileSpan& span, const std::function<void(const CodeSizes&)>& visit) {
  Bytes position = 0;
  for (size_t number = 1; (position = span.after_zeros(position)) < span.size(); ++number) {
    try {
      const Bundle bundle = read_bundle(span.part(position, span.size() - position, "it"));
      position += bundle.length;
      visit(bundle.code);
    } catch (const Error& error) {
      throw malformed("offload bundle {} cannot be read: {}", number, error.what());
    }
  }
}

std::optional<std::string> bundle_entry_target(std::string_view id) {
  if (id.ends_with("amdgcnspirv")) return "amdgcnspirv";
  // From LLVM 23, the architecture is amdgpu, perhaps with a version.
  if (!contains(id, "-amdgcn-") && !contains(id, "-amdgpu") && !contains(id, "-amdhsa")) return std::nullopt;
  // The triple has three or four fields and generic names have dashes of their own, so counting dashes fails.
  const size_t dash = id.find("-gfx");
  if (dash == std::string_view::npos) return "";
  Strings parts = split(id.substr(dash + 1), ":");
  std::sort(parts.begin() + 1, parts.end());
  return join(parts, ":");
}

}  // namespace cairn
