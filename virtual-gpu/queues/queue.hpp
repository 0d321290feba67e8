#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "kernels/device.hpp"
#include "queues/events.hpp"

namespace vgpu {

/// What the runtime says of a queue when it creates one. Addresses are the device's.
struct QueueSetup {
  u64 ring = 0;
  u64 ring_bytes = 0;
  u64 read_pointer = 0;
  u64 save_area = 0;  ///< Its header says where errors are reported.
  const u64* doorbell = nullptr;
  u32 gpu_id = 0;
  bool traces = false;
};

/// What a doorbell holds until it is first rung.
constexpr u64 never_rung = ~u64{0};

/// A ring of packets, with a thread of its own: queues wait for each other, and a kernel may spin until the host acts.
class Queue {
 public:
  /// Runs packets until `wait_until` throws.
  using Engine = void (*)(Queue&);

  Queue(Engine engine, const QueueSetup& given, Device& owner, Events& signals);
  ~Queue();

  void set_paused(bool paused) { paused_ = paused; }
  const std::atomic<bool>& stopped() const { return stopped_; }

  /// Doorbells and signals are plain stores, so they are polled, the more seldom the longer nothing happens.
  template <typename Ready>
  void wait_until(Ready ready) {
    for (std::chrono::microseconds pause(10); stopped_ || paused_ || !ready(); pause += pause / 10) {
      if (stopped_) throw Stopped();
      pause = std::min(pause, std::chrono::microseconds(2000));
      std::this_thread::sleep_for(pause);
      memory.refresh();
    }
    memory.refresh();
  }

  const QueueSetup setup;
  Device& device;
  Events& events;
  DeviceMemory memory;

 private:
  struct Stopped {};

  void run(Engine engine);
  void report(QueueError error);

  std::atomic<bool> stopped_{false};
  std::atomic<bool> paused_{false};
  std::thread thread_;
};

/// HSA's Architected Queuing Language: kernels and barriers.
void run_aql_packets(Queue& queue);
/// The copy engines' own packets.
void run_sdma_packets(Queue& queue);

}  // namespace vgpu
