// Lets a million threads contend for a few counters. A lost update changes the result.
#include "check.hpp"

constexpr int kBins = 16, kBlock = 256, kBlocks = 4096;

__global__ void tally(unsigned* counts, float* weights, int* largest) {
  const int i = blockIdx.x * kBlock + threadIdx.x;
  atomicAdd(&counts[i % kBins], 1U);
  atomicAdd(&weights[i % kBins], 0.5F);
  atomicMax(largest, i);
}

int main() {
  require_gpu();
  unsigned* counts = upload(std::vector<unsigned>(kBins));
  float* weights = upload(std::vector<float>(kBins));
  int* largest = upload(std::vector<int>(1));
  tally<<<kBlocks, kBlock>>>(counts, weights, largest);

  constexpr unsigned kPerBin = kBlocks * kBlock / kBins;
  return verdict("integer sums", download(counts, kBins) == std::vector<unsigned>(kBins, kPerBin)) |
         verdict("floating-point sums", download(weights, kBins) == std::vector<float>(kBins, kPerBin / 2)) |
         verdict("maximum", download(largest, 1)[0] == kBlocks * kBlock - 1);
}
