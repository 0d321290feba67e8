#pragma once

#include <atomic>
#include <memory>
#include <system_error>

#include "memory/page_table.hpp"

namespace vgpu {

/// A call's error number travels as this.
[[noreturn]] inline void refuse(int error) { throw std::system_error(error, std::generic_category()); }

/// Names a buffer to any process of the same user. It is the handle of AMD's driver, and the content of a dma-buf.
struct BufferName {
  i32 process;
  i32 file;
  u64 offset;

  bool operator==(const BufferName& other) const { return std::memcmp(this, &other, sizeof other) == 0; }
};

/// The sparse file that stands for the device nodes. The runtime maps buffers from it at the offsets that the driver
/// gives out, with an `mmap` that cannot be intercepted, because UCX hooks it too.
class BackingFile {
 public:
  BackingFile();

  /// A new descriptor, as from opening a node.
  int open() const;
  bool is_behind(int descriptor) const;
  /// A range that has never been used.
  BufferName reserve(u64 bytes);
  /// Touching a mapping from here raises SIGBUS.
  static constexpr u64 end = u64{1} << 50;

 private:
  int descriptor_;
  u64 inode_;
  std::atomic<u64> used_{0};
};

/// Memory that the driver has allocated, with a view of its own: the runtime's mapping often allows no access.
/// It lasts until every process that has it open lets it go.
class Buffer {
 public:
  static constexpr u32 in_vram = 1 << 0;
  static constexpr u32 of_the_user = 1 << 2;
  static constexpr u32 for_doorbells = 1 << 3;
  static constexpr u32 visible_to_cpu = 1 << 29;
  static constexpr u32 writable = 1U << 31;

  /// Lies in the page before the data.
  struct Facts {
    u64 bytes;
    u32 flags;
    u32 gpu_id;
    u32 runtime_flags = 0;  ///< Handed from the exporter to the importer.
    u32 users = 0;
  };

  Buffer(BackingFile& file, const Facts& facts);
  explicit Buffer(const BufferName& name);
  static std::shared_ptr<Buffer> from_dma_buf(int descriptor);
  Buffer(const Buffer&) = delete;
  ~Buffer();

  const BufferName& name() const { return name_; }
  Facts& facts() const { return *reinterpret_cast<Facts*>(data_ - page_bytes); }
  u8* data() const { return data_; }
  int new_dma_buf() const;

  /// Where the runtime should map it. Another process's buffer is not in this one's file: see `show_at`.
  u64 offset_to_map() const;
  /// Makes the CPU's mapping at `address` one of this buffer, if it is another process's.
  void show_at(u64 address) const;

 private:
  void map(int descriptor, u64 bytes);

  BufferName name_;
  u8* data_ = nullptr;
};

}  // namespace vgpu
