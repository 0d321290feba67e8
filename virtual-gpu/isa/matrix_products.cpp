// D = A B + C on matrices that are spread over a wave's lanes: CDNA's MFMA and gfx11's WMMA. The layouts are those of
// the manuals' chapters on matrix arithmetic. Sums are kept in double precision and rounded once.
#include <cmath>

#include "base/text.hpp"
#include "execution/registers.hpp"
#include "isa/instruction_set.hpp"

namespace vgpu {
namespace {

enum class Element { i4, u4, i8, u8, i32, fp8, bf8, f16, bf16, xf32, f32, f64 };

int bits_in(Element element) {
  constexpr std::array<int, 12> widths{4, 4, 8, 8, 32, 8, 8, 16, 16, 32, 32, 64};
  return widths[static_cast<size_t>(element)];
}

/// `blocks` independent products of a `size` by `depth` matrix and a `depth` by `size` one.
struct Product {
  const char* names;
  int size;
  int depth;
  int blocks;
  Element a;
  Element b;
  Element result;
};

using E = Element;

// gfx90a's name, then gfx942's.
constexpr std::array<Product, 45> products{{
    {"v_mfma_f32_32x32x1f32 v_mfma_f32_32x32x1_2b_f32", 32, 1, 2, E::f32, E::f32, E::f32},
    {"v_mfma_f32_16x16x1f32 v_mfma_f32_16x16x1_4b_f32", 16, 1, 4, E::f32, E::f32, E::f32},
    {"v_mfma_f32_4x4x1f32 v_mfma_f32_4x4x1_16b_f32", 4, 1, 16, E::f32, E::f32, E::f32},
    {"v_mfma_f32_32x32x2f32 v_mfma_f32_32x32x2_f32", 32, 2, 1, E::f32, E::f32, E::f32},
    {"v_mfma_f32_16x16x4f32 v_mfma_f32_16x16x4_f32", 16, 4, 1, E::f32, E::f32, E::f32},
    {"v_mfma_f32_32x32x4_xf32", 32, 4, 1, E::xf32, E::xf32, E::f32},
    {"v_mfma_f32_16x16x8_xf32", 16, 8, 1, E::xf32, E::xf32, E::f32},
    {"v_mfma_f64_16x16x4f64 v_mfma_f64_16x16x4_f64", 16, 4, 1, E::f64, E::f64, E::f64},
    {"v_mfma_f64_4x4x4f64 v_mfma_f64_4x4x4_4b_f64", 4, 4, 4, E::f64, E::f64, E::f64},
    {"v_mfma_f32_32x32x4f16 v_mfma_f32_32x32x4_2b_f16", 32, 4, 2, E::f16, E::f16, E::f32},
    {"v_mfma_f32_16x16x4f16 v_mfma_f32_16x16x4_4b_f16", 16, 4, 4, E::f16, E::f16, E::f32},
    {"v_mfma_f32_4x4x4f16 v_mfma_f32_4x4x4_16b_f16", 4, 4, 16, E::f16, E::f16, E::f32},
    {"v_mfma_f32_32x32x8f16 v_mfma_f32_32x32x8_f16", 32, 8, 1, E::f16, E::f16, E::f32},
    {"v_mfma_f32_16x16x16f16 v_mfma_f32_16x16x16_f16", 16, 16, 1, E::f16, E::f16, E::f32},
    {"v_mfma_f32_32x32x16_f16", 32, 16, 1, E::f16, E::f16, E::f32},
    {"v_mfma_f32_16x16x32_f16", 16, 32, 1, E::f16, E::f16, E::f32},
    {"v_mfma_f32_32x32x2bf16", 32, 2, 2, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_16x16x2bf16", 16, 2, 4, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_4x4x2bf16", 4, 2, 16, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_32x32x4bf16", 32, 4, 1, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_16x16x8bf16", 16, 8, 1, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_32x32x4bf16_1k v_mfma_f32_32x32x4_2b_bf16", 32, 4, 2, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_16x16x4bf16_1k v_mfma_f32_16x16x4_4b_bf16", 16, 4, 4, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_4x4x4bf16_1k v_mfma_f32_4x4x4_16b_bf16", 4, 4, 16, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_32x32x8bf16_1k v_mfma_f32_32x32x8_bf16", 32, 8, 1, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_16x16x16bf16_1k v_mfma_f32_16x16x16_bf16", 16, 16, 1, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_32x32x16_bf16", 32, 16, 1, E::bf16, E::bf16, E::f32},
    {"v_mfma_f32_16x16x32_bf16", 16, 32, 1, E::bf16, E::bf16, E::f32},
    {"v_mfma_i32_32x32x4i8 v_mfma_i32_32x32x4_2b_i8", 32, 4, 2, E::i8, E::i8, E::i32},
    {"v_mfma_i32_16x16x4i8 v_mfma_i32_16x16x4_4b_i8", 16, 4, 4, E::i8, E::i8, E::i32},
    {"v_mfma_i32_4x4x4i8 v_mfma_i32_4x4x4_16b_i8", 4, 4, 16, E::i8, E::i8, E::i32},
    {"v_mfma_i32_32x32x8i8", 32, 8, 1, E::i8, E::i8, E::i32},
    {"v_mfma_i32_16x16x16i8", 16, 16, 1, E::i8, E::i8, E::i32},
    {"v_mfma_i32_32x32x16_i8", 32, 16, 1, E::i8, E::i8, E::i32},
    {"v_mfma_i32_16x16x32_i8", 16, 32, 1, E::i8, E::i8, E::i32},
    {"v_mfma_i32_32x32x32_i8", 32, 32, 1, E::i8, E::i8, E::i32},
    {"v_mfma_i32_16x16x64_i8", 16, 64, 1, E::i8, E::i8, E::i32},
    {"v_mfma_f32_32x32x16_fp8_fp8", 32, 16, 1, E::fp8, E::fp8, E::f32},
    {"v_mfma_f32_32x32x16_fp8_bf8", 32, 16, 1, E::fp8, E::bf8, E::f32},
    {"v_mfma_f32_32x32x16_bf8_fp8", 32, 16, 1, E::bf8, E::fp8, E::f32},
    {"v_mfma_f32_32x32x16_bf8_bf8", 32, 16, 1, E::bf8, E::bf8, E::f32},
    {"v_mfma_f32_16x16x32_fp8_fp8", 16, 32, 1, E::fp8, E::fp8, E::f32},
    {"v_mfma_f32_16x16x32_fp8_bf8", 16, 32, 1, E::fp8, E::bf8, E::f32},
    {"v_mfma_f32_16x16x32_bf8_fp8", 16, 32, 1, E::bf8, E::fp8, E::f32},
    {"v_mfma_f32_16x16x32_bf8_bf8", 16, 32, 1, E::bf8, E::bf8, E::f32},
}};

constexpr std::array<Product, 6> wave_products{{
    {"v_wmma_f32_16x16x16_f16", 16, 16, 1, E::f16, E::f16, E::f32},
    {"v_wmma_f32_16x16x16_bf16", 16, 16, 1, E::bf16, E::bf16, E::f32},
    {"v_wmma_f16_16x16x16_f16", 16, 16, 1, E::f16, E::f16, E::f16},
    {"v_wmma_bf16_16x16x16_bf16", 16, 16, 1, E::bf16, E::bf16, E::bf16},
    {"v_wmma_i32_16x16x16_iu8", 16, 16, 1, E::u8, E::u8, E::i32},
    {"v_wmma_i32_16x16x16_iu4", 16, 16, 1, E::u4, E::u4, E::i32},
}};

/// Where an element lies: in which lane, and as which item of the operand's registers there.
struct Place {
  int lane;
  int item;
};

f64 value_of(const Processor& processor, Element element, u64 bits) {
  const bool ocp = processor.minor >= 5;
  switch (element) {
    case E::i4:
    case E::i8:
    case E::i32:
      return static_cast<f64>(sign_extended(bits, bits_in(element)));
    case E::u4:
    case E::u8:
      return field(bits, 0, bits_in(element));
    case E::fp8:
      return (ocp ? ocp_fp8_format : gfx942_fp8_format).decode(bits);
    case E::bf8:
      return (ocp ? ocp_bf8_format : gfx942_bf8_format).decode(bits);
    case E::f16:
      return from_bits<f16>(bits);
    case E::bf16:
      return from_bits<bf16>(bits);
    case E::xf32:
      return from_bits<f32>(bits & ~ones(13));
    case E::f32:
      return from_bits<f32>(bits);
    default:
      return from_bits<f64>(bits);
  }
}

f64 read_element(const Wave& wave, const Operand& operand, Element element, Place place) {
  const int first = place.item * bits_in(element);
  const Lanes* registers = &wave.v[operand.index + first / 32];
  const Type type = element == E::f64 ? Type::double_ : element == E::f16 ? Type::half : Type::single;
  const u64 bits = operand.kind != Operand::Kind::vector ? constant_bits(operand, type)
                   : element == E::f64                   ? join(registers[0][place.lane], registers[1][place.lane])
                                                         : registers[0][place.lane] >> first % 32;
  return value_of(wave.hardware->processor, element, bits);
}

void write_element(Wave& wave, const Operand& operand, Element element, Place place, f64 value) {
  const int first = place.item * bits_in(element);
  Lanes* registers = &wave.v[operand.index + first / 32];
  u32& word = registers[0][place.lane];
  if (element == E::f64) {
    word = bits_of(value);
    registers[1][place.lane] = bits_of(value) >> 32;
  } else if (bits_in(element) == 32) {
    word = element == E::i32 ? static_cast<i64>(value) : bits_of(static_cast<f32>(value));
  } else {
    const u32 code = (element == E::f16 ? half_format : bfloat_format).encode(value);
    word = (word & ~(0xffffU << first % 32)) | code << first % 32;
  }
}

/// Each of `places` maps a block and two indices, in the order A[i][k], B[k][j] and C[i][j], to a `Place`.
template <typename Layout>
void multiply(Wave& wave, const Instruction& in, const Product& product, const Layout& places) {
  const int size = product.size;
  const auto read = [&](int source, Element element, Place place) {
    const f64 value = read_element(wave, in.operands[1 + source], element, place);
    return field(in.negated, source, 1) != 0 ? -value : value;
  };
  std::array<f64, 1024> b;
  std::array<f64, 2048> sums;
  for (int block = 0; block < product.blocks; ++block) {
    for (int n = 0; n < product.depth * size; ++n) b[n] = read(1, product.b, places.b(block, n / size, n % size));
    for (int i = 0; i < size; ++i) {
      f64* row = &sums[static_cast<size_t>(block * size + i) * size];
      for (int j = 0; j < size; ++j) row[j] = read(2, product.result, places.c(block, i, j));
      for (int k = 0; k < product.depth; ++k) {
        const f64 a = read(0, product.a, places.a(block, i, k));
        for (int j = 0; j < size; ++j) row[j] = std::fma(a, b[k * size + j], row[j]);
      }
    }
  }
  // Only now, because the result may lie over the sources.
  const f64* sum = sums.data();
  for (int row = 0; row < product.blocks * size; ++row) {
    for (int j = 0; j < size; ++j)
      write_element(wave, in.operands[0], product.result, places.c(row / size, row % size, j), *sum++);
  }
}

class MfmaLayout {
 public:
  MfmaLayout(const Product& product, const Instruction& instruction)
      : product_(product),
        instruction_(instruction),
        items_(product.depth * product.size * product.blocks / lane_count),
        run_(product.result == E::f64 ? 1 : 4),
        blocks_abreast_(std::max(lane_count * run_ / (product.size * product.size), 1)),
        runs_abreast_(lane_count / blocks_abreast_ / product.size) {}

