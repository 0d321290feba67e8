// What HIP programs use beyond arithmetic, each checked against the host. Usage: features [NAME...]
#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <string>

#include <hip/hip_runtime.h>
// It needs the header above.
#include <hip/hip_cooperative_groups.h>

#include "check.hpp"

using Ints = std::vector<int>;

template <typename Work>
__global__ void each_thread(Work work, int* out) {
  const int thread = blockIdx.x * blockDim.x + threadIdx.x;
  out[thread] = work(thread);
}

// Runs `work` in each thread of the grid, and holds what it returns against `expected`.
template <typename Work, typename Expected>
bool gives(int groups, int group_size, Work work, Expected expected) {
  int* out = upload(Ints(groups * group_size));
  each_thread<<<groups, group_size>>>(work, out);
  const Ints found = download(out, groups * group_size);
  for (int thread = 0; thread < groups * group_size; ++thread) {
    if (found[thread] == expected(thread)) continue;
    std::printf("thread %d: %d for %d\n", thread, found[thread], int(expected(thread)));
    return false;
  }
  return true;
}

static Ints counting(size_t count) {
  Ints numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

static int attribute(hipDeviceAttribute_t which) {
  int value = 0;
  CHECK(hipDeviceGetAttribute(&value, which, 0));
  return value;
}

static bool prints() {
  const auto work = [] __device__(int thread) {
    return thread == 70 ? printf("thread %d says %s\n", thread, "hello") * 0 : 0;
  };
  return gives(1, 128, work, [](int) { return 0; });
}

static bool shuffles() {
  const int wave = attribute(hipDeviceAttributeWarpSize);
  const auto work = [] __device__(int thread) {
    const int votes = __popcll(__ballot(thread % 3 == 0) & 0xffff);
    const int swizzled = __builtin_amdgcn_ds_swizzle(thread, 0x041f);
    const int shifted = __builtin_amdgcn_update_dpp(-1, thread, 0x112, 0xf, 0xf, false);
    return __shfl_xor(thread, 5) + 3 * __shfl(thread, 2) + 5 * swizzled + 7 * shifted + 11 * votes + __any(thread == 3);
  };
  return gives(1, 192, work, [&](int thread) {
    const int first = thread / wave * wave, votes = first % 3 == 0 ? 6 : 5;
    return (thread ^ 5) + 3 * (first + 2) + 5 * (thread ^ 1) + 7 * (thread % 16 < 2 ? -1 : thread - 2) + 11 * votes +
           (first == 0);
  });
}

// Upstream LLVM 19 and 20 cannot compile this for gfx90a or gfx942 with their default options.
static bool converts_a_neighbour() {
  double* values = upload(std::vector<double>(64));
  const auto work = [=] __device__(int thread) {
    values[thread] = __builtin_amdgcn_update_dpp(0, thread, 0x111, 0xf, 0xf, true);
    return 0;
  };
  return gives(1, 64, work, [](int) { return 0; }) && download(values, 64)[21] == 20;
}

template <typename T, int Count>
using Vector = T __attribute__((ext_vector_type(Count)));

__host__ __device__ int left_factor(int i, int k) { return (i * 3 + k) % 7 - 3; }
__host__ __device__ int right_factor(int k, int j) { return (k * 5 + j) % 9 - 4; }

// One element of a 16 by 16 product from each lane, by the matrix instructions where there are any.
__device__ int product_element(int lane) {
  const int line = lane % 16, group = lane / 16;
#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
  Vector<_Float16, 4> a, b;
  Vector<double, 4> precise{};
  for (int k = 0; k < 4; ++k) {
    a[k] = left_factor(line, 4 * group + k), b[k] = right_factor(4 * group + k, line);
    precise = __builtin_amdgcn_mfma_f64_16x16x4f64(a[k], b[k], precise, 0, 0, 0);
  }
  const int row_of_halves = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, {}, 0, 0, 0)[group];
  return row_of_halves == precise[group] ? row_of_halves : 999;
#elif defined(__gfx1100__)
  Vector<_Float16, 16> a, b;
  for (int k = 0; k < 16; ++k) a[k] = left_factor(line, k), b[k] = right_factor(k, line);
  return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, {})[2 * group];
#else
  int sum = 0;
  for (int k = 0; k < 16; ++k) sum += left_factor(5 * group, k) * right_factor(k, line);
  return sum;
#endif
}

static bool multiplies_matrices() {
  return gives(
      1, attribute(hipDeviceAttributeWarpSize), [] __device__(int lane) { return product_element(lane); },
      [](int lane) {
        int sum = 0;
        for (int k = 0; k < 16; ++k) sum += left_factor(lane / 16 * 5, k) * right_factor(k, lane % 16);
        return sum;
      });
}

struct Totals {
  int sum, most;
  unsigned bits, wrapped;
  unsigned long long wide;
  float single;
  double precise;
};

