// Programs that are wrong, one way each. Usage: mistakes NAME
#include <cassert>
#include <string>

#include <fcntl.h>
#include <sys/ioctl.h>

#include "check.hpp"

__global__ void store(int* place) { *place = 1; }
__global__ void insist(int value) { assert(value == 1); }
__global__ void run_garbage() { asm volatile(".long 0xffffffff"); }
__global__ void draw() { asm volatile("ds_append v0" ::: "v0"); }

int main(int argc, char** argv) {
  const std::string name = argc > 1 ? argv[1] : "";
  int* memory = upload(std::vector<int>(1 << 20));
  std::vector<int> own(16);
  if (name == "none") store<<<1, 1>>>(memory);
  if (name == "wild") store<<<1, 1>>>(reinterpret_cast<int*>(0x1234000));
  if (name == "host") store<<<1, 1>>>(own.data());
  if (name == "aperture") store<<<1, 1>>>(reinterpret_cast<int*>(~0UL << 60));
  if (name == "assert") insist<<<1, 1>>>(2);
  if (name == "garbage") run_garbage<<<1, 1>>>();
  if (name == "instruction") draw<<<1, 1>>>();
  if (name == "ioctl") ioctl(open("/dev/kfd", O_RDWR), _IO('K', 0x7f));
  if (name == "device") std::printf("%d\n", *memory);
  if (name == "freed") {
    CHECK(hipFree(memory));
    store<<<1, 1>>>(memory);
  }
  CHECK(hipGetLastError());
  CHECK(hipDeviceSynchronize());
  std::puts("it ran to the end");
}
