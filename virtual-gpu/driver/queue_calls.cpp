// /dev/kfd: queues.
#include "driver/machine.hpp"

namespace vgpu {
namespace {

struct NewQueue {
  enum class Type : u32 { pm4, sdma, aql, sdma_over_xgmi, sdma_of_one_engine };

  u64 ring, write_pointer, read_pointer, doorbell_offset;
  u32 ring_bytes, gpu_id;
  Type type;
  u32 percentage, priority, id;
  u64 end_of_pipe, end_of_pipe_bytes, save_area;
};

void create_queue(Machine& machine, NewQueue& queue) {
  if (queue.type == NewQueue::Type::pm4) throw Unsupported("PM4 queues are not implemented");
  const size_t index = machine.device_of(queue.gpu_id);
  Machine::Card& card = machine.cards[index];
  if (!card.device) {
    card.device = std::make_unique<Device>(index, machine.options.devices[index], machine.pages,
                                           [&machine] { machine.events.interrupt(); });
  }
  // On gfx8, the runtime finds a doorbell by the queue's ID, at four bytes each.
  const bool is_gfx8 = machine.options.devices[index].major < 9;
  const u32 ids_per_doorbell = is_gfx8 ? 2 : 1;
  for (queue.id = 0; machine.queues.count(queue.id) > 0;) queue.id += ids_per_doorbell;
  if (queue.id >= card.doorbells->facts().bytes / sizeof(u64)) refuse(ENOMEM);

  u64* doorbell = reinterpret_cast<u64*>(card.doorbells->data()) + queue.id / ids_per_doorbell;
  *doorbell = never_rung;
  queue.doorbell_offset = card.doorbells->offset_to_map() + (is_gfx8 ? 0 : queue.id * sizeof(u64));
  const QueueSetup setup{queue.ring, queue.ring_bytes, queue.read_pointer,    queue.save_area,
                         doorbell,   queue.gpu_id,     machine.options.traces};
  const Queue::Engine engine = queue.type == NewQueue::Type::aql ? run_aql_packets : run_sdma_packets;
  machine.queues[queue.id] = std::make_unique<Queue>(engine, setup, *card.device, machine.events);
}

void destroy_queue(Machine& machine, u32& id) {
  if (machine.queues.erase(id) == 0) refuse(EINVAL);
}

struct QueueUpdate {
  u64 ring;
  u32 id, ring_bytes, percentage;
};

void update_queue(Machine& machine, QueueUpdate& change) {
  const auto queue = machine.queues.find(change.id);
  if (queue == machine.queues.end()) refuse(EINVAL);
  queue->second->set_paused(change.percentage == 0);
}

}  // namespace

std::vector<Call> queue_calls() {
  return {
      {0x02, with_arguments<create_queue>},
      {0x03, with_arguments<destroy_queue>},
      {0x07, with_arguments<update_queue>},
      {0x1a, succeed},  // SET_CU_MASK
      {0x1e, succeed},  // ALLOC_QUEUE_GWS
  };
}

}  // namespace vgpu
