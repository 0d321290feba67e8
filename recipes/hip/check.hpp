// What the self-checks share. Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <vector>

#include <hip/hip_runtime.h>

#define CHECK(call) check(call, #call)

inline void check(hipError_t status, const char* call) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "%s: %s\n", call, hipGetErrorName(status));
  // Where no driver is installed, NVIDIA's runtime reports one that is too old.
  std::exit(status == hipErrorNoDevice || status == hipErrorInsufficientDriver ? 77 : 1);
}

inline void require_gpu() {
  int devices = 0;
  CHECK(hipGetDeviceCount(&devices));
}

template <typename T>
T* upload(const std::vector<T>& host) {
  T* device = nullptr;
  CHECK(hipMalloc(reinterpret_cast<void**>(&device), host.size() * sizeof(T)));
  CHECK(hipMemcpy(device, host.data(), host.size() * sizeof(T), hipMemcpyHostToDevice));
  return device;
}

template <typename T>
std::vector<T> download(const T* device, size_t count) {
  CHECK(hipGetLastError());
  std::vector<T> host(count);
  CHECK(hipMemcpy(host.data(), device, count * sizeof(T), hipMemcpyDeviceToHost));
  return host;
}

inline int verdict(const char* what, bool correct) {
  std::printf("%s: %s\n", what, correct ? "ok" : "WRONG");
  return correct ? 0 : 1;
}
