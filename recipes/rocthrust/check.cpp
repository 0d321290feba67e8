// Sums 1 to 1000 with Thrust.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <hip/hip_runtime.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/sequence.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  thrust::device_vector<int> values(1000);
  thrust::sequence(values.begin(), values.end(), 1);
  return thrust::reduce(values.begin(), values.end()) == 500500 ? 0 : 1;
}
