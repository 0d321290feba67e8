// The application of docs/administration.md. Each rank that has a GPU runs a kernel, and the first reports how many
// did.
#include <cstdio>

#include <hip/hip_runtime.h>
#include <mpi.h>

__global__ void set_to_one(int* flag) { *flag = 1; }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ran = 0;
  int* flag = nullptr;
  if (hipMalloc(reinterpret_cast<void**>(&flag), sizeof ran) == hipSuccess) {
    set_to_one<<<1, 1>>>(flag);
    if (hipMemcpy(&ran, flag, sizeof ran, hipMemcpyDeviceToHost) != hipSuccess) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  int rank = 0;
  int total = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Reduce(&ran, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("solver ran on %d GPUs\n", total);
  return MPI_Finalize();
}
