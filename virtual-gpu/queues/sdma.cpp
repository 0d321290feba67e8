// The packets that the runtime sends to a copy engine, as its sdma_registers.h lays them out. Counts and pitches are
// one less than they mean.
#include "queues/queue.hpp"

namespace vgpu {
namespace {

class Packet {
 public:
  Packet(Queue& queue, u64 position) : queue_(queue), position_(position) {}

  u32 operator[](u32 word) const {
    return queue_.memory.read<u32>(queue_.setup.ring + (position_ + u64{4} * word) % queue_.setup.ring_bytes);
  }

  u64 pair(u32 word) const { return join((*this)[word], (*this)[word + 1]); }

 private:
  Queue& queue_;
  u64 position_;
};

void copy_line(Queue& queue, const Packet& packet) {
  queue.memory.copy(packet.pair(5), packet.pair(3), field(packet[1], 0, 30) + 1);
}

void copy_box(Queue& queue, const Packet& packet) {
  const bool gfx12 = queue.device.hardware().processor.major >= 12;
  const u32 element = field(packet[0], 29, 3);
  // Five words describe each side: the address, x and y, z and the pitch of rows, and the pitch of slices.
  const auto row_address = [&](u32 side, u64 y, u64 z) {
    const u32 pitch_bit = gfx12 ? 16 : 13;
    const u64 rows = (field(packet[side + 2], 16, 16) + y) * ((packet[side + 3] >> pitch_bit) + 1);
    const u64 slices = (field(packet[side + 3], 0, pitch_bit) + z) * (u64{packet[side + 4]} + 1);
    return packet.pair(side) + ((field(packet[side + 2], 0, 16) + rows + slices) << element);
  };
  const u64 row_bytes = (u64{field(packet[11], 0, 16)} + 1) << element;
  for (u32 z = 0; z <= field(packet[12], 0, 16); ++z) {
    for (u32 y = 0; y <= field(packet[11], 16, 16); ++y)
      queue.memory.copy(row_address(6, y, z), row_address(1, y, z), row_bytes);
  }
}

void fill(Queue& queue, const Packet& packet) {
  const u64 first = packet.pair(1);
  const u32 value = packet[3];
  for (u64 offset = 0, last = field(packet[4], 0, 30); offset <= last; offset += 4)
    queue.memory.at<u32>(first + offset) = value;
}

/// Without the top bit it polls a register, which is how the runtime flushes a cache.
void poll(Queue& queue, const Packet& packet) {
  constexpr u32 until_equal = 3;
  if (field(packet[0], 31, 1) == 0) return;
  if (field(packet[0], 28, 3) != until_equal) throw Unsupported("only SDMA polls for equality are implemented");
  queue.wait_until([&] { return (load_acquire(queue.memory.read<u32>(packet.pair(1))) & packet[4]) == packet[3]; });
}

void add(Queue& queue, const Packet& packet) {
  constexpr u32 add_64 = 47;
  if (field(packet[0], 25, 7) != add_64) throw Unsupported("only SDMA's 64-bit addition is implemented");
  __atomic_fetch_add(&queue.memory.at<u64>(packet.pair(1)), packet.pair(3), __ATOMIC_SEQ_CST);
}

struct Operation {
  u32 code;  ///< With the sub-operation in its second byte.
  u32 words;
  void (*run)(Queue&, const Packet&);
};

constexpr std::array<Operation, 10> operations{{
    {0x000, 1, [](Queue&, const Packet&) {}},
    {0x001, 7, copy_line},
    {0x401, 13, copy_box},
    {0x005, 4, [](Queue& queue, const Packet& fence) { store_release(queue.memory.at<u32>(fence.pair(1)), fence[3]); }},
    {0x006, 2, [](Queue& queue, const Packet&) { queue.events.interrupt(); }},
    {0x008, 6, poll},
    {0x00a, 8, add},
    {0x00b, 5, fill},
    {0x20d, 3, [](Queue& queue, const Packet& stamp) { queue.memory.at<u64>(stamp.pair(1)) = device_clock(); }},
    {0x111, 5, [](Queue&, const Packet&) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }},
}};

/// Returns the packet's length in words.
u32 run(Queue& queue, const Packet& packet) {
  const u32 code = field(packet[0], 0, 16);
  for (const Operation& operation : operations) {
    if (operation.code != code) continue;
    operation.run(queue, packet);
    return operation.words + (code == 0 ? field(packet[0], 16, 14) : 0);
  }
  throw Unsupported("SDMA packet " + hex(code) + " is not implemented");
}

}  // namespace

void run_sdma_packets(Queue& queue) {
  // Both the doorbell and the read pointer count all bytes since the start.
  for (u64 position = 0;;) {
    queue.wait_until([&] { return load_acquire(*queue.setup.doorbell) + 1 > position + 1; });
    try {
      position += u64{4} * run(queue, Packet(queue, position));
    } catch (const QueueError) {
      // A copy engine has no other way to report an address that is out of range.
      throw MemoryFault{address_limit};
    }
    store_release(queue.memory.at<u64>(queue.setup.read_pointer), position);
  }
}

}  // namespace vgpu
