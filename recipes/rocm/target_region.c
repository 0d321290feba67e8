#include <omp.h>
#include <stdio.h>

enum { count = 4096, no_gpu = 77 };

int main(void) {
  if (omp_get_num_devices() == 0) return no_gpu;

  long sum = 0;
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= count; ++i) sum += i;

  const long expected = (long)count * (count + 1) / 2;
  printf("the %s summed to %ld, and should to %ld\n", on_host ? "host" : "GPU", sum, expected);
  return on_host || sum != expected;
}
