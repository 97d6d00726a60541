// The types of CUDA and HIP that a kernel's parameters may have, laid out as on
// a device. The parse and a host reference both read this file.

#ifndef PRAGMATUNE_PRELUDE_TYPES_H
#define PRAGMATUNE_PRELUDE_TYPES_H

#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

using uint = unsigned;
using ushort = unsigned short;
using ulong = unsigned long;

// clang-format off
#define PRAGMATUNE_VECTORS(Name, T)                                            \
  struct Name##1 { T x; };                                                     \
  struct alignas(2 * sizeof(T)) Name##2 { T x, y; };                           \
  struct Name##3 { T x, y, z; };                                               \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) Name##4 { T x, y, z, w; };\
  constexpr Name##1 make_##Name##1(T x) { return {x}; }                        \
  constexpr Name##2 make_##Name##2(T x, T y) { return {x, y}; }                \
  constexpr Name##3 make_##Name##3(T x, T y, T z) { return {x, y, z}; }        \
  constexpr Name##4 make_##Name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
// clang-format on
PRAGMATUNE_VECTORS(char, signed char)
PRAGMATUNE_VECTORS(uchar, unsigned char)
PRAGMATUNE_VECTORS(short, short)
PRAGMATUNE_VECTORS(ushort, unsigned short)
PRAGMATUNE_VECTORS(int, int)
PRAGMATUNE_VECTORS(uint, unsigned)
PRAGMATUNE_VECTORS(long, long)
PRAGMATUNE_VECTORS(ulong, unsigned long)
PRAGMATUNE_VECTORS(longlong, long long)
PRAGMATUNE_VECTORS(ulonglong, unsigned long long)
PRAGMATUNE_VECTORS(float, float)
PRAGMATUNE_VECTORS(double, double)
#undef PRAGMATUNE_VECTORS

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1)
      : x(x), y(y), z(z) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

using cuFloatComplex = float2;
using cuComplex = float2;
using cuDoubleComplex = double2;
using hipFloatComplex = float2;
using hipComplex = float2;
using hipDoubleComplex = double2;

#define PRAGMATUNE_ASSIGNMENTS(Type)                                           \
  PRAGMATUNE_EVERYWHERE Type &operator+=(float v) {                            \
    return *this = float(*this) + v;                                           \
  }                                                                            \
  PRAGMATUNE_EVERYWHERE Type &operator-=(float v) {                            \
    return *this = float(*this) - v;                                           \
  }                                                                            \
  PRAGMATUNE_EVERYWHERE Type &operator*=(float v) {                            \
    return *this = float(*this) * v;                                           \
  }                                                                            \
  PRAGMATUNE_EVERYWHERE Type &operator/=(float v) {                            \
    return *this = float(*this) / v;                                           \
  }

struct __half {
  _Float16 __x;
  __half() = default;
  constexpr __half(float v) : __x(_Float16(v)) {}
  constexpr operator float() const { return __x; }
  PRAGMATUNE_ASSIGNMENTS(__half)
};

struct __nv_bfloat16 {
  unsigned short __x;
  __nv_bfloat16() = default;
  constexpr __nv_bfloat16(float v)
      : __x(v != v ? 0x7fff : toNearestEven(__builtin_bit_cast(unsigned, v))) {}
  constexpr operator float() const {
    return __builtin_bit_cast(float, unsigned(__x) << 16);
  }
  PRAGMATUNE_ASSIGNMENTS(__nv_bfloat16)

private:
  static constexpr unsigned toNearestEven(unsigned bits) {
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
};
#undef PRAGMATUNE_ASSIGNMENTS

struct alignas(4) __half2 {
  __half x, y;
};
struct alignas(4) __nv_bfloat162 {
  __nv_bfloat16 x, y;
};

using half = __half;
using half2 = __half2;
using nv_bfloat16 = __nv_bfloat16;
using nv_bfloat162 = __nv_bfloat162;
using hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat16 = __nv_bfloat16;
using __hip_bfloat162 = __nv_bfloat162;

constexpr float __half2float(__half v) { return v; }
constexpr __half __float2half(float v) { return v; }
constexpr __half __float2half_rn(float v) { return v; }
constexpr __half __double2half(double v) { return float(v); }
constexpr float __bfloat162float(__nv_bfloat16 v) { return v; }
constexpr __nv_bfloat16 __float2bfloat16(float v) { return v; }
constexpr __nv_bfloat16 __float2bfloat16_rn(float v) { return v; }
constexpr float __low2float(__half2 v) { return v.x; }
constexpr float __high2float(__half2 v) { return v.y; }
constexpr float2 __half22float2(__half2 v) { return {v.x, v.y}; }
constexpr __half2 __float22half2_rn(float2 v) { return {v.x, v.y}; }
constexpr __half2 __floats2half2_rn(float x, float y) { return {x, y}; }
constexpr __half2 make_half2(__half x, __half y) { return {x, y}; }

template <typename A, typename B>
constexpr auto min(A a, B b) -> decltype(+(a + b)) {
  return b < a ? b : a;
}
template <typename A, typename B>
constexpr auto max(A a, B b) -> decltype(+(a + b)) {
  return a < b ? b : a;
}

#endif
