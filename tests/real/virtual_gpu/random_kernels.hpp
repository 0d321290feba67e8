// What the output of write_random_kernels.cpp needs: operations that are defined for all inputs, and a main program
// that runs each function on the host and on the GPU and compares every bit.
#pragma once

#include <cstdint>
#include <limits>
#include <random>
#include <type_traits>

#include "check.hpp"

#define BOTH __host__ __device__ inline

using half_t = _Float16;
template <typename T>
using Two = T __attribute__((ext_vector_type(2)));
using Word = uint64_t;

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;

// Which NaN an operation gives is not specified.
template <typename T>
BOTH T settled(T value) {
  return value != value ? T(__builtin_nanf("")) : value;
}

template <typename T>
BOTH T float_from(Word word) {
  return settled(__builtin_bit_cast(T, Bits<T>(word)));
}

template <typename T>
BOTH Word word_of(T value) {
  return __builtin_bit_cast(Bits<T>, settled(value));
}

template <typename T, typename F>
BOTH T integer_from(F value) {
  const double limit = double(std::numeric_limits<T>::max()) / 2;
  return value < limit && value > (std::is_signed_v<T> ? -limit : 0) ? T(value) : T(7);
}

// For halves, the host's own would round twice.
template <typename T>
BOTH T fused(T a, T b, T c) {
#ifndef __HIP_DEVICE_COMPILE__
  if (sizeof(T) == 2) return T(double(a) * double(b) + double(c));
#endif
  return __builtin_elementwise_fma(a, b, c);
}

template <typename T>
BOTH T divisor(T value) {
  return value == 0 || value == T(-1) ? T(3) : value;
}

template <typename T>
BOTH T rotated(T value, unsigned amount) {
  const std::make_unsigned_t<T> bits = value;
  constexpr unsigned width = 8 * sizeof(T);
  return bits << amount % width | bits >> -amount % width;
}

template <typename T>
BOTH T overflows(T a, T b) {
  T result;
  return __builtin_add_overflow(a, b, &result) + 2 * __builtin_mul_overflow(a, b, &result) + result;
}

constexpr int kGroups = 40;
constexpr int kGroupSize = 72;
constexpr int kWords = 32;

using Function = void(const Word*, Word*);

// Where a group's threads all start from the same words, the compiler uses scalar instructions.
template <Function* F, bool Uniform>
__global__ __launch_bounds__(kGroupSize) void kernel(const Word* __restrict in, Word* __restrict out) {
  const int first = blockIdx.x * kGroupSize;
  [[clang::always_inline]] F(in + (Uniform ? first : first + threadIdx.x) * kWords,
                             out + (first + threadIdx.x) * kWords);
}

// Small numbers, the limits of each type and runs of ones are where mistakes show.
inline Word awkward_word(std::mt19937_64& random) {
  const Word word = random();
  const Word top = Word(1) << (8 << random() % 4) - 1;
  const Word choices[] = {word % 40 - 8,
                          top + word % 3 - 1,
                          word >> random() % 64,
                          word << random() % 64,
                          ~Word(0) << random() % 64 >> random() % 64,
                          word,
                          word,
                          word};
  return choices[random() % 8];
}

template <Function* F, bool Uniform>
bool agrees(int number) {
  std::mt19937_64 random(number);
  std::vector<Word> in(kGroups * kGroupSize * kWords), expected(in.size());
  for (Word& word : in) word = awkward_word(random);
  Word* out = upload(expected);
  kernel<F, Uniform><<<kGroups, kGroupSize>>>(upload(in), out);
  for (size_t thread = 0; thread < kGroups * kGroupSize; ++thread) {
    F(&in[(Uniform ? thread - thread % kGroupSize : thread) * kWords], &expected[thread * kWords]);
  }
  const std::vector<Word> found = download(out, in.size());
  for (size_t i = 0; i < in.size(); ++i) {
    if (found[i] == expected[i]) continue;
    std::printf("f%d, thread %zu, word %zu: %lx for %lx\n", number, i / kWords, i % kWords, found[i], expected[i]);
    return false;
  }
  return true;
}

template <Function*... F>
int compare_all() {
  int number = 0, agreeing = 0;
  ((agreeing += agrees<F, false>(number) && agrees<F, true>(number), ++number), ...);
  std::printf("%d of %d random kernels agree with the host\n", agreeing, number);
  return agreeing == number ? 0 : 1;
}
