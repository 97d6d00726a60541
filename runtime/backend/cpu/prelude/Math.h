// The floating-point functions that the C library lacks. The fast ones, such
// as __expf, are as exact as their plain twins.

#pragma once

#include <fenv.h>

// The C library declares these names for itself, and does not export them.
#define __cosf cosf
#define __exp10f exp10f
#define __expf expf
#define __log10f log10f
#define __log2f log2f
#define __logf logf
#define __powf powf
#define __sincosf sincosf
#define __sinf sinf
#define __tanf tanf
#define __tanhf tanhf

#define CUDART_INF_F __builtin_inff()
#define CUDART_INF __builtin_inf()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_NAN __builtin_nan("")
#define CUDART_PI_F 3.141592654f
#define CUDART_PI M_PI
#define CUDART_MAX_NORMAL_F FLT_MAX

#define PRAGMATUNE_MIN_MAX(T)                                                  \
  constexpr T min(T A, T B) { return B < A || A != A ? B : A; }                \
  constexpr T max(T A, T B) { return A < B || A != A ? B : A; }
PRAGMATUNE_MIN_MAX(int)
PRAGMATUNE_MIN_MAX(unsigned)
PRAGMATUNE_MIN_MAX(long)
PRAGMATUNE_MIN_MAX(unsigned long)
PRAGMATUNE_MIN_MAX(long long)
PRAGMATUNE_MIN_MAX(unsigned long long)
PRAGMATUNE_MIN_MAX(float)
PRAGMATUNE_MIN_MAX(double)

namespace pragmatune {

/// The type of arithmetic on two different built-in types.
template <class A, class B>
using Mixed =
    std::enable_if_t<std::is_arithmetic_v<A> && std::is_arithmetic_v<B> &&
                         !std::is_same_v<A, B>,
                     decltype(A() + B())>;

/// Volatile values keep the operation in its mode, and out of a fused one.
template <int Mode, class T, class Operation>
inline T rounded(T A, T B, T C, Operation Apply) {
  if (Mode != FE_TONEAREST)
    fesetround(Mode);
  volatile T X = A, Y = B, Z = C;
  volatile T Result = Apply(X, Y, Z);
  if (Mode != FE_TONEAREST)
    fesetround(FE_TONEAREST);
  return Result;
}

template <int Mode, class To, class From> inline To convert(From Value) {
  if constexpr (std::is_integral_v<To>) {
    constexpr To Least =
        std::is_signed_v<To> ? 1ULL << (8 * sizeof(To) - 1) : 0;
    constexpr To Most = ~Least;
    From Whole = Mode == FE_TONEAREST  ? rint(Value)
                 : Mode == FE_UPWARD   ? ceil(Value)
                 : Mode == FE_DOWNWARD ? floor(Value)
                                       : trunc(Value);
    return Whole != Whole   ? 0
           : Whole <= Least ? Least
           : Whole >= Most  ? Most
                            : To(Whole);
  } else if constexpr (Mode == FE_TONEAREST) {
    return To(Value);
  } else {
    fesetround(Mode);
    volatile From Before = Value;
    volatile To After = To(Before);
    fesetround(FE_TONEAREST);
    return After;
  }
}

/// Exact at whole and half turns, and for large arguments.
inline double sinPi(double X) {
  double Turn = remainder(X, 2);
  return sin(M_PI * (fabs(Turn) > 0.5 ? copysign(1, Turn) - Turn : Turn));
}
inline double cosPi(double X) { return sinPi(0.5 - fabs(remainder(X, 2))); }

/// Newton's method on the logarithm, which is concave and so converges.
inline double erfcInverse(double Y) {
  if (!(Y > 0 && Y < 2))
    return Y == 0 ? INFINITY : Y == 2 ? -INFINITY : NAN;
  if (Y > 1)
    return -erfcInverse(2 - Y);
  double X = sqrt(-log(Y));
  for (int Step = 0; Step < 7; ++Step)
    X += log(erfc(X) / Y) * erfc(X) / (M_2_SQRTPI * exp(-X * X));
  return X;
}

/// The last step restores the digits that 1 - Y loses near zero.
inline double erfInverse(double Y) {
  double X = copysign(erfcInverse(1 - fabs(Y)), Y);
  return fabs(Y) < 0.5 ? X - (erf(X) - Y) / (M_2_SQRTPI * exp(-X * X)) : X;
}

} // namespace pragmatune

template <class A, class B> constexpr pragmatune::Mixed<A, B> min(A X, B Y) {
  return min(pragmatune::Mixed<A, B>(X), pragmatune::Mixed<A, B>(Y));
}
template <class A, class B> constexpr pragmatune::Mixed<A, B> max(A X, B Y) {
  return max(pragmatune::Mixed<A, B>(X), pragmatune::Mixed<A, B>(Y));
}

#define PRAGMATUNE_UNARY(Name, ...)                                            \
  PRAGMATUNE_FN float Name##f(float X) { return __VA_ARGS__; }                 \
  PRAGMATUNE_FN double Name(double X) { return __VA_ARGS__; }                  \
  template <class T>                                                           \
  inline std::enable_if_t<std::is_same_v<T, float>, T> Name(T X) {             \
    return __VA_ARGS__;                                                        \
  }
PRAGMATUNE_UNARY(rsqrt, 1 / sqrt(X))
PRAGMATUNE_UNARY(rcbrt, 1 / cbrt(X))
PRAGMATUNE_UNARY(sinpi, pragmatune::sinPi(X))
PRAGMATUNE_UNARY(cospi, pragmatune::cosPi(X))
PRAGMATUNE_UNARY(normcdf, erfc(-X *M_SQRT1_2) / 2)
PRAGMATUNE_UNARY(erfinv, pragmatune::erfInverse(X))
PRAGMATUNE_UNARY(erfcinv, pragmatune::erfcInverse(X))
PRAGMATUNE_UNARY(normcdfinv, -M_SQRT2 *pragmatune::erfcInverse(2.0 * X))

