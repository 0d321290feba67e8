// Sums a million integers through shared memory, in two passes.
#include <numeric>

#include "check.hpp"

constexpr int kBlock = 256;

__global__ void sum_blocks(const long long* values, int count, long long* sums) {
  __shared__ long long partial[kBlock];
  long long sum = 0;
  for (int i = blockIdx.x * kBlock + threadIdx.x; i < count; i += gridDim.x * kBlock) sum += values[i];
  partial[threadIdx.x] = sum;
  for (unsigned half = kBlock / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
}

int main() {
  require_gpu();
  constexpr int kCount = 1000003, kBlocks = 120;
  std::vector<long long> values(kCount);
  std::iota(values.begin(), values.end(), 1);
  long long* sums = upload(std::vector<long long>(kBlocks));
  long long* total = upload(std::vector<long long>(1));
  sum_blocks<<<kBlocks, kBlock>>>(upload(values), kCount, sums);
  sum_blocks<<<1, kBlock>>>(sums, kBlocks, total);
  return verdict("sum of 1 to 1000003", download(total, 1)[0] == kCount * (kCount + 1LL) / 2);
}
