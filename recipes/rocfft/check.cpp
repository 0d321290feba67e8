// Transforms a constant with rocFFT, which gives a single peak.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <algorithm>
#include <complex>

#include <hip/hip_runtime.h>
#include <rocfft/rocfft.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  const size_t length = 64;
  std::complex<float>* values = nullptr;
  if (hipMallocManaged(&values, length * sizeof(*values)) || rocfft_setup()) return 1;
  std::fill_n(values, length, 1.0F);
  rocfft_plan plan;
  if (rocfft_plan_create(&plan, rocfft_placement_inplace, rocfft_transform_type_complex_forward,
                         rocfft_precision_single, 1, &length, 1, nullptr))
    return 1;
  void* buffers[] = {values};
  if (rocfft_execute(plan, buffers, nullptr, nullptr) || hipDeviceSynchronize()) return 1;
  values[0] -= float(length);
  return std::all_of(values, values + length, [](auto value) { return std::abs(value) < 1e-4F; }) ? 0 : 1;
}
