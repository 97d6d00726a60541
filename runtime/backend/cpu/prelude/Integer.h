// Integer intrinsics and atomics.

#pragma once

PRAGMATUNE_FN int __popc(unsigned X) { return __builtin_popcount(X); }
PRAGMATUNE_FN int __popcll(uint64_t X) { return __builtin_popcountll(X); }
PRAGMATUNE_FN int __ffs(int X) { return __builtin_ffs(X); }
PRAGMATUNE_FN int __ffsll(int64_t X) { return __builtin_ffsll(X); }
PRAGMATUNE_FN int __clz(int X) { return X ? __builtin_clz(X) : 32; }
PRAGMATUNE_FN int __clzll(int64_t X) { return X ? __builtin_clzll(X) : 64; }

PRAGMATUNE_FN unsigned long long __brevll(uint64_t X) {
  X = (X & 0x5555555555555555) << 1 | (X >> 1 & 0x5555555555555555);
  X = (X & 0x3333333333333333) << 2 | (X >> 2 & 0x3333333333333333);
  X = (X & 0x0f0f0f0f0f0f0f0f) << 4 | (X >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(X);
}
PRAGMATUNE_FN unsigned __brev(unsigned X) { return __brevll(X) >> 32; }

PRAGMATUNE_FN int __mul24(unsigned X, unsigned Y) {
  return int64_t(int(X << 8) >> 8) * (int(Y << 8) >> 8);
}
PRAGMATUNE_FN unsigned __umul24(unsigned X, unsigned Y) {
  return (X & 0xffffff) * (Y & 0xffffff);
}
PRAGMATUNE_FN int __mulhi(int X, int Y) { return int64_t(X) * Y >> 32; }
PRAGMATUNE_FN unsigned __umulhi(unsigned X, unsigned Y) {
  return uint64_t(X) * Y >> 32;
}
PRAGMATUNE_FN long long __mul64hi(int64_t X, int64_t Y) {
  return __int128(X) * Y >> 64;
}
PRAGMATUNE_FN unsigned long long __umul64hi(uint64_t X, uint64_t Y) {
  return (unsigned __int128)X * Y >> 64;
}

inline int __hadd(int X, int Y) { return (int64_t(X) + Y) >> 1; }
PRAGMATUNE_FN int __rhadd(int X, int Y) { return (int64_t(X) + Y + 1) >> 1; }
PRAGMATUNE_FN unsigned __uhadd(unsigned X, unsigned Y) {
  return (uint64_t(X) + Y) >> 1;
}
PRAGMATUNE_FN unsigned __urhadd(unsigned X, unsigned Y) {
  return (uint64_t(X) + Y + 1) >> 1;
}
PRAGMATUNE_FN unsigned __sad(int X, int Y, unsigned Z) {
  return unsigned(max(X, Y)) - min(X, Y) + Z;
}
PRAGMATUNE_FN unsigned __usad(unsigned X, unsigned Y, unsigned Z) {
  return max(X, Y) - min(X, Y) + Z;
}
PRAGMATUNE_FN unsigned umin(unsigned X, unsigned Y) { return min(X, Y); }
PRAGMATUNE_FN unsigned umax(unsigned X, unsigned Y) { return max(X, Y); }
PRAGMATUNE_FN long long llmin(int64_t X, int64_t Y) { return min(X, Y); }
PRAGMATUNE_FN long long llmax(int64_t X, int64_t Y) { return max(X, Y); }

PRAGMATUNE_FN unsigned __funnelshift_lc(unsigned Low, unsigned High,
                                        unsigned Shift) {
  return (uint64_t(High) << 32 | Low) << min(Shift, 32U) >> 32;
}
PRAGMATUNE_FN unsigned __funnelshift_rc(unsigned Low, unsigned High,
                                        unsigned Shift) {
  return (uint64_t(High) << 32 | Low) >> min(Shift, 32U);
}
PRAGMATUNE_FN unsigned __funnelshift_l(unsigned Low, unsigned High,
                                       unsigned Shift) {
  return __funnelshift_lc(Low, High, Shift & 31);
}
PRAGMATUNE_FN unsigned __funnelshift_r(unsigned Low, unsigned High,
                                       unsigned Shift) {
  return __funnelshift_rc(Low, High, Shift & 31);
}

PRAGMATUNE_FN unsigned __byte_perm(unsigned X, unsigned Y, unsigned Selector) {
  uint64_t Bytes = uint64_t(Y) << 32 | X;
  unsigned Result = 0;
  for (int Byte = 0; Byte < 4; ++Byte)
    Result |= (Bytes >> 8 * (Selector >> 4 * Byte & 7) & 0xff) << 8 * Byte;
  return Result;
}

template <class Bytes, class T> inline T __dp4a(Bytes A, Bytes B, T Sum) {
  using Four = std::conditional_t<std::is_same_v<Bytes, int> ||
                                      std::is_same_v<Bytes, char4>,
                                  char4, uchar4>;
  Four X = pragmatune::bitCast<Four>(A), Y = pragmatune::bitCast<Four>(B);
  return Sum + unsigned(X.x * Y.x + X.y * Y.y + X.z * Y.z + X.w * Y.w);
}

namespace pragmatune {

template <class T>
using AtomicBits = std::conditional_t<
    sizeof(T) == 1, uint8_t,
    std::conditional_t<sizeof(T) == 2, uint16_t,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>>;

/// Replaces *At by Next(*At) in one step, and gives what was there.
template <class T, class Function>
PRAGMATUNE_INLINE T update(T *At, Function Next) {
  using Bits = AtomicBits<T>;
  static_assert(sizeof(Bits) == sizeof(T), "atomics have up to 64 bits");
  Bits Old = __atomic_load_n((Bits *)At, __ATOMIC_RELAXED), New;
  do
    New = bitCast<Bits>(T(Next(bitCast<T>(Old))));
  while (!__atomic_compare_exchange_n((Bits *)At, &Old, New, true,
                                      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  if (New == Old)
    poll();
  return bitCast<T>(Old);
}

/// Unlike an update, it may be the first to write there.
template <class T> PRAGMATUNE_INLINE T replace(T *At, T Value) {
  using Bits = AtomicBits<T>;
  Bits New = bitCast<Bits>(Value),
       Old = __atomic_exchange_n((Bits *)At, New, __ATOMIC_RELAXED);
  if (New == Old)
    poll();
  return bitCast<T>(Old);
}

} // namespace pragmatune

#define PRAGMATUNE_ATOMIC_IN_SCOPE(Name, Next)                                 \
  template <class T>                                                           \
  PRAGMATUNE_INLINE T Name(T *At, pragmatune::Same<T> Value) {                 \
    return pragmatune::update(At, [=](T Old) { return Next; });                \
  }
#define PRAGMATUNE_ATOMIC(Name, Next)                                          \
  PRAGMATUNE_ATOMIC_IN_SCOPE(Name, Next)                                       \
  PRAGMATUNE_ATOMIC_IN_SCOPE(Name##_block, Next)                               \
  PRAGMATUNE_ATOMIC_IN_SCOPE(Name##_system, Next)
PRAGMATUNE_ATOMIC(atomicAdd, Old + Value)
PRAGMATUNE_ATOMIC(atomicSub, Old - Value)
PRAGMATUNE_ATOMIC(atomicMin, Value < Old ? Value : Old)
PRAGMATUNE_ATOMIC(atomicMax, Old < Value ? Value : Old)
PRAGMATUNE_ATOMIC(atomicAnd, Old &Value)
PRAGMATUNE_ATOMIC(atomicOr, Old | Value)
PRAGMATUNE_ATOMIC(atomicXor, Old ^ Value)
PRAGMATUNE_ATOMIC(atomicInc, Old >= Value ? 0 : Old + 1)
PRAGMATUNE_ATOMIC(atomicDec, Old == 0 || Old > Value ? Value : Old - 1)
#ifdef __HIPCC__
PRAGMATUNE_ATOMIC_IN_SCOPE(unsafeAtomicAdd, Old + Value)
PRAGMATUNE_ATOMIC_IN_SCOPE(safeAtomicAdd, Old + Value)
#endif

#define PRAGMATUNE_EXCHANGE(Name)                                              \
  template <class T>                                                           \
  PRAGMATUNE_INLINE T Name(T *At, pragmatune::Same<T> Value) {                 \
    return pragmatune::replace(At, Value);                                     \
  }
PRAGMATUNE_EXCHANGE(atomicExch)
PRAGMATUNE_EXCHANGE(atomicExch_block)
PRAGMATUNE_EXCHANGE(atomicExch_system)

#define PRAGMATUNE_COMPARE_AND_SWAP(Name)                                      \
  template <class T>                                                           \
  PRAGMATUNE_INLINE T Name(T *At, pragmatune::Same<T> Expected,                \
                           pragmatune::Same<T> Value) {                        \
    return pragmatune::update(                                                 \
        At, [=](T Old) { return Old == Expected ? Value : Old; });             \
  }
PRAGMATUNE_COMPARE_AND_SWAP(atomicCAS)
PRAGMATUNE_COMPARE_AND_SWAP(atomicCAS_block)
PRAGMATUNE_COMPARE_AND_SWAP(atomicCAS_system)

// As on a GPU, a vector is added to lane by lane.
template <int N>
PRAGMATUNE_INLINE auto
atomicAdd(__vector_type<float, N> *At,
          pragmatune::Same<__vector_type<float, N>> Value) {
  for (int Lane = 0; Lane < N; ++Lane)
    (&Value.x)[Lane] = atomicAdd(&At->x + Lane, (&Value.x)[Lane]);
  return Value;
}

// nvcc's own atomics take an order and a scope. The strongest of each serves.
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
#define __nv_atomic_load_n(At, ...)                                            \
  (pragmatune::poll(), __atomic_load_n(At, __ATOMIC_SEQ_CST))
#define __nv_atomic_store_n(At, Value, ...)                                    \
  __atomic_store_n(At, Value, __ATOMIC_SEQ_CST)
