// /dev/dri/renderD*, through which the runtime learns of the device and maps memory at addresses of its own choice.
// libdrm takes all the nodes for one device, since they are one file here.
#include "driver/machine.hpp"

namespace vgpu {
namespace {

struct GraphicsVersion {
  struct Text {
    u64 length;
    char* letters;
  };

  i32 major, minor, patch;
  std::array<Text, 3> texts;
};

/// It is called once for the lengths, and then for the letters.
void get_graphics_version(Machine& /*machine*/, GraphicsVersion& version) {
  constexpr std::string_view name = "amdgpu";
  version.major = 3;
  version.minor = 57;
  for (GraphicsVersion::Text& text : version.texts) {
    if (text.letters != nullptr) name.copy(text.letters, text.length);
    text.length = name.size();
  }
}

struct Question {
  enum class Topic : u32 { acceleration = 0x00, registers = 0x15, device = 0x16 };

  u32* answer;
  u32 bytes;
  Topic topic;
};

u32 family_of(const Processor& processor) {
  constexpr std::array<u32, 5> from_gfx8{130, 141, 143, 145, 152};
  return from_gfx8.at(processor.major - 8);
}

void get_info(Machine& machine, Question& question) {
  std::memset(question.answer, 0, question.bytes);
  if (question.topic == Question::Topic::acceleration) {
    question.answer[0] = 1;
  } else if (question.topic == Question::Topic::device) {
    question.answer[4] = family_of(machine.options.devices[0]);
    question.answer[7] = clock_hertz / 1000;
  } else if (question.topic != Question::Topic::registers) {
    throw Unsupported("AMDGPU_INFO " + hex(static_cast<u32>(question.topic)) + " is not implemented");
  }
}

Machine::Allocation& graphics_buffer(Machine& machine, u32 handle) {
  const auto found = machine.graphics_buffers.find(handle);
  if (found == machine.graphics_buffers.end()) refuse(ENOENT);
  return found->second;
}

struct Import {
  u32 handle, flags;
  i32 descriptor;
};

/// libdrm counts a buffer's users by its handle, so a second import must give the same one.
void import_graphics_buffer(Machine& machine, Import& request) {
  const std::shared_ptr<Buffer> buffer = Buffer::from_dma_buf(request.descriptor);
  auto& known = machine.graphics_buffers;
  const auto same = std::find_if(known.begin(), known.end(),
                                 [&](const auto& entry) { return entry.second.buffer->name() == buffer->name(); });
  request.handle = same != known.end() ? same->first : ++machine.last_handle;
  known.emplace(request.handle, Machine::Allocation{buffer});
}

void close_buffer(Machine& machine, u32& handle) {
  if (machine.graphics_buffers.erase(handle) == 0) refuse(EINVAL);
}

/// The handle comes in where the offset goes out.
void get_offset(Machine& machine, u64& offset) {
  Machine::Allocation& allocation = graphics_buffer(machine, offset);
  allocation.mapped_by_runtime = true;
  offset = allocation.buffer->offset_to_map();
}

struct AddressChange {
  enum class Operation : u32 { map = 1, unmap = 2 };

  u32 handle, padding;
  Operation operation;
  u32 flags;
  u64 address, offset, bytes;
};

void change_address(Machine& machine, AddressChange& change) {
  const Machine::Allocation& allocation = graphics_buffer(machine, change.handle);
  if (change.operation == AddressChange::Operation::unmap) {
    return machine.pages.unmap(change.address, change.bytes, machine.all_devices());
  }
  if (change.operation != AddressChange::Operation::map) throw Unsupported("this GEM_VA operation is not implemented");
  const Buffer& buffer = *allocation.buffer;
  if (change.offset + change.bytes > buffer.facts().bytes) refuse(EINVAL);
  const u64 displacement = reinterpret_cast<u64>(buffer.data()) + change.offset - change.address;
  machine.pages.map({change.address, change.bytes, displacement, true, allocation.buffer}, machine.all_devices());
  const bool is_host_memory = (buffer.facts().flags & Buffer::in_vram) == 0;
  if (allocation.mapped_by_runtime && is_host_memory && change.offset == 0) buffer.show_at(change.address);
}

}  // namespace

std::vector<Call> graphics_calls() {
  return {
      {0x00, with_arguments<get_graphics_version>}, {0x05, succeed},  // GET_CLIENT
      {0x09, with_arguments<close_buffer>},         {0x2e, with_arguments<import_graphics_buffer>},
      {0x41, with_arguments<get_offset>},           {0x45, with_arguments<get_info>},
      {0x48, with_arguments<change_address>},
  };
}

}  // namespace vgpu
