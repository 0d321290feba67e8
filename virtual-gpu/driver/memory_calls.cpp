// /dev/kfd: buffers, and the two ways to share them between processes.
#include <utility>

#include "driver/machine.hpp"

namespace vgpu {
namespace {

using Allocation = Machine::Allocation;

Allocation& allocation_of(Machine& machine, u64 handle) {
  const auto found = machine.allocations.find(handle);
  if (found == machine.allocations.end()) refuse(EINVAL);
  return found->second;
}

Buffer& buffer_of(Machine& machine, u64 handle) {
  const Allocation& allocation = allocation_of(machine, handle);
  if (!allocation.buffer) refuse(EPERM);
  return *allocation.buffer;
}

u64 add(Machine& machine, Allocation allocation) {
  machine.allocations[++machine.last_handle] = std::move(allocation);
  return machine.last_handle;
}

Allocation placed_at(u64 address, const std::shared_ptr<Buffer>& buffer) {
  const Buffer::Facts& facts = buffer->facts();
  const bool writable = (facts.flags & Buffer::writable) != 0;
  return {buffer, {address, facts.bytes, reinterpret_cast<u64>(buffer->data()) - address, writable, buffer}};
}

struct NewBuffer {
  u64 address, bytes, handle;
  u64 offset;  ///< For the user's own memory, its address comes in here.
  u32 gpu_id, flags;
};

void allocate(Machine& machine, NewBuffer& request) {
  Machine::Card& card = machine.cards[machine.device_of(request.gpu_id)];
  const auto has = [&](u32 flag) { return (request.flags & flag) != 0; };
  if (request.bytes == 0) refuse(EINVAL);
  if (has(Buffer::of_the_user)) {
    const Window window{request.address, request.bytes, request.offset - request.address, has(Buffer::writable),
                        std::make_shared<char>()};
    request.handle = add(machine, {nullptr, window});
    return;
  }
  if (has(Buffer::in_vram) && request.bytes > vram_bytes - card.vram_used) refuse(ENOMEM);
  if (has(Buffer::in_vram) && has(Buffer::visible_to_cpu) && machine.options.small_bar) refuse(EINVAL);

  const Buffer::Facts facts{round_up(request.bytes, page_bytes), request.flags, request.gpu_id};
  Allocation allocation = placed_at(
      request.address, has(Buffer::for_doorbells) ? card.doorbells : std::make_shared<Buffer>(machine.file, facts));
  if (has(Buffer::in_vram)) *(allocation.charged_to = &card.vram_used) += facts.bytes;
  request.offset = allocation.buffer->offset_to_map();
  request.handle = add(machine, std::move(allocation));
}

void release(Machine& machine, u64& handle) {
  const Allocation& allocation = allocation_of(machine, handle);
  if (allocation.window.begin != 0)
    machine.pages.unmap(allocation.window.begin, allocation.window.size, machine.all_devices());
  if (allocation.charged_to != nullptr) *allocation.charged_to -= allocation.window.size;
  machine.allocations.erase(handle);
}

struct Mapping {
  u64 handle;
  const u32* gpu_ids;
  u32 count, done;
};

DeviceSet devices_of(const Machine& machine, Mapping& mapping) {
  DeviceSet devices = 0;
  for (; mapping.done < mapping.count; ++mapping.done)
    devices |= 1U << machine.device_of(mapping.gpu_ids[mapping.done]);
  return devices;
}

void map(Machine& machine, Mapping& mapping) {
  Allocation& allocation = allocation_of(machine, mapping.handle);
  if (allocation.window.begin == 0) refuse(EINVAL);
  machine.pages.map(allocation.window, devices_of(machine, mapping));
  if (std::exchange(allocation.mapped_by_runtime, false)) allocation.buffer->show_at(allocation.window.begin);
}

void unmap(Machine& machine, Mapping& mapping) {
  const Window& window = allocation_of(machine, mapping.handle).window;
  machine.pages.unmap(window.begin, window.size, devices_of(machine, mapping));
}

struct Availability {
  u64 bytes;
  u32 gpu_id;
};

void get_available_memory(Machine& machine, Availability& memory) {
  memory.bytes = vram_bytes - machine.cards[machine.device_of(memory.gpu_id)].vram_used;
}

struct DmaBufExport {
  u64 handle;
  u32 flags;
  i32 descriptor;
};

void export_dma_buf(Machine& machine, DmaBufExport& request) {
  request.descriptor = buffer_of(machine, request.handle).new_dma_buf();
}

struct DmaBufInfo {
  u64 bytes, metadata;
  u32 metadata_bytes, gpu_id, flags;
  i32 descriptor;
};

void get_dma_buf_info(Machine& /*machine*/, DmaBufInfo& info) {
  const Buffer::Facts facts = Buffer::from_dma_buf(info.descriptor)->facts();
  info = {facts.bytes, info.metadata, 0, facts.gpu_id, facts.flags, info.descriptor};
}

struct DmaBufImport {
  u64 address, handle;
  u32 gpu_id;
  i32 descriptor;
};

void import_dma_buf(Machine& machine, DmaBufImport& request) {
  request.handle = add(machine, placed_at(request.address, Buffer::from_dma_buf(request.descriptor)));
}

void require_amd_driver(const Machine& machine) {
  if (machine.options.mainline) refuse(EINVAL);
}

struct HandleExport {
  u64 handle;
  BufferName name;
  u32 gpu_id, flags;
};

void export_handle(Machine& machine, HandleExport& request) {
  require_amd_driver(machine);
  const Buffer& buffer = buffer_of(machine, request.handle);
  buffer.facts().runtime_flags = request.flags;
  request.name = buffer.name();
}

struct HandleImport {
  u64 handle, address, offset;
  BufferName name;
  u32 gpu_id, flags;
};

void import_handle(Machine& machine, HandleImport& request) {
  require_amd_driver(machine);
  Allocation allocation = placed_at(request.address, std::make_shared<Buffer>(request.name));
  allocation.mapped_by_runtime = true;
  request.offset = allocation.buffer->offset_to_map();
  request.flags = allocation.buffer->facts().runtime_flags;
  request.handle = add(machine, std::move(allocation));
}

}  // namespace

std::vector<Call> memory_calls() {
  return {
      {0x16, with_arguments<allocate>},
      {0x17, with_arguments<release>},
      {0x18, with_arguments<map>},
      {0x19, with_arguments<unmap>},
      {0x1c, with_arguments<get_dma_buf_info>},
      {0x1d, with_arguments<import_dma_buf>},
      {0x23, with_arguments<get_available_memory>},
      {0x24, with_arguments<export_dma_buf>},
      {0x80, with_arguments<import_handle>},
      {0x81, with_arguments<export_handle>},
  };
}

}  // namespace vgpu
