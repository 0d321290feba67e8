// Multiplies a sparse vector by a dense one with rocSPARSE.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <hip/hip_runtime.h>
#include <rocsparse/rocsparse.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  struct Problem {
    float sparse[2];
    rocsparse_int places[2];
    float dense[4];
  }* problem = nullptr;
  rocsparse_handle handle;
  if (hipMallocManaged(&problem, sizeof(Problem)) || rocsparse_create_handle(&handle)) return 1;
  *problem = {{2, 3}, {1, 3}, {1, 10, 100, 1000}};
  float product = 0;
  if (rocsparse_sdoti(handle, 2, problem->sparse, problem->places, problem->dense, &product,
                      rocsparse_index_base_zero) ||
      hipDeviceSynchronize())
    return 1;
  return product == 3020 ? 0 : 1;
}
