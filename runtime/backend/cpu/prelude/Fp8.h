// 8-bit floats. E4M3 has no infinity, and E5M2 is the upper byte of a half.

#pragma once

#include "Half.h"

using __nv_fp8_storage_t = unsigned char;
using __nv_fp8x2_storage_t = unsigned short;
using __nv_fp8x4_storage_t = unsigned;
enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace pragmatune {

inline float widen8(uint8_t Bits, __nv_fp8_interpretation_t Kind) {
  if (Kind == __NV_E5M2)
    return widen<10>(Bits << 8);
  // Placed in a half, it has an exponent that is too small by 8.
  return (Bits & 0x7f) == 0x7f
             ? NAN
             : 256 * widen<10>((Bits & 0x80) << 8 | (Bits & 0x7f) << 7);
}

} // namespace pragmatune

PRAGMATUNE_FN __nv_fp8_storage_t __nv_cvt_double_to_fp8(
    double X, __nv_saturation_t Limit, __nv_fp8_interpretation_t Kind) {
  if (X != X)
    return 0x7f;
  const bool IsWide = Kind == __NV_E5M2;
  const int Fraction = IsWide ? 2 : 3, Least = IsWide ? -14 : -6,
            Largest = IsWide ? 0x7b : 0x7e;
  const double Size = min(fabs(X), 1e6);
  const int Exponent = Size == 0 ? Least : max(ilogb(Size), Least);
  // The leading digit, and any carry, add to the exponent.
  const int Bits = ((Exponent - Least) << Fraction) +
                   int(rint(ldexp(Size, Fraction - Exponent)));
  return (signbit(X) ? 0x80 : 0) | min(Bits, Largest + (Limit == __NV_NOSAT));
}
PRAGMATUNE_FN __nv_fp8_storage_t __nv_cvt_float_to_fp8(
    float X, __nv_saturation_t Limit, __nv_fp8_interpretation_t Kind) {
  return __nv_cvt_double_to_fp8(X, Limit, Kind);
}
PRAGMATUNE_FN __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(
    __half_raw X, __nv_saturation_t Limit, __nv_fp8_interpretation_t Kind) {
  return __nv_cvt_double_to_fp8(__half(X), Limit, Kind);
}
PRAGMATUNE_FN __nv_fp8_storage_t
__nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw X, __nv_saturation_t Limit,
                            __nv_fp8_interpretation_t Kind) {
  return __nv_cvt_double_to_fp8(__nv_bfloat16(X), Limit, Kind);
}
PRAGMATUNE_FN __nv_fp8x2_storage_t __nv_cvt_float2_to_fp8x2(
    float2 A, __nv_saturation_t Limit, __nv_fp8_interpretation_t Kind) {
  return __nv_cvt_double_to_fp8(A.x, Limit, Kind) |
         __nv_cvt_double_to_fp8(A.y, Limit, Kind) << 8;
}
PRAGMATUNE_FN __nv_fp8x2_storage_t __nv_cvt_halfraw2_to_fp8x2(
    __half2 A, __nv_saturation_t Limit, __nv_fp8_interpretation_t Kind) {
  return __nv_cvt_float2_to_fp8x2({A.x, A.y}, Limit, Kind);
}
PRAGMATUNE_FN __half_raw __nv_cvt_fp8_to_halfraw(
    __nv_fp8_storage_t Bits, __nv_fp8_interpretation_t Kind) {
  return {__half(pragmatune::widen8(Bits, Kind)).data};
}
PRAGMATUNE_FN __half2_raw __nv_cvt_fp8x2_to_halfraw2(
    __nv_fp8x2_storage_t Bits, __nv_fp8_interpretation_t Kind) {
  return {__nv_cvt_fp8_to_halfraw(Bits, Kind).x,
          __nv_cvt_fp8_to_halfraw(Bits >> 8, Kind).x};
}

namespace pragmatune {

template <__nv_fp8_interpretation_t Kind> struct Float8 {
  __nv_fp8_storage_t __x;

  Float8() = default;
  template <class T, class = decltype(double(std::declval<T>()))>
  explicit Float8(T From)
      : __x(__nv_cvt_double_to_fp8(double(From), __NV_SATFINITE, Kind)) {}

  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  explicit operator T() const {
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>)
      return convert<FE_TOWARDZERO, T>(widen8(__x, Kind));
    else
      return widen8(__x, Kind);
  }
  template <int F> explicit operator Float16<F>() const {
    return widen8(__x, Kind);
  }
};

template <__nv_fp8_interpretation_t Kind> struct Float8Pair {
  __nv_fp8x2_storage_t __x;

  Float8Pair() = default;
  template <class T, class = decltype(T::y)>
  explicit Float8Pair(T From)
      : __x(Float8<Kind>(From.x).__x | Float8<Kind>(From.y).__x << 8) {}

  explicit operator float2() const {
    return {widen8(__x, Kind), widen8(__x >> 8, Kind)};
  }
  explicit operator __half2() const {
    return {widen8(__x, Kind), widen8(__x >> 8, Kind)};
  }
};

template <__nv_fp8_interpretation_t Kind> struct Float8Quad {
  __nv_fp8x4_storage_t __x;

  Float8Quad() = default;
  template <class T>
  explicit Float8Quad(T Low, T High)
      : __x(Float8Pair<Kind>(Low).__x | unsigned(Float8Pair<Kind>(High).__x)
                                            << 16) {}
  template <class T>
  explicit Float8Quad(__vector_type<T, 4> From)
      : Float8Quad(double2{From.x, From.y}, double2{From.z, From.w}) {}

  explicit operator float4() const {
    return {widen8(__x, Kind), widen8(__x >> 8, Kind), widen8(__x >> 16, Kind),
            widen8(__x >> 24, Kind)};
  }
};

} // namespace pragmatune

#define PRAGMATUNE_FLOAT8(Prefix, Name, Kind)                                  \
  using Prefix##_##Name = pragmatune::Float8<Kind>;                            \
  using Prefix##x2_##Name = pragmatune::Float8Pair<Kind>;                      \
  using Prefix##x4_##Name = pragmatune::Float8Quad<Kind>;
PRAGMATUNE_FLOAT8(__nv_fp8, e4m3, __NV_E4M3)
PRAGMATUNE_FLOAT8(__nv_fp8, e5m2, __NV_E5M2)
#ifdef __HIPCC__
PRAGMATUNE_FLOAT8(__hip_fp8, e4m3, __NV_E4M3)
PRAGMATUNE_FLOAT8(__hip_fp8, e5m2, __NV_E5M2)
#endif
