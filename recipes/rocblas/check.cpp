// Squares a 2 by 2 matrix with rocBLAS.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <algorithm>

#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  const float matrix[] = {1, 2, 3, 4}, square[] = {7, 10, 15, 22}, one = 1, zero = 0;
  float* a = nullptr;
  rocblas_handle handle;
  if (hipMallocManaged(&a, 2 * sizeof(matrix)) || rocblas_create_handle(&handle)) return 1;
  float* c = std::copy_n(matrix, 4, a);
  const auto plain = rocblas_operation_none;
  if (rocblas_sgemm(handle, plain, plain, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 2) || hipDeviceSynchronize()) return 1;
  return std::equal(c, c + 4, square) ? 0 : 1;
}