  /// With `cbsz`, each group of blocks shares the A of the one that `abid` names.
  Place a(int block, int i, int k) const {
    const int shift = instruction_.broadcast_size;
    return input(shift == 0 ? block : (block >> shift << shift) + instruction_.broadcast_block, i, k);
  }

  /// `blgp` repeats or rotates groups of lanes.
  Place b(int block, int k, int j) const {
    const auto [lane, item] = input(block, j, k);
    const int pattern = instruction_.lane_pattern;
    if (pattern >= 4) return {lane % 16 + 16 * (pattern - 4), item};
    if (pattern == 3) return {(lane + 16) % lane_count, item};
    return {pattern == 0 ? lane : lane % 32 + 32 * (pattern - 1), item};
  }

  /// A lane holds runs of consecutive rows of one column.
  Place c(int block, int i, int j) const {
    const int size = product_.size;
    if (product_.result == E::f64 && size == 4) return {16 * i + 4 * block + j, 0};
    const int rows_abreast = run_ * runs_abreast_;
    return {j + size * (i / run_ % runs_abreast_ + runs_abreast_ * (block % blocks_abreast_)),
            i % run_ + run_ * (i / rows_abreast + size / rows_abreast * (block / blocks_abreast_))};
  }

 private:
  Place input(int block, int outer, int k) const {
    return {outer + product_.size * (block + product_.blocks * (k / items_)), k % items_};
  }

