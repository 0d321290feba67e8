#include <cinttypes>
#include <cstdio>

#include "kernels/dispatch.hpp"
#include "queues/aql_layouts.hpp"
#include "queues/queue.hpp"

namespace vgpu {
namespace {

// What a queue stores in its inactive signal to call the runtime.
constexpr i64 needs_scratch = 1;
constexpr i64 needs_scratch_for_wave32 = 0x401;
constexpr i64 returns_scratch = 512;

constexpr u64 largest_group = 1024;

bool holds(const BarrierValuePacket& packet, i64 value) {
  using Condition = BarrierValuePacket::Condition;
  value &= packet.mask;
  if (packet.condition == Condition::equal) return value == packet.value;
  if (packet.condition == Condition::unequal) return value != packet.value;
  return (value < packet.value) == (packet.condition == Condition::less);
}

void trace(int device, const Launch& launch, const Effort& effort) {
  std::fprintf(stderr, "virtual GPU %d: %" PRIu64 " groups of %ux%ux%u ran %" PRIu64 " instructions in %.6f s of CPU\n",
               device, launch.groups(), launch.group[0], launch.group[1], launch.group[2], effort.instructions,
               static_cast<double>(effort.cpu_nanoseconds) / 1e9);
}

/// Runs one packet at a time, which satisfies any barrier bit or fence that they ask for.
class CommandProcessor {
 public:
  explicit CommandProcessor(Queue& queue)
      : queue_(queue),
        memory_(queue.memory),
        address_(queue.setup.read_pointer - offsetof(QueueDescriptor, read_index)),
        descriptor_(memory_.at<QueueDescriptor>(address_)) {}

  void run_next() {
    const u64 index = descriptor_.read_index;
    const u64 packet = queue_.setup.ring + index * packet_bytes % queue_.setup.ring_bytes;
    u16& header = memory_.at<u16>(packet);
    const auto type = [&] { return static_cast<PacketType>(load_acquire(header)); };
    queue_.wait_until([&] { return is_announced(index) && type() != PacketType::invalid; });

    // On gfx8, the slot of a cache flush holds the PM4 commands themselves.
    const bool is_bare = type() == PacketType::vendor && queue_.device.hardware().processor.major < 9;
    const u64 completion = is_bare ? 0 : memory_.read<BarrierPacket>(packet).completion;
    const u64 start_time = device_clock();
    if (!is_bare) run(type(), packet, index);
    store_release(header, PacketType::invalid);
    store_release(descriptor_.read_index, index + 1);
    if (completion != 0) complete(completion, start_time);
  }

 private:
  /// The doorbell holds the last packet's index. With several writers it may step back.
  bool is_announced(u64 index) {
    announced_ = std::max(announced_, load_acquire(*queue_.setup.doorbell) + 1);
    return index < announced_;
  }

  void run(PacketType type, u64 packet, u64 index) {
    const auto format = static_cast<VendorFormat>(memory_.read<u8>(packet + 2));
    if (type == PacketType::dispatch) {
      dispatch(packet, index);
    } else if (type == PacketType::barrier_and || type == PacketType::barrier_or) {
      wait_for(memory_.read<BarrierPacket>(packet).signals, type == PacketType::barrier_and);
    } else if (type == PacketType::vendor && format == VendorFormat::barrier_value) {
      const BarrierValuePacket barrier = memory_.read<BarrierValuePacket>(packet);
      queue_.wait_until([&] { return barrier.signal == 0 || holds(barrier, value_of(barrier.signal)); });
    } else if (type == PacketType::vendor && format == VendorFormat::pm4) {
      // The runtime sends these to flush the instruction cache after it has loaded code.
      queue_.device.forget_code();
    } else {
      throw QueueError::invalid_packet;
    }
  }

  i64 value_of(u64 signal) { return load_acquire(memory_.read<Signal>(signal).value); }

