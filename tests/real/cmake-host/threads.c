int count_threads(void) {
  int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
  count++;
  return count;
}
