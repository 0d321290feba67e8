// Passes a buffer along four streams, each waiting for the event of the one before. The steps do not commute.
#include <algorithm>

#include "check.hpp"

constexpr int kStreams = 4, kBlock = 256, kCount = 1 << 20;

__global__ void append_digit(int* values, int digit) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  values[i] = values[i] * 10 + digit;
}

int main() {
  require_gpu();
  int* values = upload(std::vector<int>(kCount));
  int* pinned = nullptr;
  CHECK(hipHostMalloc(reinterpret_cast<void**>(&pinned), kCount * sizeof(int), hipHostMallocDefault));
  CHECK(hipDeviceSynchronize());

  hipStream_t streams[kStreams];
  hipEvent_t done[kStreams];
  for (int i = 0; i < kStreams; ++i) {
    CHECK(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
    CHECK(hipEventCreate(&done[i]));
    if (i > 0) CHECK(hipStreamWaitEvent(streams[i], done[i - 1], 0));
    append_digit<<<kCount / kBlock, kBlock, 0, streams[i]>>>(values, i + 1);
    CHECK(hipGetLastError());
    CHECK(hipEventRecord(done[i], streams[i]));
  }
  CHECK(hipMemcpyAsync(pinned, values, kCount * sizeof(int), hipMemcpyDeviceToHost, streams[kStreams - 1]));
  CHECK(hipStreamSynchronize(streams[kStreams - 1]));
  return verdict("order across streams", std::count(pinned, pinned + kCount, 1234) == kCount);
}
