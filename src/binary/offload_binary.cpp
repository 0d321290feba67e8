#include "binary/offload_binary.hpp"

#include "base/error.hpp"

namespace cairn {
namespace {

constexpr Bytes offload_header_size = 32;
constexpr Bytes most_offload_strings = 64;
constexpr Bytes longest_offload_string = 256;
constexpr Bytes offload_entry_size = 40;

/// The header gives the offset of the entries, each of which gives those of an image and of pairs of keys and values.
/// Format 1 has one entry. Format 2, from LLVM 23, has a count of them, and a length after each pair.
class OffloadBinary {
 public:
  explicit OffloadBinary(const FileSpan& rest) : span_(rest) {
    if (span_.read(0, offload_binary_magic.size()) != offload_binary_magic)
      throw malformed("it does not start like one");
    format_ = number(4, 4);
    if (format_ != 1 && format_ != 2) throw malformed("it has format {}, and cairn reads 1 and 2", format_);
    span_ = span_.part(0, number(8), "it");
    span_.part(0, offload_header_size, "it");
    entries_ = format_ == 1 ? 1 : number(24);
    if (entries_ > span_.size() / offload_entry_size) throw malformed("it claims {} entries", entries_);
    span_.part(number(16), format_ == 1 ? number(24) : entries_ * offload_entry_size, "it");
  }

  Bytes size() const { return span_.size(); }
  Bytes entries() const { return entries_; }
  Bytes image_size(Bytes entry) const { return span_.part(field(entry, 24), field(entry, 32), "it").size(); }

  std::string value_of(Bytes entry, std::string_view key) const {
    const Bytes count = field(entry, 16);
    if (count > most_offload_strings)
      throw malformed("it claims {} strings, and the limit is {}", count, most_offload_strings);
    for (Bytes i = 0; i < count; ++i) {
      const Bytes pair = field(entry, 8) + (format_ == 1 ? 16 : 24) * i;
      if (text(number(pair)) == key) return text(number(pair + 8));
    }
    return {};
  }

 private:
  Bytes field(Bytes entry, Bytes offset) const { return number(number(16) + entry * offload_entry_size + offset); }

  Bytes number(Bytes offset, Bytes width = 8) const {
    return little_endian(span_.part(offset, width, "it").read(0, width));
  }

  std::string text(Bytes offset) const {
    const std::string bytes = span_.read(offset, longest_offload_string);
    return bytes.substr(0, bytes.find('\0'));
  }

  FileSpan span_;
  Bytes format_ = 1;
  Bytes entries_ = 1;
};

}  // namespace

CodeSizes read_offload_binaries(const FileSpan& span) {
  CodeSizes code;
  try {
    for (Bytes position = 0; (position = span.after_zeros(position)) < span.size();) {
      const OffloadBinary binary(span.part(position, span.size() - position, "it"));
      position += binary.size();
      for (Bytes entry = 0; entry < binary.entries(); ++entry) {
        const auto target =
            bundle_entry_target("image-" + binary.value_of(entry, "triple") + "--" + binary.value_of(entry, "arch"));
        if (target && target->empty()) throw malformed("it names no processor");
        if (target) code[*target] += binary.image_size(entry);
      }
    }
  } catch (const Error& error) {
    throw malformed("an LLVM offload binary cannot be read: {}", error.what());
  }
  return code;
}

}  // namespace cairn
