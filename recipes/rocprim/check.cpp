// Sums 1 to 1000 with rocPRIM.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <numeric>

#include <hip/hip_runtime.h>
#include <rocprim/device/device_reduce.hpp>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  constexpr int kCount = 1000;
  int* values = nullptr;
  if (hipMallocManaged(&values, (kCount + 1) * sizeof(int))) return 1;
  std::iota(values, values + kCount, 1);
  void* scratch = nullptr;
  size_t size = 0;
  const auto reduce = [&] { return rocprim::reduce(scratch, size, values, values + kCount, kCount); };
  if (reduce() || hipMalloc(&scratch, size) || reduce() || hipDeviceSynchronize()) return 1;
  return values[kCount] == 500500 ? 0 : 1;
}
