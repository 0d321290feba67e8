// Two devices and two processes reach one buffer. Usage: sharing peers|processes
#include <string>

#include <sys/wait.h>
#include <unistd.h>

#include "check.hpp"

constexpr size_t kCount = 1 << 20;

__global__ void add(int* values, int amount) { values[blockIdx.x * blockDim.x + threadIdx.x] += amount; }

static void add_to_all(int* values, int amount) {
  add<<<kCount / 256, 256>>>(values, amount);
  CHECK(hipDeviceSynchronize());
}

static bool all_are(const int* values, int expected) {
  return download(values, kCount) == std::vector<int>(kCount, expected);
}

static int peers() {
  int* first = upload(std::vector<int>(kCount, 1));
  CHECK(hipSetDevice(1));
  int* second = upload(std::vector<int>(kCount));
  CHECK(hipMemcpyPeer(second, 1, first, 0, kCount * sizeof(int)));
  add_to_all(second, 10);
  int reaches = 0;
  CHECK(hipDeviceCanAccessPeer(&reaches, 1, 0));
  if (reaches) {
    CHECK(hipDeviceEnablePeerAccess(0, 0));
    add_to_all(first, 100);
  }
  return verdict(reaches ? "direct access" : "copies only", all_are(second, 11) && all_are(first, reaches ? 101 : 1));
}

// The child is forked before the runtime starts, as it must be on hardware.
static int processes() {
  int channel[2];
  hipIpcMemHandle_t handle;
  if (pipe(channel) != 0) return 1;
  if (fork() == 0) {
    close(channel[1]);
    void* values = nullptr;
    if (read(channel[0], &handle, sizeof handle) != sizeof handle) return 1;
    CHECK(hipIpcOpenMemHandle(&values, handle, hipIpcMemLazyEnablePeerAccess));
    add_to_all(static_cast<int*>(values), 10);
    CHECK(hipIpcCloseMemHandle(values));
    return 0;
  }
  int* values = upload(std::vector<int>(kCount, 1));
  int status = 1;
  CHECK(hipIpcGetMemHandle(&handle, values));
  if (write(channel[1], &handle, sizeof handle) != sizeof handle || wait(&status) < 0) return 1;
  return verdict("the other process's kernel", status == 0 && all_are(values, 11));
}

int main(int argc, char** argv) { return argc > 1 && std::string(argv[1]) == "peers" ? peers() : processes(); }
