// The part of the C and C++ libraries that kernels commonly use, for NVRTC and
// hiprtc, which cannot read the host's. A kernel that needs more fails here,
// and then goes to nvcc or hipcc.
//
// Names are reserved ones, out of reach of the user's -D macros.

#ifndef PRAGMATUNE_STANDARD_H
#define PRAGMATUNE_STANDARD_H

#ifdef __CUDACC_RTC__
// Unknown pragmas, and the macros below when libcu++ defines them again.
#pragma nv_diag_suppress 161, 47
#define __PRAGMATUNE_BOTH __host__ __device__
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#else
#define __PRAGMATUNE_BOTH __attribute__((host, device))
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

// 64 bits are `long` for nvcc and hipcc, and `long long` in what the vendors
// declare for run-time compiling. hiprtc has declared those by now.
#ifdef __PRAGMATUNE_LONG_LONG
typedef long long int64_t, intptr_t, intmax_t;
typedef unsigned long long uint64_t, uintptr_t, uintmax_t;
#else
#ifndef __CUDACC_RTC__
#define int64_t __pragmatune_int64_t
#define intptr_t __pragmatune_intptr_t
#define uint64_t __pragmatune_uint64_t
#define uintptr_t __pragmatune_uintptr_t
#endif
typedef long int64_t, intptr_t, intmax_t;
typedef unsigned long uint64_t, uintptr_t, uintmax_t;
#endif
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t, ushort;
typedef unsigned uint32_t, uint;
typedef unsigned long ulong;
typedef long ssize_t, ptrdiff_t;

#define CHAR_BIT 8
#define SCHAR_MIN (-128)
#define SCHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MIN (-SHRT_MAX - 1)
#define SHRT_MAX 0x7fff
#define USHRT_MAX 0xffff
#define INT_MIN (-INT_MAX - 1)
#define INT_MAX 0x7fffffff
#define UINT_MAX 0xffffffff
#define LONG_MIN (-LONG_MAX - 1)
#define LONG_MAX 0x7fffffffffffffffL
#define ULONG_MAX 0xffffffffffffffffUL
#define LLONG_MIN (-LLONG_MAX - 1)
#define LLONG_MAX 0x7fffffffffffffffLL
#define ULLONG_MAX 0xffffffffffffffffULL
#define INT8_MIN SCHAR_MIN
#define INT8_MAX SCHAR_MAX
#define UINT8_MAX UCHAR_MAX
#define INT16_MIN SHRT_MIN
#define INT16_MAX SHRT_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MIN INT_MIN
#define INT32_MAX INT_MAX
#define UINT32_MAX UINT_MAX
#define INT64_MIN (-INT64_MAX - 1)
#define INT64_MAX 9223372036854775807L
#define UINT64_MAX 18446744073709551615UL
#define SIZE_MAX ULONG_MAX
#define INT64_C(__n) __n##L
#define UINT32_C(__n) __n##U
#define UINT64_C(__n) __n##UL

#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_EPSILON 2.22044604925031308085e-16
#define HUGE_VALF INFINITY
#define HUGE_VAL ((double)INFINITY)
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#ifndef NULL
#define NULL 0
#endif
#if !defined(__CUDACC_RTC__) && !defined(assert)
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __builtin_trap())
#endif
#endif