  const Product& product_;
  const Instruction& instruction_;
  int items_;  ///< Of A or B, in each lane.
  int run_;
  int blocks_abreast_;
  int runs_abreast_;
};

/// Every sixteen lanes hold a copy of A and B. A 16-bit result takes the half of each register that `op_sel` names.
struct WmmaLayout {
  int rows_abreast;
  int items_per_register;
  int half;

  static Place a(int /*block*/, int i, int k) { return {i, k}; }
  static Place b(int /*block*/, int k, int j) { return {j, k}; }
  Place c(int /*block*/, int i, int j) const {
    return {i % rows_abreast * 16 + j, i / rows_abreast * items_per_register + half};
  }
};

void run_mfma(Wave& wave, const Instruction& instruction) {
  const Product& product = products[instruction.parameter];
  multiply(wave, instruction, product, MfmaLayout(product, instruction));
}

void run_wmma(Wave& wave, const Instruction& instruction) {
  Product product = wave_products[instruction.parameter];
  const Element with_sign = product.a == E::u8 ? E::i8 : E::i4;
  if (field(instruction.signed_sources, 0, 1) != 0) product.a = with_sign;
  if (field(instruction.signed_sources, 1, 1) != 0) product.b = with_sign;
  multiply(wave, instruction, product, WmmaLayout{wave.lanes / 16, 32 / bits_in(product.result), instruction.op_sel});
}

void prepare_mfma(const InstructionSet& /*set*/, Statement& statement, Instruction& instruction) {
  instruction.broadcast_size = statement.modifiers.take_number("cbsz").value_or(0);
  instruction.broadcast_block = statement.modifiers.take_number("abid").value_or(0);
  instruction.lane_pattern = statement.modifiers.take_number("blgp").value_or(0);
  instruction.negated = statement.modifiers.take_bits("neg");
}

/// For integers, `neg_lo` says which sources are signed.
void prepare_wmma(const InstructionSet& /*set*/, Statement& statement, Instruction& instruction) {
  if (wave_products[instruction.parameter].result == E::i32)
    instruction.signed_sources = statement.modifiers.take_bits("neg_lo");
  instruction.op_sel = field(statement.modifiers.take_bits("op_sel"), 2, 1);
}

}  // namespace

void add_matrix_products(InstructionSet& set) {
  for (u32 i = 0; i < products.size(); ++i) Table(set, prepare_mfma).add(products[i].names, run_mfma, i);
  // gfx12 has the same names, with other layouts.
  if (set.processor().major != 11) return;
  for (u32 i = 0; i < wave_products.size(); ++i) Table(set, prepare_wmma).add(wave_products[i].names, run_wmma, i);
}

}  // namespace vgpu
