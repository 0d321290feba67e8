#include "driver/buffer.hpp"

#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver/memory_file.hpp"

namespace vgpu {
namespace {

/// Doorbells are mapped in pieces of this size and alignment.
constexpr u64 alignment = 2 * page_bytes;

// The mappings below are made by system calls. UCX patches the C library's functions to watch the program's memory,
// and its handlers call the runtime, which may be holding a lock around this very call.
long checked(long result) {
  if (result == -1) refuse(errno);
  return result;
}

}  // namespace

BackingFile::BackingFile() : descriptor_(memory_file("kfd", "", end)) {
  struct stat status {};
  checked(fstat(descriptor_, &status));
  inode_ = status.st_ino;
}

int BackingFile::open() const { return static_cast<int>(checked(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0))); }

bool BackingFile::is_behind(int descriptor) const {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && status.st_ino == inode_ && static_cast<u64>(status.st_size) == end;
}

BufferName BackingFile::reserve(u64 bytes) {
  return {getpid(), descriptor_, used_.fetch_add(alignment + round_up(bytes, alignment)) + alignment};
}

Buffer::Buffer(BackingFile& file, const Facts& facts) : name_(file.reserve(facts.bytes)) {
  map(name_.file, facts.bytes);
  this->facts() = facts;
  this->facts().users = 1;
}

Buffer::Buffer(const BufferName& name) : name_(name) {
  const std::string path = "/proc/" + std::to_string(name.process) + "/fd/" + std::to_string(name.file);
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  Facts facts{};
  // The page of a buffer that has been freed reads as zeros.
  const bool readable = pread(file.number, &facts, sizeof facts, static_cast<off_t>(name.offset - page_bytes)) > 0;
  if (!readable || facts.users == 0) refuse(EINVAL);
  map(file.number, facts.bytes);
  __atomic_add_fetch(&this->facts().users, 1, __ATOMIC_SEQ_CST);
}

std::shared_ptr<Buffer> Buffer::from_dma_buf(int descriptor) {
  BufferName name{};
  if (pread(descriptor, &name, sizeof name, 0) != sizeof name) refuse(EINVAL);
  return std::make_shared<Buffer>(name);
}

Buffer::~Buffer() {
  const u64 length = page_bytes + facts().bytes;
  if (__atomic_sub_fetch(&facts().users, 1, __ATOMIC_SEQ_CST) == 0) syscall(SYS_madvise, &facts(), length, MADV_REMOVE);
  syscall(SYS_munmap, &facts(), length);
}

void Buffer::map(int descriptor, u64 bytes) {
  const long start = checked(syscall(SYS_mmap, nullptr, page_bytes + bytes, long{PROT_READ | PROT_WRITE},
                                     long{MAP_SHARED}, long{descriptor}, name_.offset - page_bytes));
  data_ = reinterpret_cast<u8*>(start) + page_bytes;
}

int Buffer::new_dma_buf() const {
  // libdrm takes the file's size for the buffer's.
  return memory_file("dma-buf", {reinterpret_cast<const char*>(&name_), sizeof name_}, facts().bytes);
}

u64 Buffer::offset_to_map() const { return name_.process == getpid() ? name_.offset : BackingFile::end; }

void Buffer::show_at(u64 address) const {
  if (name_.process == getpid() || (facts().flags & (in_vram | visible_to_cpu)) == in_vram) return;
  // An old size of zero asks for a second mapping of the same pages.
  checked(syscall(SYS_mremap, data_, 0L, facts().bytes, long{MREMAP_MAYMOVE | MREMAP_FIXED}, address));
}

}  // namespace vgpu