// Some versions declare a few of these in std themselves, and theirs then win.
namespace __pragmatune {

using ::int16_t;
using ::int32_t;
using ::int64_t;
using ::int8_t;
using ::intptr_t;
using ::ptrdiff_t;
using ::size_t;
using ::uint16_t;
using ::uint32_t;
using ::uint64_t;
using ::uint8_t;
using ::uintptr_t;

// clang-format off
using ::abs; using ::acos; using ::asin; using ::atan; using ::atan2; using ::cbrt;
using ::ceil; using ::copysign; using ::cos; using ::cosf; using ::cosh; using ::erf;
using ::erfc; using ::exp; using ::exp2; using ::expf; using ::expm1; using ::fabs;
using ::fabsf; using ::floor; using ::fma; using ::fmaf; using ::fmax; using ::fmaxf;
using ::fmin; using ::fminf; using ::fmod; using ::hypot; using ::isfinite; using ::isinf;
using ::isnan; using ::log; using ::log10; using ::log1p; using ::log2; using ::logf;
using ::pow; using ::powf; using ::rint; using ::round; using ::signbit; using ::sin;
using ::sinf; using ::sinh; using ::sqrt; using ::sqrtf; using ::tan; using ::tanh;
using ::trunc;
// clang-format on

template <class _Tp>
__PRAGMATUNE_BOTH constexpr const _Tp &min(const _Tp &__a, const _Tp &__b) {
  return __b < __a ? __b : __a;
}
template <class _Tp>
__PRAGMATUNE_BOTH constexpr const _Tp &max(const _Tp &__a, const _Tp &__b) {
  return __a < __b ? __b : __a;
}

template <class _Tp, _Tp _Value> struct integral_constant {
  static constexpr _Tp value = _Value;
  using value_type = _Tp;
  using type = integral_constant;
  __PRAGMATUNE_BOTH constexpr operator _Tp() const { return _Value; }
};
template <bool _Value> using bool_constant = integral_constant<bool, _Value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class, class> struct is_same : false_type {};
template <class _Tp> struct is_same<_Tp, _Tp> : true_type {};

template <bool, class = void> struct enable_if {};
template <class _Tp> struct enable_if<true, _Tp> {
  using type = _Tp;
};
template <bool _If, class _Tp = void>
using enable_if_t = typename enable_if<_If, _Tp>::type;

template <bool, class _Tp, class> struct conditional {
  using type = _Tp;
};
template <class _Tp, class _Up> struct conditional<false, _Tp, _Up> {
  using type = _Up;
};
template <bool _If, class _Tp, class _Up>
using conditional_t = typename conditional<_If, _Tp, _Up>::type;

#if __cplusplus >= 201402L
template <class _Tp, class _Up>
constexpr bool is_same_v = is_same<_Tp, _Up>::value;
#endif

template <class> struct numeric_limits;
#define __PRAGMATUNE_LIMIT(_Tp, __name, __value)                               \
  __PRAGMATUNE_BOTH static constexpr _Tp __name() { return __value; }
#define __PRAGMATUNE_LIMITS(_Tp, __lowest, __min, __max, __step, __inf, __nan) \
  template <> struct numeric_limits<_Tp> {                                     \
    __PRAGMATUNE_LIMIT(_Tp, lowest, __lowest)                                  \
    __PRAGMATUNE_LIMIT(_Tp, min, __min)                                        \
    __PRAGMATUNE_LIMIT(_Tp, max, __max)                                        \
    __PRAGMATUNE_LIMIT(_Tp, epsilon, __step)                                   \
    __PRAGMATUNE_LIMIT(_Tp, infinity, __inf)                                   \
    __PRAGMATUNE_LIMIT(_Tp, quiet_NaN, __nan)                                  \
  };
__PRAGMATUNE_LIMITS(float, -FLT_MAX, FLT_MIN, FLT_MAX, FLT_EPSILON, INFINITY,
                    NAN)
__PRAGMATUNE_LIMITS(double, -DBL_MAX, DBL_MIN, DBL_MAX, DBL_EPSILON, INFINITY,
                    NAN)
__PRAGMATUNE_LIMITS(int, INT_MIN, INT_MIN, INT_MAX, 0, 0, 0)
__PRAGMATUNE_LIMITS(unsigned, 0, 0, UINT_MAX, 0, 0, 0)
__PRAGMATUNE_LIMITS(long long, LLONG_MIN, LLONG_MIN, LLONG_MAX, 0, 0, 0)
__PRAGMATUNE_LIMITS(unsigned long long, 0, 0, ULLONG_MAX, 0, 0, 0)

} // namespace __pragmatune

namespace std {
using namespace __pragmatune;
} // namespace std

#endif
