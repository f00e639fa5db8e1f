#pragma once

// Times, sizes and rates as distinct types. A time is a count of picoseconds, and sums and products are checked for
// overflow.

#include <compare>
#include <cstdint>
#include <string>

namespace streamsim {

[[noreturn]] void throw_overflow();

inline std::int64_t checked_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw_overflow();
  return sum;
}

template <class... Factors>
std::int64_t checked_product(Factors... factors) {
  std::int64_t product = 1;
  if ((__builtin_mul_overflow(product, factors, &product) || ...)) throw_overflow();
  return product;
}

std::int64_t checked_round(double value);

constexpr std::int64_t ceil_div(std::int64_t a, std::int64_t b) { return a / b + (a % b == 0 ? 0 : 1); }

// A whole number of some unit, checked for overflow.
template <class Unit>
struct Whole {
  std::int64_t count = 0;

  auto operator<=>(const Whole&) const = default;
  Whole operator+(Whole other) const { return {checked_sum(count, other.count)}; }
  Whole operator-(Whole other) const { return {count - other.count}; }
  Whole& operator+=(Whole other) { return *this = *this + other; }
  Whole& operator-=(Whole other) { return *this = *this - other; }
  Whole times(std::int64_t factor) const { return {checked_product(count, factor)}; }
  Whole scaled(double factor) const { return factor == 1 ? *this : Whole{checked_round(real() * factor)}; }
  double real() const { return static_cast<double>(count); }
};

using Time = Whole<struct Picoseconds>;
using Bytes = Whole<struct Octets>;

template <class Unit>
struct Rate {
  double per_second = 0;

  auto operator<=>(const Rate&) const = default;
};

using Bandwidth = Rate<struct Octets>;
using OpRate = Rate<struct Operations>;

constexpr double picoseconds_per_second = 1e12;

inline double seconds(Time time) { return time.real() / picoseconds_per_second; }
inline Time from_seconds(double value) { return {checked_round(value * picoseconds_per_second)}; }
constexpr Time microseconds(std::int64_t count) { return {count * 1'000'000}; }

// part / whole, and 0 of nothing.
template <class Unit>
double share(Whole<Unit> part, Whole<Unit> whole) {
  return whole.count == 0 ? 0 : part.real() / whole.real();
}

// Four significant digits and a unit, for people.
std::string to_text(Time time);
std::string to_text(Bytes bytes);
std::string to_text(Bandwidth bandwidth);
std::string to_text(OpRate rate);

}  // namespace streamsim