#define PRAGMATUNE_PRECISION(T, F)                                             \
  PRAGMATUNE_FN void sincospi##F(T X, T *Sin, T *Cos) {                        \
    *Sin = pragmatune::sinPi(X), *Cos = pragmatune::cosPi(X);                  \
  }                                                                            \
  PRAGMATUNE_FN T rhypot##F(T X, T Y) { return 1 / hypot(X, Y); }              \
  PRAGMATUNE_FN T norm3d##F(T X, T Y, T Z) { return hypot(hypot(X, Y), Z); }   \
  PRAGMATUNE_FN T rnorm3d##F(T X, T Y, T Z) { return 1 / norm3d##F(X, Y, Z); } \
  PRAGMATUNE_FN T norm4d##F(T X, T Y, T Z, T W) {                              \
    return hypot(hypot(X, Y), hypot(Z, W));                                    \
  }                                                                            \
  PRAGMATUNE_FN T rnorm4d##F(T X, T Y, T Z, T W) {                             \
    return 1 / norm4d##F(X, Y, Z, W);                                          \
  }
PRAGMATUNE_PRECISION(float, f)
PRAGMATUNE_PRECISION(double, )

PRAGMATUNE_FN void sincos(float X, float *Sin, float *Cos) {
  sincosf(X, Sin, Cos);
}
PRAGMATUNE_FN float fdividef(float X, float Y) { return X / Y; }
PRAGMATUNE_FN float __fdividef(float X, float Y) { return X / Y; }
PRAGMATUNE_FN float __frsqrt_rn(float X) { return 1 / sqrt(double(X)); }
PRAGMATUNE_FN float __saturatef(float X) { return X > 0 ? min(X, 1.0f) : 0; }

#define PRAGMATUNE_MODES(Define, Name, ...)                                    \
  Define(Name##_rn, FE_TONEAREST, __VA_ARGS__)                                 \
      Define(Name##_rz, FE_TOWARDZERO, __VA_ARGS__)                            \
          Define(Name##_ru, FE_UPWARD, __VA_ARGS__)                            \
              Define(Name##_rd, FE_DOWNWARD, __VA_ARGS__)

// The mode is a template parameter so that bodies are compiled only if used.
#define PRAGMATUNE_ROUNDED(Name, Mode, T, Expression)                          \
  template <int M = Mode> inline T Name(T A, T B = 0, T C = 0) {               \
    return pragmatune::rounded<M>(A, B, C,                                     \
                                  [](T X, T Y, T Z) { return Expression; });   \
  }
#define PRAGMATUNE_ARITHMETIC(Prefix, T)                                       \
  PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, Prefix##add, T, X + Y)                  \
  PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, Prefix##sub, T, X - Y)                  \
  PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, Prefix##mul, T, X *Y)                   \
  PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, Prefix##div, T, X / Y)                  \
  PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, Prefix##rcp, T, 1 / X)                  \
  PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, Prefix##sqrt, T, sqrt(X))
PRAGMATUNE_ARITHMETIC(__f, float)
PRAGMATUNE_ARITHMETIC(__d, double)
PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, __fmaf, float, fma(X, Y, Z))
PRAGMATUNE_MODES(PRAGMATUNE_ROUNDED, __fma, double, fma(X, Y, Z))

#define PRAGMATUNE_CONVERT(Name, Mode, From, To)                               \
  template <int M = Mode> inline To Name(From X) {                             \
    return pragmatune::convert<M, To>(X);                                      \
  }
#define PRAGMATUNE_CONVERSIONS(Real, Name, Integer)                            \
  PRAGMATUNE_MODES(PRAGMATUNE_CONVERT, __##Real##2##Name, Real, Integer)       \
  PRAGMATUNE_MODES(PRAGMATUNE_CONVERT, __##Name##2##Real, Integer, Real)
PRAGMATUNE_CONVERSIONS(float, int, int)
PRAGMATUNE_CONVERSIONS(float, uint, unsigned)
PRAGMATUNE_CONVERSIONS(float, ll, long long)
PRAGMATUNE_CONVERSIONS(float, ull, unsigned long long)
PRAGMATUNE_CONVERSIONS(double, int, int)
PRAGMATUNE_CONVERSIONS(double, uint, unsigned)
PRAGMATUNE_CONVERSIONS(double, ll, long long)
PRAGMATUNE_CONVERSIONS(double, ull, unsigned long long)
PRAGMATUNE_MODES(PRAGMATUNE_CONVERT, __double2float, double, float)

#define PRAGMATUNE_BIT_CAST(Name, From, To)                                    \
  template <class Result = To> inline Result Name(From X) {                    \
    return pragmatune::bitCast<Result>(X);                                     \
  }
PRAGMATUNE_BIT_CAST(__float_as_int, float, int)
PRAGMATUNE_BIT_CAST(__float_as_uint, float, unsigned)
PRAGMATUNE_BIT_CAST(__int_as_float, int, float)
PRAGMATUNE_BIT_CAST(__uint_as_float, unsigned, float)
PRAGMATUNE_BIT_CAST(__double_as_longlong, double, long long)
PRAGMATUNE_BIT_CAST(__longlong_as_double, long long, double)
PRAGMATUNE_BIT_CAST(__double2loint, double, int)

PRAGMATUNE_FN int __double2hiint(double X) {
  return __double_as_longlong(X) >> 32;
}
PRAGMATUNE_FN double __hiloint2double(unsigned High, unsigned Low) {
  return __longlong_as_double((unsigned long long)High << 32 | Low);
}
