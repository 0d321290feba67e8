int count_threads(void);
int hipRuntimeGetVersion(int* version);

int main(void) {
  int version = 0;
  hipRuntimeGetVersion(&version);
  return count_threads() != 3;
}
