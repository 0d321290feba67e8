#include "queues/queue.hpp"

#include <cfenv>
#include <csignal>

#include <pthread.h>

namespace vgpu {
namespace {

struct SaveAreaHeader {
  std::array<u32, 6> layout;
  u64 error_word;  ///< Its address.
  u32 error_event;
};

/// A thread inherits its creator's floating-point modes and signal mask. Neither should reach a device.
void shed_host_state() {
  std::fesetenv(FE_DFL_ENV);
  sigset_t signals;
  sigfillset(&signals);
  for (const int synchronous : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) sigdelset(&signals, synchronous);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

Queue::Queue(Engine engine, const QueueSetup& given, Device& owner, Events& signals)
    : setup(given), device(owner), events(signals), memory(owner.memory()), thread_([this, engine] { run(engine); }) {}

Queue::~Queue() {
  stopped_ = true;
  thread_.join();
}

// After a fault the queue stays still, while the runtime prints its usual message and aborts.
void Queue::run(Engine engine) {
  shed_host_state();
  try {
    try {
      engine(*this);
    } catch (const QueueError error) {
      report(error);
    }
  } catch (const MemoryFault& fault) {
    events.report(fault, setup.gpu_id);
  } catch (const std::exception& cause) {
    stop_process(cause);
  } catch (const Stopped&) {
    return;
  }
}

/// On hardware, the trap handler does this.
void Queue::report(QueueError error) {
  const SaveAreaHeader header = memory.read<SaveAreaHeader>(setup.save_area);
  __atomic_fetch_or(&memory.at<u64>(header.error_word), u64{1} << (static_cast<u32>(error) - 1), __ATOMIC_SEQ_CST);
  events.set(header.error_event);
}

}  // namespace vgpu