__device__ void add_to(Totals& totals, int value) {
  atomicAdd(&totals.sum, value);
  atomicMax(&totals.most, value);
  atomicXor(&totals.bits, value * value);
  atomicInc(&totals.wrapped, 99);
  atomicAdd(&totals.wide, 1ULL << 33);
  unsafeAtomicAdd(&totals.single, 0.5f);
  atomicAdd(&totals.precise, 0.25);
}

static bool atomics() {
  Totals* totals = upload(std::vector<Totals>(2));
  const auto work = [=] __device__(int thread) {
    __shared__ Totals local;
    if (threadIdx.x == 0) local = {};
    __syncthreads();
    add_to(totals[0], thread);
    add_to(local, thread);
    __syncthreads();
    if (thread == 0) totals[1] = local;
    return 0;
  };
  if (!gives(200, 256, work, [](int) { return 0; })) return false;
  const auto is_total_of = [](const Totals& found, int count) {
    unsigned bits = 0;
    for (unsigned value = 0; value < count; ++value) bits ^= value * value;
    return found.sum == count / 2 * (count - 1) && found.most == count - 1 && found.bits == bits &&
           found.wrapped == count % 100 && found.wide == uint64_t(count) << 33 && found.single == count * 0.5f &&
           found.precise == count * 0.25;
  };
  const std::vector<Totals> found = download(totals, 2);
  return is_total_of(found[0], 200 * 256) && is_total_of(found[1], 256);
}

// Recursion, a pointer into another frame, and an array too large for registers.
__host__ __device__ __attribute__((noinline)) int descend(int depth, const short* above) {
  short frame[40];
  for (int i = 0; i < 40; ++i) frame[i] = above[(i * 7 + depth) % 40] + i;
  return depth == 0 ? frame[above[0] & 31] : descend(depth - 1, frame) * 3 + frame[depth];
}

static bool uses_private_memory() {
  const auto work = [] __host__ __device__(int thread) {
    short first[40];
    for (int i = 0; i < 40; ++i) first[i] = thread + i;
    return descend(thread % 5, first);
  };
  return gives(300, 96, work, work);
}

struct Shape {
  __device__ virtual int corners() const { return 3; }
};

struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

static bool allocates() {
  const auto work = [] __device__(int thread) {
    Shape* volatile shape = thread % 2 == 0 ? new Shape : new Square;
    const int corners = shape->corners();
    operator delete(shape);
    return corners;
  };
  return gives(4, 64, work, [](int thread) { return 3 + thread % 2; });
}

static bool computes_functions() {
  const auto sum = [] __host__ __device__(auto x) {
    return sin(x * 1e3f) + cos(x * x * x * x * 1e20f) + exp(x / 64) + log(x) + tanh(x - 9) + pow(x, 1 / x) + cbrt(x) +
           atan2(x, 3 - x) + erf(x / 99) + lgamma(x / 16) + fmod(x * 77, 1 + 1 / x) + hypot(x, 2 * x) / x;
  };
  double* results = upload(std::vector<double>(512));
  const auto work = [=] __device__(int i) { return results[i] = sum(i + 1.0), results[256 + i] = sum(i + 1.0f), 0; };
  if (!gives(1, 256, work, [](int) { return 0; })) return false;
  const std::vector<double> found = download(results, 512);
  for (int i = 0; i < 256; ++i) {
    if (!(std::abs(found[i] - sum(i + 1.0)) < 1e-13 * 512 && std::abs(found[256 + i] - sum(i + 1.0f)) < 1e-4))
      return false;
  }
  return true;
}

// Each group waits for the one before it, so they must start in order and run side by side.
static bool chains_groups() {
  int* turn = upload(Ints(1));
  const auto work = [=] __device__(int) {
    while (threadIdx.x == 64 && atomicCAS(turn, blockIdx.x, blockIdx.x + 1) != blockIdx.x) __builtin_amdgcn_s_sleep(1);
    __syncthreads();
    return atomicAdd(turn, 0) > blockIdx.x;
  };
  return gives(500, 128, work, [](int) { return 1; });
}

