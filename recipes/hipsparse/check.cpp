// Multiplies a sparse matrix by a vector with hipSPARSE.
// Exit status: 0 correct, 77 no GPU on this machine, 1 any other failure.
#include <hip/hip_runtime.h>
#include <hipsparse/hipsparse.h>

int main() {
  int devices = 0;
  if (hipGetDeviceCount(&devices) == hipErrorNoDevice) return 77;

  struct Problem {
    float values[3];
    int row_starts[3];
    int columns[3];
    float x[3];
    float y[2];
  }* problem = nullptr;
  hipsparseHandle_t handle;
  hipsparseMatDescr_t general;
  if (hipMallocManaged(&problem, sizeof(Problem)) || hipsparseCreate(&handle) || hipsparseCreateMatDescr(&general))
    return 1;
  *problem = {{2, 3, 4}, {0, 2, 3}, {0, 2, 1}, {1, 10, 100}, {-1, -1}};
  const float one = 1;
  const float zero = 0;
  if (hipsparseScsrmv(handle, HIPSPARSE_OPERATION_NON_TRANSPOSE, 2, 3, 3, &one, general, problem->values,
                      problem->row_starts, problem->columns, problem->x, &zero, problem->y) ||
      hipDeviceSynchronize())
    return 1;
  return problem->y[0] == 302 && problem->y[1] == 40 ? 0 : 1;
}
