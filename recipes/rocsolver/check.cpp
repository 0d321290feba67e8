// Finds the Cholesky factor of a 2 by 2 matrix with rocSOLVER.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <cmath>

#include <hip/hip_runtime.h>
#include <rocsolver/rocsolver.h>

int main() {
  // Before it looks at its arguments, this answers "not implemented" if rocSPARSE is out of reach.
  if (rocsolver_create_rfinfo(nullptr, nullptr) != rocblas_status_invalid_handle) return 1;

  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  struct Problem {
    double a[4];
    int info;
  }* problem = nullptr;
  rocblas_handle handle;
  if (hipMallocManaged(&problem, sizeof(Problem)) || rocblas_create_handle(&handle)) return 1;
  *problem = {{4, 2, 2, 10}, -1};
  double* a = problem->a;
  if (rocsolver_dpotrf(handle, rocblas_fill_lower, 2, a, 2, &problem->info) || hipDeviceSynchronize()) return 1;
  return problem->info == 0 && std::abs(a[0] - 2) + std::abs(a[1] - 1) + std::abs(a[3] - 3) < 1e-12 ? 0 : 1;
}