__global__ void rotate_in_step(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  for (int step = 0; step < 3; ++step) {
    const int next = values[(grid.thread_rank() + 128) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = next;
    grid.sync();
  }
}

static bool synchronises_a_grid() {
  Ints expected = counting(8 * 128);
  int* values = upload(expected);
  void* arguments[] = {&values};
  CHECK(hipLaunchCooperativeKernel(rotate_in_step, 8, 128, arguments, 0, nullptr));
  std::rotate(expected.begin(), expected.begin() + 3 * 128, expected.end());
  return download(values, expected.size()) == expected;
}

__managed__ int managed_variable = 5;

static bool shares_host_memory() {
  int *managed = nullptr, *pinned = nullptr, *registered = nullptr;
  Ints own(5000, 3);
  CHECK(hipMallocManaged(&managed, 4096));
  CHECK(hipHostMalloc(&pinned, 4096));
  CHECK(hipHostRegister(own.data(), own.size() * sizeof(int), hipHostRegisterDefault));
  CHECK(hipHostGetDevicePointer(reinterpret_cast<void**>(&registered), own.data(), 0));
  *managed = 100;
  *pinned = 20;
  CHECK(hipMemPrefetchAsync(managed, 4096, 0));
  const auto work = [=] __device__(int) {
    return registered[0] = *managed + *pinned + registered[4999] + managed_variable++;
  };
  const bool right = gives(1, 1, work, [](int) { return 128; }) && own[0] == 128 && managed_variable == 6;
  CHECK(hipHostUnregister(own.data()));
  return right;
}

// Large enough for the copy engines, which take pinned memory.
static bool copies() {
  constexpr size_t side = 1024, row = side * sizeof(int);
  const Ints numbers = counting(side * side);
  int *device = upload(numbers), *pinned = nullptr;
  CHECK(hipHostMalloc(&pinned, side * row));
  CHECK(hipMemset2D(device + 3, row, 0xff, 2 * sizeof(int), side));
  CHECK(hipMemcpy2D(pinned, row / 2, device + side + 1, row, row / 2, side - 1, hipMemcpyDeviceToHost));
  for (size_t i = 0; i < (side - 1) * side / 2; ++i) {
    const size_t x = i % (side / 2) + 1, y = i / (side / 2) + 1;
    if (pinned[i] != (x == 3 || x == 4 ? -1 : numbers[y * side + x])) return false;
  }
  return true;
}

static bool replays_graphs_and_times_them() {
  int* value = upload(Ints{1});
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t ready;
  hipEvent_t start, end;
  float milliseconds = -1;
  CHECK(hipStreamCreate(&stream));
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&end));
  CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  each_thread<<<1, 1, 0, stream>>>([=] __device__(int) { return *value * 3; }, value);
  CHECK(hipStreamEndCapture(stream, &graph));
  CHECK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  CHECK(hipEventRecord(start, stream));
  for (int i = 0; i < 4; ++i) CHECK(hipGraphLaunch(ready, stream));
  CHECK(hipEventRecord(end, stream));
  CHECK(hipEventSynchronize(end));
  CHECK(hipEventElapsedTime(&milliseconds, start, end));
  return download(value, 1)[0] == 81 && milliseconds > 0;
}

static bool maps_memory() {
  hipMemAllocationProp properties{};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 0};
  constexpr size_t piece = 2 << 20;
  char* base = nullptr;
  hipMemGenericAllocationHandle_t handles[2];
  CHECK(hipMemAddressReserve(reinterpret_cast<void**>(&base), 2 * piece, 0, nullptr, 0));
  const hipMemAccessDesc access{properties.location, hipMemAccessFlagsProtReadWrite};
  for (size_t i = 0; i < 2; ++i) {
    CHECK(hipMemCreate(&handles[i], piece, &properties, 0));
    CHECK(hipMemMap(base + i * piece, piece, 0, handles[i], 0));
    CHECK(hipMemSetAccess(base + i * piece, piece, &access, 1));
  }
  int* across = reinterpret_cast<int*>(base + piece) - 20;
  each_thread<<<1, 64>>>([] __device__(int thread) { return thread; }, across);
  const bool right = gives(
      1, 64, [=] __device__(int thread) { return across[63 - thread]; }, [](int thread) { return 63 - thread; });
  for (size_t i = 0; i < 2; ++i) {
    CHECK(hipMemUnmap(base + i * piece, piece));
    CHECK(hipMemRelease(handles[i]));
  }
  return right;
}

static bool runs_out_of_memory() {
  size_t free = 0, total = 0;
  void *most = nullptr, *more = nullptr;
  CHECK(hipMemGetInfo(&free, &total));
  CHECK(hipMalloc(&most, free / 4 * 3));
  const bool refused = hipMalloc(&more, free / 2) == hipErrorOutOfMemory && hipGetLastError() != hipSuccess;
  CHECK(hipFree(most));
  CHECK(hipMalloc(&more, free / 2));
  CHECK(hipFree(more));
  return refused;
}

int main(int argc, char** argv) {
  const std::pair<std::string, bool (*)()> features[] = {{"printf", prints},
                                                         {"shuffles", shuffles},
                                                         {"neighbour", converts_a_neighbour},
                                                         {"matrices", multiplies_matrices},
                                                         {"atomics", atomics},
                                                         {"private", uses_private_memory},
                                                         {"heap", allocates},
                                                         {"functions", computes_functions},
                                                         {"chain", chains_groups},
                                                         {"grid", synchronises_a_grid},
                                                         {"managed", shares_host_memory},
                                                         {"copies", copies},
                                                         {"graphs", replays_graphs_and_times_them},
                                                         {"mapping", maps_memory},
                                                         {"exhaustion", runs_out_of_memory}};
  require_gpu();
  int status = 0;
  for (const auto& [name, works] : features) {
    if (argc == 1 || std::count(argv + 1, argv + argc, name) > 0) status |= verdict(name.c_str(), works());
    std::fflush(stdout);
  }
  return status;
}
