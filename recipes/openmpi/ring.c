/* Passes a buffer round all ranks, then sums one over them, and checks every value. Built with USE_HIP or USE_CUDA,
   it hands MPI buffers in GPU memory, and ends with status 77 unless every rank has a GPU. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if defined(USE_HIP)
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#elif defined(USE_CUDA)
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif

enum { no_gpu_status = 77 };

static void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

#ifdef GPU
static const char memory[] = "GPU";

static int select_device(int rank) {
  int devices = 0;
  return GPU(GetDeviceCount)(&devices) == GPU(Success) && devices > 0 && GPU(SetDevice)(rank % devices) == GPU(Success);
}

static int* allocate(size_t bytes) {
  void* buffer = NULL;
  require(GPU(Malloc)(&buffer, bytes) == GPU(Success), "allocating GPU memory");
  return buffer;
}

static void copy(int* to, const int* from, size_t bytes) {
  require(GPU(Memcpy)(to, from, bytes, GPU(MemcpyDefault)) == GPU(Success), "copying GPU memory");
  require(GPU(DeviceSynchronize)() == GPU(Success), "waiting for the GPU");
}

static void release(int* buffer) { require(GPU(Free)(buffer) == GPU(Success), "freeing GPU memory"); }
#else
static const char memory[] = "host";

static int select_device(int rank) { return rank >= 0; }

static int* allocate(size_t bytes) {
  int* buffer = malloc(bytes);
  require(buffer != NULL, "allocating memory");
  return buffer;
}

static void copy(int* to, const int* from, size_t bytes) { memcpy(to, from, bytes); }

static void release(int* buffer) { free(buffer); }
#endif

static void exchange(int count, int rank, int size) {
  const size_t bytes = count * sizeof(int);
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  int* values = malloc(bytes);
  int* sent = allocate(bytes);
  int* received = allocate(bytes);
  require(values != NULL, "allocating memory");

  for (int i = 0; i < count; ++i) values[i] = i + rank + 1;
  copy(sent, values, bytes);
  copy(received, values, bytes);

  MPI_Sendrecv(sent, count, MPI_INT, next, 0, received, count, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  copy(values, received, bytes);
  for (int i = 0; i < count; ++i) require(values[i] == i + previous + 1, "the ring delivered a wrong value");

  MPI_Allreduce(sent, received, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  copy(values, received, bytes);
  for (int i = 0; i < count; ++i) require(values[i] == i * size + size * (size + 1) / 2, "allreduce gave a wrong sum");

  release(received);
  release(sent);
  free(values);
}

int main(int argc, char** argv) {
  /* One element, an eager message and a rendezvous take different paths through the library. */
  const int counts[] = {1, 1 << 10, 1 << 20};
  int rank = 0;
  int size = 0;

  /* UCX binds to the GPU context that is current when MPI starts, which is before the rank is known. */
  const char* local_rank = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
  if (!local_rank) local_rank = getenv("MPI_LOCALRANKID");
  int ready = select_device(local_rank ? atoi(local_rank) : 0);

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  require(size > 1, "the launcher started the ranks as separate jobs");

  MPI_Allreduce(MPI_IN_PLACE, &ready, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  if (ready) {
    for (size_t i = 0; i < sizeof counts / sizeof *counts; ++i) exchange(counts[i], rank, size);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) printf("ring and allreduce are correct on %d ranks, in %s memory\n", size, memory);
  }
  MPI_Finalize();
  return ready ? 0 : no_gpu_status;
}
