// Draws a million uniform numbers with rocRAND. Their mean has a standard deviation of 0.0003.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <cmath>
#include <numeric>

#include <hip/hip_runtime.h>
#include <rocrand/rocrand.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  constexpr int kCount = 1000000;
  float* values = nullptr;
  rocrand_generator generator;
  if (hipMallocManaged(&values, kCount * sizeof(float))) return 1;
  if (rocrand_create_generator(&generator, ROCRAND_RNG_PSEUDO_PHILOX4_32_10)) return 1;
  if (rocrand_generate_uniform(generator, values, kCount) || hipDeviceSynchronize()) return 1;
  return std::abs(std::accumulate(values, values + kCount, 0.0) / kCount - 0.5) < 0.002 ? 0 : 1;
}