  /// A signal counts once it has been seen at zero, even if it is used again.
  void wait_for(std::array<u64, 5> signals, bool all) {
    queue_.wait_until([&] {
      bool any = false;
      for (u64& signal : signals) {
        if (signal == 0 || value_of(signal) != 0) continue;
        signal = 0;
        any = true;
      }
      return all ? signals == std::array<u64, 5>{} : any;
    });
  }

  /// The host may free the signal as soon as its value changes, so the rest is read before.
  template <typename Change>
  void change(u64 address, Change apply) {
    Signal& signal = memory_.at<Signal>(address);
    const u64 mailbox = signal.mailbox;
    const u32 event = signal.event_id;
    apply(signal);
    if (mailbox == 0) return;
    store_release(memory_.at<u64>(mailbox), event);
    queue_.events.interrupt();
  }

  void complete(u64 address, u64 start_time) {
    change(address, [&](Signal& signal) {
      if ((load_acquire(descriptor_.properties) & QueueDescriptor::profiles) != 0) {
        signal.start_time = start_time;
        signal.end_time = device_clock();
      }
      __atomic_fetch_sub(&signal.value, 1, __ATOMIC_SEQ_CST);
    });
  }

  void call_runtime(i64 request) {
    change(descriptor_.inactive_signal, [&](Signal& signal) { store_release(signal.value, request); });
    queue_.wait_until([&] { return value_of(descriptor_.inactive_signal) == 0; });
  }

  Scratch scratch() const {
    const u32 unit = queue_.device.hardware().processor.major >= 11 ? 256 : 1024;
    const u32 size = descriptor_.scratch_ring_size;
    return {descriptor_.scratch_descriptor, field(size, 12, 18) * unit, field(size, 0, 12)};
  }

  Launch launch_of(u64 address, u64 index) {
    const DispatchPacket packet = memory_.read<DispatchPacket>(address);
    const u64 group_size = u64{packet.group[0]} * packet.group[1] * packet.group[2];
    if (field(packet.dimensions, 0, 2) == 0) throw QueueError::invalid_dimensions;
    if (group_size == 0 || group_size > largest_group) throw QueueError::invalid_group_size;
    if (packet.lds_bytes > queue_.device.hardware().processor.lds_bytes()) throw QueueError::invalid_lds_size;
    if (packet.kernel == 0) throw QueueError::invalid_code;
    return {memory_.read<KernelDescriptor>(packet.kernel),
            packet.kernel,
            packet.grid,
            {packet.group[0], packet.group[1], packet.group[2]},
            packet.lds_bytes,
            packet.private_bytes,
            packet.arguments,
            address,
            address_,
            index};
  }

  void dispatch(u64 packet, u64 index) {
    Launch launch = launch_of(packet, index);
    while (u64{launch.private_bytes} * launch.kernel.lanes() > scratch().wave_bytes) {
      call_runtime(launch.kernel.lanes() == 32 ? needs_scratch_for_wave32 : needs_scratch);
    }
    launch.scratch = scratch();
    const Effort effort = run_kernel(queue_.device, launch, queue_.stopped());
    if (queue_.setup.traces) trace(queue_.device.index(), launch, effort);

    const auto borrows = [&] {
      return (load_acquire(descriptor_.properties) & QueueDescriptor::uses_scratch_once) != 0;
    };
    if (borrows()) call_runtime(returns_scratch);
    queue_.wait_until([&] { return !borrows(); });
  }

  Queue& queue_;
  DeviceMemory& memory_;
  u64 address_;
  QueueDescriptor& descriptor_;
  u64 announced_ = 0;
};

}  // namespace

void run_aql_packets(Queue& queue) {
  // The runtime fills in the descriptor after it has created the queue.
  queue.wait_until([&] { return load_acquire(*queue.setup.doorbell) != never_rung; });
  for (CommandProcessor processor(queue);;) processor.run_next();
}

}  // namespace vgpu
