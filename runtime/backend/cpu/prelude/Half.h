// 16-bit floats: half, bfloat16 and their pairs. An operation is done in
// double and rounded once, which gives the correctly rounded result.

#pragma once

struct alignas(2) __half_raw {
  unsigned short x;
};
struct alignas(4) __half2_raw {
  unsigned short x, y;
};
struct alignas(2) __nv_bfloat16_raw {
  unsigned short x;
};

namespace pragmatune {

/// The bits of X as a float of 16 bits, Fraction of them after the point.
template <int Fraction, int Mode = FE_TONEAREST>
inline uint16_t narrow(double X) {
  constexpr int Bias = (1 << (14 - Fraction)) - 1;
  constexpr unsigned Infinity = (2 * Bias + 1) << Fraction;
  if (X != X)
    return 0x7fff;
  auto Bits = bitCast<uint64_t>(X);
  unsigned Sign = Bits >> 48 & 0x8000;
  int Exponent = int(Bits >> 52 & 0x7ff) - 1023;
  if (X == 0 || Exponent == 1024)
    return Sign | (X == 0 ? 0 : Infinity);

  uint64_t Digits = (Bits & ((1ULL << 52) - 1)) | 1ULL << 52;
  int Dropped = min(52 - Fraction + max(1 - Bias - Exponent, 0), 62);
  bool Away = Mode == (Sign ? FE_DOWNWARD : FE_UPWARD);
  if (Mode == FE_TONEAREST)
    Digits += (1ULL << (Dropped - 1)) - 1 + (Digits >> Dropped & 1);
  else if (Away)
    Digits += (1ULL << Dropped) - 1;
  // The leading digit, and any carry, add to the exponent.
  unsigned Size =
      (max(Exponent + Bias - 1, 0) << Fraction) + unsigned(Digits >> Dropped);
  return Sign | min(Size, Infinity - (Mode != FE_TONEAREST && !Away));
}

template <int Fraction> inline float widen(uint16_t Bits) {
  if (Fraction == 7)
    return bitCast<float>(uint32_t(Bits) << 16);
  uint32_t Size = Bits & 0x7fff;
  float Result = Size < 0x400    ? Size * 0x1p-24f
                 : Size < 0x7c00 ? bitCast<float>((Size << 13) + (112U << 23))
                                 : bitCast<float>(Size << 13 | 0x7f800000);
  return __builtin_copysignf(Result, int16_t(Bits));
}

template <int Fraction> struct Float16 {
  using Raw = std::conditional_t<Fraction == 7, __nv_bfloat16_raw, __half_raw>;
  /// Named as in HIP's hip_bfloat16, where it is public.
  uint16_t data;

  Float16() = default;
  constexpr Float16(Raw From) : data(From.x) {}
  template <class T, std::enable_if_t<std::is_convertible_v<T, double> &&
                                          !std::is_class_v<T>,
                                      int> = 0>
  Float16(T From) : data(narrow<Fraction>(double(From))) {}
  template <int Other>
  explicit Float16(Float16<Other> From) : Float16(float(From)) {}
  template <class T, std::enable_if_t<std::is_same_v<T, Float16>, int> = 0>
  Float16(const volatile T &From) : data(From.data) {}

  /// A template, so that the type stays trivial.
  template <int = 0> void operator=(const Float16 &From) volatile {
    data = From.data;
  }

  operator float() const volatile { return widen<Fraction>(data); }
  operator float() const { return widen<Fraction>(data); }
  constexpr operator Raw() const { return {data}; }
};

template <int Fraction> struct alignas(4) Float16Pair {
  Float16<Fraction> x, y;

  Float16Pair() = default;
  constexpr Float16Pair(Float16<Fraction> X, Float16<Fraction> Y)
      : x(X), y(Y) {}
  constexpr Float16Pair(__half2_raw From)
      : x(typename Float16<Fraction>::Raw{From.x}),
        y(typename Float16<Fraction>::Raw{From.y}) {}
  constexpr operator __half2_raw() const { return {x.data, y.data}; }
};

// With one operand of another type, the built-in operators on float apply.
#define PRAGMATUNE_HALF_OPERATOR(Op)                                           \
  template <int F> inline Float16<F> operator Op(Float16<F> A, Float16<F> B) { \
    return double(A) Op double(B);                                             \
  }                                                                            \
  template <int F>                                                             \
  inline Float16Pair<F> operator Op(Float16Pair<F> A, Float16Pair<F> B) {      \
    return {A.x Op B.x, A.y Op B.y};                                           \
  }                                                                            \
  template <int F>                                                             \
  inline auto &operator Op## = (Float16<F> & A, Same<Float16<F>> B) {          \
    return A = A Op B;                                                         \
  }                                                                            \
  template <int F>                                                             \
  inline auto &operator Op## = (Float16Pair<F> & A, Float16Pair<F> B) {        \
    return A = A Op B;                                                         \
  }
