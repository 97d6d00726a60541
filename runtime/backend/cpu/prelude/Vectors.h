// float4 and its kin, with the devices' sizes and alignments. HIP's have
// constructors and operators; CUDA's have none, and users write their own.

#pragma once

template <class T, int N> struct __vector_type;

#ifdef __HIPCC__
#define PRAGMATUNE_VECTOR(N, ...)                                              \
  __vector_type() = default;                                                   \
  template <class... U,                                                        \
            std::enable_if_t<(N > 1 && sizeof...(U) == N), int> = 0>           \
  constexpr __vector_type(U... Lanes) : __vector_type(Tag(), T(Lanes)...) {}   \
  template <class U, std::enable_if_t<std::is_arithmetic_v<U>, int> = 0>       \
  constexpr __vector_type(U All) : __vector_type(Tag(), All, All, All, All) {} \
  T &operator[](int Lane) { return (&x)[Lane]; }                               \
  const T &operator[](int Lane) const { return (&x)[Lane]; }                   \
                                                                               \
private:                                                                       \
  struct Tag {};                                                               \
  constexpr __vector_type(Tag, T X, T Y = 0, T Z = 0, T W = 0) : __VA_ARGS__ {}
#else
#define PRAGMATUNE_VECTOR(...)
#endif

template <class T> struct __vector_type<T, 1> {
  T x;
  PRAGMATUNE_VECTOR(1, x(X))
};
template <class T> struct alignas(2 * sizeof(T)) __vector_type<T, 2> {
  T x, y;
  PRAGMATUNE_VECTOR(2, x(X), y(Y))
};
template <class T> struct __vector_type<T, 3> {
  T x, y, z;
  PRAGMATUNE_VECTOR(3, x(X), y(Y), z(Z))
};
template <class T>
struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) __vector_type<T, 4> {
  T x, y, z, w;
  PRAGMATUNE_VECTOR(4, x(X), y(Y), z(Z), w(W))
};

#define PRAGMATUNE_VECTORS(Name, T)                                            \
  using Name##1 = __vector_type<T, 1>;                                         \
  using Name##2 = __vector_type<T, 2>;                                         \
  using Name##3 = __vector_type<T, 3>;                                         \
  using Name##4 = __vector_type<T, 4>;                                         \
  template <class V = Name##1> constexpr V make_##Name##1(T X) { return {X}; } \
  template <class V = Name##2> constexpr V make_##Name##2(T X, T Y) {          \
    return {X, Y};                                                             \
  }                                                                            \
  template <class V = Name##3> constexpr V make_##Name##3(T X, T Y, T Z) {     \
    return {X, Y, Z};                                                          \
  }                                                                            \
  template <class V = Name##4>                                                 \
  constexpr V make_##Name##4(T X, T Y, T Z, T W) {                             \
    return {X, Y, Z, W};                                                       \
  }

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

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned X = 1, unsigned Y = 1, unsigned Z = 1)
      : x(X), y(Y), z(Z) {}
  constexpr dim3(uint3 From) : x(From.x), y(From.y), z(From.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};

#ifdef __HIPCC__
using uchar = unsigned char;
template <class T, int N> using HIP_vector_type = __vector_type<T, N>;

#define PRAGMATUNE_VECTOR_OPERATOR(Op)                                         \
  template <class T, int N>                                                    \
  inline auto &operator Op## =                                                 \
      (__vector_type<T, N> & A,                                                \
       std::enable_if_t<true, __vector_type<T, N>> B) {                        \
    A.x Op## = B.x;                                                            \
    if constexpr (N > 1)                                                       \
      A.y Op## = B.y;                                                          \
    if constexpr (N > 2)                                                       \
      A.z Op## = B.z;                                                          \
    if constexpr (N > 3)                                                       \
      A.w Op## = B.w;                                                          \
    return A;                                                                  \
  }                                                                            \
  template <class T, int N>                                                    \
  inline auto operator Op(__vector_type<T, N> A,                               \
                          std::enable_if_t<true, __vector_type<T, N>> B) {     \
    return operator Op## = <T, N>(A, B);                                       \
  }                                                                            \
  template <class U, class T, int N,                                           \
            class = std::enable_if_t<std::is_arithmetic_v<U>>>                 \
  inline auto operator Op(U A, __vector_type<T, N> B) {                        \
    return operator Op<T, N>(__vector_type<T, N>(A), B);                       \
  }

PRAGMATUNE_VECTOR_OPERATOR(+)
PRAGMATUNE_VECTOR_OPERATOR(-)
PRAGMATUNE_VECTOR_OPERATOR(*)
PRAGMATUNE_VECTOR_OPERATOR(/)
PRAGMATUNE_VECTOR_OPERATOR(%)
PRAGMATUNE_VECTOR_OPERATOR(&)
PRAGMATUNE_VECTOR_OPERATOR(|)
PRAGMATUNE_VECTOR_OPERATOR(^)
PRAGMATUNE_VECTOR_OPERATOR(<<)
PRAGMATUNE_VECTOR_OPERATOR(>>)

template <class T, int N> inline auto operator-(__vector_type<T, N> A) {
  return A * -1;
}
template <class T, int N>
inline bool operator==(__vector_type<T, N> A, __vector_type<T, N> B) {
  for (int Lane = 0; Lane < N; ++Lane)
    if (A[Lane] != B[Lane])
      return false;
  return true;
}
template <class T, int N>
inline bool operator!=(__vector_type<T, N> A, __vector_type<T, N> B) {
  return !(A == B);
}
#endif
