#include "isa/atomics.hpp"

#include "base/text.hpp"
#include "execution/formula.hpp"
#include "isa/float_arithmetic.hpp"

namespace vgpu {
namespace {

template <typename T, typename Formula>
Atomic atomic(const char* names, const char* lds_names, Formula formula) {
  static const Formula kept = formula;
  return {names, lds_names, sizeof(T), [](u64 old, u64 data, u64 second) -> u64 {
            if constexpr (std::is_invocable_v<Formula, T, T>) {
              return bits_of<T>(kept(from_bits<T>(old), from_bits<T>(data)));
            } else {
              return bits_of<T>(kept(from_bits<T>(old), from_bits<T>(data), from_bits<T>(second)));
            }
          }};
}

namespace rule {
const auto swap = [](auto /*old*/, auto data) { return data; };
const auto swap_if_second = [](auto old, auto data, auto expected) { return old == expected ? data : old; };
const auto swap_if_first = [](auto old, auto expected, auto data) { return old == expected ? data : old; };
const auto sum = [](auto old, auto data) { return old + data; };
const auto difference = [](auto old, auto data) { return old - data; };
const auto reverse_difference = [](auto old, auto data) { return data - old; };
const auto least = [](auto old, auto data) { return std::min(old, data); };
const auto most = [](auto old, auto data) { return std::max(old, data); };
const auto least_number = [](auto old, auto data) { return lesser(old, data); };
const auto most_number = [](auto old, auto data) { return greater(old, data); };
const auto both = [](auto old, auto data) { return old & data; };
const auto either = [](auto old, auto data) { return old | data; };
const auto differing = [](auto old, auto data) { return old ^ data; };
const auto masked = [](auto old, auto mask, auto data) { return (old & ~mask) | data; };
const auto increment = [](auto old, auto limit) { return old >= limit ? 0 : old + 1; };
const auto decrement = [](auto old, auto limit) { return old == 0 || old > limit ? limit : old - 1; };
const auto pair_sum = [](auto old, auto data) { return decltype(old){old[0] + data[0], old[1] + data[1]}; };
}  // namespace rule

template <typename Word>
u64 update_word(const Atomic& atomic, Word* place, u64 data, u64 second) {
  Word old = __atomic_load_n(place, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(place, &old, static_cast<Word>(atomic.updated(old, data, second)), false,
                                      __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
  }
  return old;
}

}  // namespace

const std::vector<Atomic>& atomics() {
  static const auto& all = *new std::vector<Atomic>{
      atomic<u32>("swap swap_b32", "wrxchg#_b32 storexchg#_b32", rule::swap),
      atomic<u64>("swap_x2 swap_b64", "wrxchg#_b64 storexchg#_b64", rule::swap),
      atomic<u32>("cmpswap cmpswap_b32", "cmpstore#_b32", rule::swap_if_second),
      atomic<u64>("cmpswap_x2 cmpswap_b64", "cmpstore#_b64", rule::swap_if_second),
      atomic<u32>("", "cmpst#_b32", rule::swap_if_first),
      atomic<u64>("", "cmpst#_b64", rule::swap_if_first),
      atomic<u32>("add add_u32", "add#_u32", rule::sum),
      atomic<u64>("add_x2 add_u64", "add#_u64", rule::sum),
      atomic<u32>("sub sub_u32", "sub#_u32", rule::difference),
      atomic<u64>("sub_x2 sub_u64", "sub#_u64", rule::difference),
      atomic<u32>("", "rsub#_u32", rule::reverse_difference),
      atomic<u64>("", "rsub#_u64", rule::reverse_difference),
      atomic<i32>("smin min_i32", "min#_i32", rule::least),
      atomic<i64>("smin_x2 min_i64", "min#_i64", rule::least),
      atomic<u32>("umin min_u32", "min#_u32", rule::least),
      atomic<u64>("umin_x2 min_u64", "min#_u64", rule::least),
      atomic<i32>("smax max_i32", "max#_i32", rule::most),
      atomic<i64>("smax_x2 max_i64", "max#_i64", rule::most),
      atomic<u32>("umax max_u32", "max#_u32", rule::most),
      atomic<u64>("umax_x2 max_u64", "max#_u64", rule::most),
      atomic<u32>("and and_b32", "and#_b32", rule::both),
      atomic<u64>("and_x2 and_b64", "and#_b64", rule::both),
      atomic<u32>("or or_b32", "or#_b32", rule::either),
      atomic<u64>("or_x2 or_b64", "or#_b64", rule::either),
      atomic<u32>("xor xor_b32", "xor#_b32", rule::differing),
      atomic<u64>("xor_x2 xor_b64", "xor#_b64", rule::differing),
      atomic<u32>("", "mskor#_b32", rule::masked),
      atomic<u64>("", "mskor#_b64", rule::masked),
      atomic<u32>("inc inc_u32", "inc#_u32", rule::increment),
      atomic<u64>("inc_x2 inc_u64", "inc#_u64", rule::increment),
      atomic<u32>("dec dec_u32", "dec#_u32", rule::decrement),
      atomic<u64>("dec_x2 dec_u64", "dec#_u64", rule::decrement),
      atomic<f32>("add_f32", "add#_f32", rule::sum),
      atomic<f64>("add_f64", "add#_f64", rule::sum),
      atomic<f32>("fmin min_f32 min_num_f32", "min#_f32 min_num#_f32", rule::least_number),
      atomic<f64>("fmin_x2 min_f64", "min#_f64 min_num#_f64", rule::least_number),
      atomic<f32>("fmax max_f32 max_num_f32", "max#_f32 max_num#_f32", rule::most_number),
      atomic<f64>("fmax_x2 max_f64", "max#_f64 max_num#_f64", rule::most_number),
      atomic<Packed<f16>>("pk_add_f16", "pk_add#_f16", rule::pair_sum),
      atomic<Packed<bf16>>("pk_add_bf16", "pk_add#_bf16", rule::pair_sum),
  };
  return all;
}

void add_atomics(const Table& rows, const std::string& family, Handler handler) {
  for (u32 i = 0; i < atomics().size(); ++i) {
    for (const std::string& name : split(atomics()[i].names, ' ')) rows.add(family + name, handler, i);
  }
}

u64 update(const Atomic& atomic, u8* place, u64 data, u64 second) {
  return atomic.bytes == 4 ? update_word(atomic, reinterpret_cast<u32*>(place), data, second)
                           : update_word(atomic, reinterpret_cast<u64*>(place), data, second);
}

void update(Wave& wave, const Atomic& atomic, const Places& places, u16 data, u16 second, std::optional<u16> result) {
  for_each_lane(wave.active(), [&](int lane) {
    const auto pair_at = [&](u16 index) { return join(wave.v[index][lane], wave.v[index + 1][lane]); };
    const u64 old = has_lane(places.lanes, lane) ? update(atomic, places[lane], pair_at(data), pair_at(second)) : 0;
    for (u32 i = 0; result && i < atomic.bytes / 4; ++i) wave.v[*result + i][lane] = old >> 32 * i;
  });
}

}  // namespace vgpu
