// Transforms a constant with hipFFT, which gives a single peak.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <algorithm>
#include <cmath>

#include <hip/hip_runtime.h>
#include <hipfft/hipfft.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  constexpr int kLength = 64;
  hipfftComplex* values = nullptr;
  hipfftHandle plan;
  if (hipMallocManaged(&values, kLength * sizeof(*values)) || hipfftPlan1d(&plan, kLength, HIPFFT_C2C, 1)) return 1;
  std::fill_n(values, kLength, hipfftComplex{1, 0});
  if (hipfftExecC2C(plan, values, values, HIPFFT_FORWARD) || hipDeviceSynchronize()) return 1;
  values[0].x -= kLength;
  return std::all_of(values, values + kLength, [](auto value) { return std::hypot(value.x, value.y) < 1e-4F; }) ? 0 : 1;
}
