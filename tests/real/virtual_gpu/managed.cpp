// A __managed__ variable starts the runtime before main. This file is compiled twice, the second time with OTHER, so
// that more code is registered after that.
#include "check.hpp"

#ifdef OTHER
__device__ int plain = 3;

hipError_t read_plain() {
  int value = 0;
  return hipMemcpyFromSymbol(&value, HIP_SYMBOL(plain), sizeof value);
}
#else
__managed__ int value = 5;
__global__ void twice() { value *= 2; }
hipError_t read_plain();

int main() {
  twice<<<1, 1>>>();
  const hipError_t launch = hipGetLastError();
  const bool copied = read_plain() == hipSuccess;
  static_cast<void>(hipDeviceSynchronize());
  std::printf("%s %s %d\n", hipGetErrorName(launch), copied ? "copied" : "refused", value);
}
#endif
