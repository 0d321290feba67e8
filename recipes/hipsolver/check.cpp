// Finds the Cholesky factor of a 2 by 2 matrix with hipSOLVER.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <cmath>

#include <hip/hip_runtime.h>
#include <hipsolver/hipsolver.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  struct Problem {
    double a[4];
    int info;
  }* problem = nullptr;
  hipsolverHandle_t handle;
  if (hipMallocManaged(&problem, sizeof(Problem)) || hipsolverDnCreate(&handle)) return 1;
  *problem = {{4, 2, 2, 10}, -1};
  double* a = problem->a;
  double* work = nullptr;
  int length = 0;
  if (hipsolverDnDpotrf_bufferSize(handle, HIPSOLVER_FILL_MODE_LOWER, 2, a, 2, &length) ||
      hipMalloc(&work, length * sizeof(double)) ||
      hipsolverDnDpotrf(handle, HIPSOLVER_FILL_MODE_LOWER, 2, a, 2, work, length, &problem->info) ||
      hipDeviceSynchronize())
    return 1;
  return problem->info == 0 && std::abs(a[0] - 2) + std::abs(a[1] - 1) + std::abs(a[3] - 3) < 1e-12 ? 0 : 1;
}
