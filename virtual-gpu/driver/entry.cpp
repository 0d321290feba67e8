#include "driver/entry.h"

#include <linux/ioctl.h>
#include <pthread.h>

#include "driver/machine.hpp"
#include "driver/memory_file.hpp"
#include "driver/topology.hpp"

namespace vgpu {
namespace {

// Nothing here is ever destroyed: the runtime's own destructors, and its threads, call the driver while the process
// ends.

const Options& configured() {
  static const Options& read = *new Options(Options::from_environment());
  return read;
}

std::atomic<Machine*> current{nullptr};

/// A forked child has none of the queues' threads. As on hardware, it must open the device anew.
Machine& opened_machine() {
  static std::mutex mutex;
  static const int forgotten_in_children = pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
  if (forgotten_in_children != 0) refuse(forgotten_in_children);
  const std::lock_guard lock(mutex);
  if (current == nullptr) current = new Machine(configured());
  return *current;
}

std::map<u32, Call> calls_by_request() {
  std::map<u32, Call> calls;
  for (const auto table : {process_calls, memory_calls, shared_memory_calls, event_calls, queue_calls}) {
    for (const Call& call : table()) calls.emplace(_IO('K', call.number), call);
  }
  for (const Call& call : graphics_calls()) calls.emplace(_IO('d', call.number), call);
  return calls;
}

int run_call(unsigned long request, void* arguments) {
  static const auto& calls = *new std::map<u32, Call>(calls_by_request());
  const auto call = calls.find(_IO(_IOC_TYPE(request), _IOC_NR(request)));
  if (call == calls.end()) {
    throw Unsupported((_IOC_TYPE(request) == 'K' ? "KFD" : "DRM") + (" ioctl " + hex(_IOC_NR(request))) +
                      " is not implemented");
  }
  Machine& opened = *current;
  std::unique_lock lock(opened.mutex, std::defer_lock);
  if (call->second.locks) lock.lock();
  call->second.run(opened, arguments);
  return 0;
}

int open_device(int node) {
  if (node != 0 && node - first_render_node >= configured().devices.size()) refuse(ENOENT);
  return opened_machine().file.open();
}

int open_topology(const char* path) {
  static const auto& files = *new std::map<std::string, std::string>(topology_files(configured()));
  const auto file = files.find(path);
  if (file == files.end()) refuse(ENOENT);
  return memory_file("topology", file->second, file->second.size());
}

/// A version, and then device, revision and name. Programs thus say in their own output that the GPU is virtual.
int open_product_names() {
  constexpr std::string_view names = "1.0.0\n0,\t0,\tcairn virtual GPU\n";
  return memory_file("amdgpu.ids", names, names.size());
}

int node_count() { return static_cast<int>(configured().devices.size()) + 1; }

int is_device(int descriptor) { return current != nullptr && current.load()->file.is_behind(descriptor) ? 1 : 0; }

template <auto Function, typename... Arguments>
int as_system_call(Arguments... arguments) {
  try {
    return Function(arguments...);
  } catch (const std::system_error& error) {
    errno = error.code().value();
    return -1;
  } catch (const std::exception& cause) {
    stop_process(cause);
  }
}

}  // namespace
}  // namespace vgpu

extern "C" __attribute__((visibility("default"))) const VirtualGpuDriver virtual_gpu_driver{
    vgpu::as_system_call<vgpu::open_device>,        vgpu::as_system_call<vgpu::open_topology>,
    vgpu::as_system_call<vgpu::open_product_names>, vgpu::as_system_call<vgpu::node_count>,
    vgpu::as_system_call<vgpu::is_device>,          vgpu::as_system_call<vgpu::run_call>,
};
