// Writes a HIP program of random functions, each for the host and the GPU. Usage: write_random_kernels SEED COUNT
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace {

using Strings = std::vector<std::string>;

// In a form, `#` is an expression of the same type and `T` is that type. `I` and `F` are expressions of any integer and
// any floating-point type, `E` is one of a vector's element type, `C` a condition and `K` a constant.
const Strings integer_forms{"# + #",
                            "# - #",
                            "# * #",
                            "# & #",
                            "# | #",
                            "# ^ ~#",
                            "# * # + #",
                            "# + K",
                            "# * K",
                            "# & K",
                            "# / divisor(#)",
                            "# % divisor(#)",
                            "# / divisor(T(K))",
                            "Word(#) << (I & (8 * sizeof(T) - 1))",
                            "# >> (I & (8 * sizeof(T) - 1))",
                            "# >> (K & (8 * sizeof(T) - 1)) & 255",
                            "rotated(#, I)",
                            "overflows(#, #)",
                            "__builtin_elementwise_min(#, #)",
                            "__builtin_elementwise_max(#, T(__builtin_elementwise_min(#, #)))",
                            "__builtin_elementwise_add_sat(#, #)",
                            "__builtin_elementwise_sub_sat(#, #)",
                            "__builtin_popcountll(I)",
                            "__builtin_clzll(Word(I) | 1)",
                            "__builtin_ffs(I)",
                            "__builtin_bswap32(I)",
                            "__builtin_bitreverse32(I)",
                            "(unsigned __int128)Word(I) * Word(I) >> 64",
                            "int64_t(I) * int32_t(I) >> 32",
                            "I",
                            "I",
                            "integer_from<T>(F)",
                            "word_of(F)",
                            "C ? # : #",
                            "table[I & 15]",
                            "((const T*)in)[I & 31]",
                            "vs[0] - vs[1]"};

// Adding zero makes -0 and +0 the same, where either may be the result. It also hides a fault of LLVM's: it narrows a
// product of floats to a half with v_fma_mixlo_f16 and an addend of +0, which turns -0 into +0.
const Strings float_forms{"# + #",
                          "# - #",
                          "# * #",
                          "# / #",
                          "-#",
                          "# * T(0.5)",
                          "T(# * T(3.25)) + T(1)",
                          "fused(#, T(-#), #)",
                          "__builtin_elementwise_abs(#)",
                          "__builtin_elementwise_sqrt(#)",
                          "__builtin_elementwise_floor(#)",
                          "__builtin_elementwise_ceil(#)",
                          "__builtin_elementwise_trunc(#)",
                          "__builtin_elementwise_rint(#)",
                          "__builtin_elementwise_round(#)",
                          "__builtin_elementwise_copysign(#, settled(#))",
                          "T(__builtin_elementwise_min(#, #)) + T(0)",
                          "T(__builtin_elementwise_max(#, #)) + T(0)",
                          "__builtin_ldexpf(#, int8_t(I))",
                          "T(float(F)) + T(0)",
                          "float(I)",
                          "int8_t(I)",
                          "float_from<T>(I)",
                          "C ? # : #",
                          "T(vf[1] * vh[0]) + T(0)"};

const Strings vector_forms{"# + #", "# - #", "# * #", "-#", "#.yx", "#.xx * #.yy", "T{E, E}", "C ? # : #"};
const Strings conditions{"I < I",  "I == I",       "I > K",  "F < F",  "!(F >= F)",
                         "F != F", "(I & 4) != 0", "C && C", "C || C", "__builtin_isfinite(F)"};

struct Type {
  std::string name;
  const Strings& forms;
  Strings variables;
  size_t element = 0;
};

constexpr size_t integer_types = 8;
constexpr size_t scalar_types = 11;
const std::vector<Type> types{{"int8_t", integer_forms, {"b0"}},           {"uint8_t", integer_forms, {"b1"}},
                              {"int16_t", integer_forms, {"s0", "s1"}},    {"uint16_t", integer_forms, {"s2", "s3"}},
                              {"int32_t", integer_forms, {"i0", "i1"}},    {"uint32_t", integer_forms, {"i2", "i3"}},
                              {"int64_t", integer_forms, {"l0", "l1"}},    {"uint64_t", integer_forms, {"l2", "l3"}},
                              {"half_t", float_forms, {"h0", "h1"}},       {"float", float_forms, {"x0", "x1", "x2"}},
                              {"double", float_forms, {"d0", "d1", "d2"}}, {"Two<int16_t>", vector_forms, {"vs"}, 2},
                              {"Two<half_t>", vector_forms, {"vh"}, 8},    {"Two<float>", vector_forms, {"vf"}, 9}};

class Writer {
 public:
  explicit Writer(unsigned long seed) : random_(seed) {}

  std::string function(int number) {
    std::string text = "BOTH void f" + std::to_string(number) + "(const Word* __restrict in, Word* __restrict out) {\n";
    std::string ending;
    int word = 0;
    for (size_t type = 0; type < types.size(); ++type) {
      for (const std::string& name : types[type].variables) {
        const std::string index = "[" + std::to_string(word++) + "]";
        text += types[type].name + " " + name + " = " + first_value(type, "in" + index) + ";\n";
        ending += "out" + index + " = " + last_value(type, name) + ";\n";
      }
    }
    text += "uint32_t table[16];\nfor (int n = 0; n < 16; ++n) table[n] = in[n] >> 7;\n";
    return text + statements(12, 2) + ending + "out[31] = table[in[31] & 15];\n}\n";
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  const std::string& one_of(const Strings& choices) { return choices[below(choices.size())]; }

  static std::string first_value(size_t type, const std::string& word) {
    if (type < integer_types) return word;
    if (type < scalar_types) return "float_from<" + types[type].name + ">(" + word + ")";
    const std::string element = types[types[type].element].name;
    return "{" + element + "(int8_t(" + word + ")), " + element + "(int16_t(" + word + " >> 8))}";
  }

  static std::string last_value(size_t type, const std::string& name) {
    if (type < integer_types) return name;
    if (type < scalar_types) return "word_of(" + name + ")";
    return "word_of(float(" + name + "[0])) << 32 | word_of(float(" + name + "[1]))";
  }

  std::string statements(size_t count, int depth) {
    std::string text;
    while (count-- > 0) text += statement(depth);
    return text;
  }

  std::string statement(int depth) {
    const size_t kind = below(depth > 0 ? 12 : 9);
    const size_t type = below(types.size());
    if (kind < 8) return one_of(types[type].variables) + " = " + expression(type, 3) + ";\n";
    if (kind == 8) return filled("table[I & 15] = I;\n", type, 2);
    std::string text = filled(kind == 9 ? "for (int n = I & 3; n >= 0; --n) {\n" : "if (C) {\n", type, 2);
    text += statements(2, depth - 1);
    return text + (kind == 9 ? "}\n" : "} else {\n" + statements(1, depth - 1) + "}\n");
  }

  std::string expression(size_t type, int depth) {
    if (depth <= 0 || below(5) == 0) return one_of(types[type].variables);
    return "static_cast<" + types[type].name + ">(" + filled(one_of(types[type].forms), type, depth - 1) + ")";
  }

  std::string filled(const std::string& form, size_t type, int depth) {
    std::string text;
    for (const char letter : form) text += expansion(letter, type, depth);
    return text;
  }

  std::string expansion(char letter, size_t type, int depth) {
    if (letter == '#') return expression(type, depth);
    if (letter == 'T') return types[type].name;
    if (letter == 'I') return expression(below(integer_types), depth);
    if (letter == 'F') return expression(integer_types + below(scalar_types - integer_types), depth);
    if (letter == 'E') return expression(types[type].element, depth);
    if (letter == 'C') return "(" + filled(depth > 0 ? one_of(conditions) : conditions[0], type, depth - 1) + ")";
    if (letter == 'K') return std::to_string(static_cast<int>(random_()) >> below(32));
    return {letter};
  }

  std::mt19937_64 random_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  Writer writer(std::strtoul(argv[1], nullptr, 10));
  std::string functions;
  std::puts("#include \"random_kernels.hpp\"");
  for (int number = 0; number < std::atoi(argv[2]); ++number) {
    std::puts(writer.function(number).c_str());
    functions += (number == 0 ? "f" : ", f") + std::to_string(number);
  }
  std::printf("int main() { return compare_all<%s>(); }\n", functions.c_str());
}
