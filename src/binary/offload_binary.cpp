#include "binary/offload_binary.hpp"

#include "base/error.hpp"

namespace cairn {
namespace {

constexpr Bytes offload_header_size = 32;
constexpr Bytes most_offload_strings = 64;
constexpr Bytes longest_offload_string = 256;

/// The header gives the offset of one entry, which gives those of the image and of pairs of keys and values.
class OffloadBinary {
 public:
  explicit OffloadBinary(const FileSpan& rest) : span_(rest) {
    if (span_.read(0, offload_binary_magic.size()) != offload_binary_magic)
      throw malformed("it does not start like one");
    if (const Bytes version = number(4, 4); version != 1)
      throw malformed("it has format {}, and cairn reads 1", version);
    span_ = span_.part(0, number(8), "it");
    span_.part(0, offload_header_size, "it");
    entry_ = span_.part(number(16), number(24), "it").offset() - span_.offset();
  }

  Bytes size() const { return span_.size(); }
  Bytes image_size() const { return span_.part(number(entry_ + 24), number(entry_ + 32), "it").size(); }

  std::string value_of(std::string_view key) const {
    const Bytes count = number(entry_ + 16);
    if (count > most_offload_strings)
      throw malformed("it claims {} strings, and the limit is {}", count, most_offload_strings);
    for (Bytes i = 0; i < count; ++i) {
      const Bytes pair = number(entry_ + 8) + 16 * i;
      if (text(number(pair)) == key) return text(number(pair + 8));
    }
    return {};
  }

 private:
  Bytes number(Bytes offset, Bytes width = 8) const {
    return little_endian(span_.part(offset, width, "it").read(0, width));
  }

  std::string text(Bytes offset) const {
    const std::string bytes = span_.read(offset, longest_offload_string);
    return bytes.substr(0, bytes.find('\0'));
  }

  FileSpan span_;
  Bytes entry_ = 0;
};

}  // namespace

CodeSizes read_offload_binaries(const FileSpan& span) {
  CodeSizes code;
  try {
    for (Bytes position = 0; (position = span.after_zeros(position)) < span.size();) {
      const OffloadBinary binary(span.part(position, span.size() - position, "it"));
      position += binary.size();
      const auto target = bundle_entry_target("image-" + binary.value_of("triple") + "--" + binary.value_of("arch"));
      if (target && target->empty()) throw malformed("it names no processor");
      if (target) code[*target] += binary.image_size();
    }
  } catch (const Error& error) {
    throw malformed("an LLVM offload binary cannot be read: {}", error.what());
  }
  return code;
}

}  // namespace cairn