PRAGMATUNE_HALF_OPERATOR(+)
PRAGMATUNE_HALF_OPERATOR(-)
PRAGMATUNE_HALF_OPERATOR(*)
PRAGMATUNE_HALF_OPERATOR(/)

template <int F> inline Float16<F> operator-(Float16<F> A) {
  A.data ^= 0x8000;
  return A;
}
template <int F> inline Float16Pair<F> operator-(Float16Pair<F> A) {
  return {-A.x, -A.y};
}
template <int F> inline bool operator==(Float16Pair<F> A, Float16Pair<F> B) {
  return A.x == B.x && A.y == B.y;
}
template <int F> inline bool operator!=(Float16Pair<F> A, Float16Pair<F> B) {
  return A.x != B.x && A.y != B.y;
}

} // namespace pragmatune

using __half = pragmatune::Float16<10>;
using __half2 = pragmatune::Float16Pair<10>;
using half = __half;
using half2 = __half2;
using __nv_half = __half;
using __nv_half2 = __half2;
using __nv_bfloat16 = pragmatune::Float16<7>;
using __nv_bfloat162 = pragmatune::Float16Pair<7>;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
#ifdef __HIPCC__
using hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;
#endif

#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)

// Each defines the function One on a number, and Two on both lanes of a pair.
// The first operand tells the format, and the others convert to it.
#define PRAGMATUNE_HALF(F) pragmatune::Same<pragmatune::Float16<F>>
#define PRAGMATUNE_PAIR pragmatune::Float16Pair<F>
#define PRAGMATUNE_HALF_1(Result, One, Two, ...)                               \
  template <int F> inline Result One(pragmatune::Float16<F> A) {               \
    double X = A;                                                              \
    return __VA_ARGS__;                                                        \
  }                                                                            \
  template <int F> inline PRAGMATUNE_PAIR Two(PRAGMATUNE_PAIR A) {             \
    return {One(A.x), One(A.y)};                                               \
  }
#define PRAGMATUNE_HALF_2(Result, One, Two, ...)                               \
  template <int F>                                                             \
  inline Result One(pragmatune::Float16<F> A, PRAGMATUNE_HALF(F) B) {          \
    double X = A, Y = B;                                                       \
    return __VA_ARGS__;                                                        \
  }                                                                            \
  template <int F>                                                             \
  inline PRAGMATUNE_PAIR Two(PRAGMATUNE_PAIR A, PRAGMATUNE_PAIR B) {           \
    return {One(A.x, B.x), One(A.y, B.y)};                                     \
  }
#define PRAGMATUNE_HALF_3(One, Two, ...)                                       \
  template <int F>                                                             \
  inline pragmatune::Float16<F> One(                                           \
      pragmatune::Float16<F> A, PRAGMATUNE_HALF(F) B, PRAGMATUNE_HALF(F) C) {  \
    double X = double(A) * double(B) + double(C);                              \
    return __VA_ARGS__;                                                        \
  }                                                                            \
  template <int F>                                                             \
  inline PRAGMATUNE_PAIR Two(PRAGMATUNE_PAIR A, PRAGMATUNE_PAIR B,             \
                             PRAGMATUNE_PAIR C) {                              \
    return {One(A.x, B.x, C.x), One(A.y, B.y, C.y)};                           \
  }

