// Starts the runtime, makes a stream, which loads the runtime's own kernels, and loads one more.
#include "check.hpp"

__global__ void nothing() {}

int main() {
  hipStream_t stream;
  hipFuncAttributes attributes;
  hipDeviceProp_t device;
  require_gpu();
  CHECK(hipStreamCreate(&stream));
  CHECK(hipFuncGetAttributes(&attributes, reinterpret_cast<const void*>(nothing)));
  CHECK(hipGetDeviceProperties(&device, 0));
  std::printf("%s, %s\n", device.name, device.gcnArchName);
}
