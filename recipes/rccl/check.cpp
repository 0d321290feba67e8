// Sums one number from each GPU of this node with RCCL.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <vector>

#include <hip/hip_runtime.h>
#include <rccl/rccl.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  std::vector<ncclComm_t> ranks(devices);
  std::vector<int*> values(devices);
  if (ncclCommInitAll(ranks.data(), devices, nullptr)) return 1;
  for (int rank = 0; rank < devices; ++rank) {
    const int value = rank + 1;
    if (hipSetDevice(rank) || hipMalloc(&values[rank], sizeof value)) return 1;
    if (hipMemcpy(values[rank], &value, sizeof value, hipMemcpyHostToDevice)) return 1;
  }
  if (ncclGroupStart()) return 1;
  for (int rank = 0; rank < devices; ++rank) {
    if (ncclAllReduce(values[rank], values[rank], 1, ncclInt, ncclSum, ranks[rank], nullptr)) return 1;
  }
  int sum = 0;
  if (ncclGroupEnd() || hipMemcpy(&sum, values.back(), sizeof sum, hipMemcpyDeviceToHost)) return 1;
  return sum == devices * (devices + 1) / 2 ? 0 : 1;
}