#define PRAGMATUNE_HALF_MATH(Name, ...)                                        \
  PRAGMATUNE_HALF_1(pragmatune::Float16<F>, h##Name, h2##Name, __VA_ARGS__)
PRAGMATUNE_HALF_MATH(ceil, ceil(X))
PRAGMATUNE_HALF_MATH(cos, cos(X))
PRAGMATUNE_HALF_MATH(exp, exp(X))
PRAGMATUNE_HALF_MATH(exp10, pow(10, X))
PRAGMATUNE_HALF_MATH(exp2, exp2(X))
PRAGMATUNE_HALF_MATH(floor, floor(X))
PRAGMATUNE_HALF_MATH(log, log(X))
PRAGMATUNE_HALF_MATH(log10, log10(X))
PRAGMATUNE_HALF_MATH(log2, log2(X))
PRAGMATUNE_HALF_MATH(rcp, 1 / X)
PRAGMATUNE_HALF_MATH(rint, rint(X))
PRAGMATUNE_HALF_MATH(rsqrt, 1 / sqrt(X))
PRAGMATUNE_HALF_MATH(sin, sin(X))
PRAGMATUNE_HALF_MATH(sqrt, sqrt(X))
PRAGMATUNE_HALF_MATH(tanh, tanh(X))
PRAGMATUNE_HALF_MATH(tanh_approx, tanh(X))
PRAGMATUNE_HALF_MATH(trunc, trunc(X))
PRAGMATUNE_HALF_1(pragmatune::Float16<F>, __habs, __habs2, fabs(X))
PRAGMATUNE_HALF_1(pragmatune::Float16<F>, __hneg, __hneg2, -X)

#define PRAGMATUNE_HALF_BINARY(...)                                            \
  PRAGMATUNE_HALF_2(pragmatune::Float16<F>, __VA_ARGS__)
#define PRAGMATUNE_HALF_ARITHMETIC(Name, Op)                                   \
  PRAGMATUNE_HALF_BINARY(Name, Name##2, X Op Y)                                \
  PRAGMATUNE_HALF_BINARY(Name##_rn, Name##2_rn, X Op Y)                        \
  PRAGMATUNE_HALF_BINARY(Name##_sat, Name##2_sat, min(max(X Op Y, 0.0), 1.0))
PRAGMATUNE_HALF_ARITHMETIC(__hadd, +)
PRAGMATUNE_HALF_ARITHMETIC(__hsub, -)
PRAGMATUNE_HALF_ARITHMETIC(__hmul, *)
PRAGMATUNE_HALF_BINARY(__hdiv, __h2div, X / Y)
PRAGMATUNE_HALF_BINARY(__hmax, __hmax2, max(X, Y))
PRAGMATUNE_HALF_BINARY(__hmin, __hmin2, min(X, Y))
PRAGMATUNE_HALF_BINARY(__hmax_nan, __hmax2_nan, X != X || X > Y ? X : Y)
PRAGMATUNE_HALF_BINARY(__hmin_nan, __hmin2_nan, X != X || X < Y ? X : Y)
PRAGMATUNE_HALF_3(__hfma, __hfma2, X)
PRAGMATUNE_HALF_3(__hfma_sat, __hfma2_sat, min(max(X, 0.0), 1.0))
PRAGMATUNE_HALF_3(__hfma_relu, __hfma2_relu, X < 0 ? 0 : X)

#define PRAGMATUNE_HALF_TEST(Name, ...)                                        \
  PRAGMATUNE_HALF_2(bool, __h##Name, __h##Name##2, __VA_ARGS__)                \
  template <int F>                                                             \
  inline bool __hb##Name##2(pragmatune::Float16Pair<F> A,                      \
                            pragmatune::Float16Pair<F> B) {                    \
    return __h##Name(A.x, B.x) && __h##Name(A.y, B.y);                         \
  }
#define PRAGMATUNE_HALF_COMPARISON(Name, ...)                                  \
  PRAGMATUNE_HALF_TEST(Name, __VA_ARGS__)                                      \
  PRAGMATUNE_HALF_TEST(Name##u, X != X || Y != Y || __VA_ARGS__)
PRAGMATUNE_HALF_COMPARISON(eq, X == Y)
PRAGMATUNE_HALF_COMPARISON(ne, islessgreater(X, Y))
PRAGMATUNE_HALF_COMPARISON(lt, X < Y)
PRAGMATUNE_HALF_COMPARISON(le, X <= Y)
PRAGMATUNE_HALF_COMPARISON(gt, X > Y)
PRAGMATUNE_HALF_COMPARISON(ge, X >= Y)

PRAGMATUNE_HALF_1(bool, __hisnan, __hisnan2, X != X)
template <int F> inline int __hisinf(pragmatune::Float16<F> A) {
  return (A == INFINITY) - (A == -INFINITY);
}

template <int F> inline float __low2float(pragmatune::Float16Pair<F> A) {
  return A.x;
}
template <int F> inline float __high2float(pragmatune::Float16Pair<F> A) {
  return A.y;
}
template <int F> inline auto __lowhigh2highlow(pragmatune::Float16Pair<F> A) {
  return decltype(A)(A.y, A.x);
}

#define PRAGMATUNE_NARROW(Name, Mode, From, To, F)                             \
  template <int M = Mode> inline To Name(From X) {                             \
    return To::Raw{pragmatune::narrow<F, M>(X)};                               \
  }
#define PRAGMATUNE_HALF_INTEGER(Name, T, F, Short, Integer)                    \
  PRAGMATUNE_MODES(PRAGMATUNE_NARROW, __##Short##2##Name, Integer, T, F)       \
  PRAGMATUNE_MODES(PRAGMATUNE_CONVERT, __##Name##2##Short, float, Integer)
#define PRAGMATUNE_RETURNS(Result, Head, ...)                                  \
  PRAGMATUNE_FN Result Head { return __VA_ARGS__; }

// clang-format off
#define PRAGMATUNE_HALF_CONVERSIONS(Name, T, T2, F)                            \
  PRAGMATUNE_MODES(PRAGMATUNE_NARROW, __float2##Name, float, T, F)             \
  PRAGMATUNE_HALF_INTEGER(Name, T, F, short, short)                            \
  PRAGMATUNE_HALF_INTEGER(Name, T, F, ushort, unsigned short)                  \
  PRAGMATUNE_HALF_INTEGER(Name, T, F, int, int)                                \
  PRAGMATUNE_HALF_INTEGER(Name, T, F, uint, unsigned)                          \
  PRAGMATUNE_HALF_INTEGER(Name, T, F, ll, long long)                           \
  PRAGMATUNE_HALF_INTEGER(Name, T, F, ull, unsigned long long)                 \
  PRAGMATUNE_BIT_CAST(__##Name##_as_short, T, short)                           \
  PRAGMATUNE_BIT_CAST(__##Name##_as_ushort, T, unsigned short)                 \
  PRAGMATUNE_BIT_CAST(__short_as_##Name, short, T)                             \
  PRAGMATUNE_BIT_CAST(__ushort_as_##Name, unsigned short, T)                   \
  PRAGMATUNE_RETURNS(T, __float2##Name(float X), X)                            \
  PRAGMATUNE_RETURNS(T, __double2##Name(double X), X)                          \
  PRAGMATUNE_RETURNS(float, __##Name##2float(T X), X)                          \
  PRAGMATUNE_RETURNS(float2, __##Name##22float2(T2 A), {float(A.x), float(A.y)}) \
  PRAGMATUNE_RETURNS(T2, __float2##Name##2_rn(float X), {X, X})                \
  PRAGMATUNE_RETURNS(T2, __floats2##Name##2_rn(float X, float Y), {X, Y})      \
  PRAGMATUNE_RETURNS(T2, __float22##Name##2_rn(float2 A), {A.x, A.y})          \
  PRAGMATUNE_RETURNS(T2, __##Name##2##Name##2(T X), {X, X})                    \
  PRAGMATUNE_RETURNS(T2, __halves2##Name##2(T X, T Y), {X, Y})                 \
  PRAGMATUNE_RETURNS(T2, make_##Name##2(T X, T Y), {X, Y})                     \
  PRAGMATUNE_RETURNS(T, __low2##Name(T2 A), A.x)                               \
  PRAGMATUNE_RETURNS(T, __high2##Name(T2 A), A.y)                              \
  PRAGMATUNE_RETURNS(T2, __low2##Name##2(T2 A), {A.x, A.x})                    \
  PRAGMATUNE_RETURNS(T2, __high2##Name##2(T2 A), {A.y, A.y})                   \
  PRAGMATUNE_RETURNS(T2, __lows2##Name##2(T2 A, T2 B), {A.x, B.x})             \
  PRAGMATUNE_RETURNS(T2, __highs2##Name##2(T2 A, T2 B), {A.y, B.y})
// clang-format on
PRAGMATUNE_HALF_CONVERSIONS(half, __half, __half2, 10)
PRAGMATUNE_HALF_CONVERSIONS(bfloat16, __nv_bfloat16, __nv_bfloat162, 7)
