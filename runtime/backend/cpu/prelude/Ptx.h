// What translated inline PTX calls. PtxTable.cpp, in the folder above, says
// which instruction calls what.

#pragma once

#include "Fp8.h"
#include "Pipeline.h"

namespace pragmatune::ptx {

// clang-format off
using pred = bool;
using b8 = uint8_t; using b16 = uint16_t; using b32 = uint32_t; using b64 = uint64_t;
using u8 = uint8_t; using u16 = uint16_t; using u32 = uint32_t; using u64 = uint64_t;
using s8 = int8_t; using s16 = int16_t; using s32 = int32_t; using s64 = int64_t;
using f16 = __half; using bf16 = __nv_bfloat16; using f32 = float; using f64 = double;
using f16x2 = __half2; using bf16x2 = __nv_bfloat162;
using e4m3 = __nv_fp8_e4m3; using e4m3x2 = __nv_fp8x2_e4m3;
using e5m2 = __nv_fp8_e5m2; using e5m2x2 = __nv_fp8x2_e5m2;
// clang-format on
struct tf32;
struct s4;
struct u4;

template <class T, int N> struct alignas(sizeof(T) * N) Vector {
  T Lanes[N];
};

/// The type of twice T's size.
template <class T>
using Wide = std::conditional_t<
    sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, s32, u32>,
    std::conditional_t<
        sizeof(T) == 4, std::conditional_t<std::is_signed_v<T>, s64, u64>,
        std::conditional_t<std::is_signed_v<T>, __int128, unsigned __int128>>>;

/// Reads an operand as the instruction's type.
template <class T, class From> inline T get(From Operand) {
  if constexpr (std::is_integral_v<T> && std::is_integral_v<From>)
    return T(Operand);
  else
    return bitCast<T>(Operand);
}

/// A register that is wider than the result gets its sign.
template <class To, class T> PRAGMATUNE_INLINE void put(To &Out, T Result) {
  Out = get<std::remove_volatile_t<To>>(Result);
}

/// Makes one value of the operands in braces.
template <class T, class... Part> inline T join(Part... Parts) {
  constexpr size_t Size = sizeof(T) / sizeof...(Part);
  const u64 Each[] = {get<u64>(Parts)...};
  T Result;
  for (size_t I = 0; I < sizeof...(Part); ++I)
    __builtin_memcpy((char *)&Result + I * Size, &Each[I], Size);
  return Result;
}

/// Returns what goes to one of Count operands in braces.
template <int Count, class T> inline u64 part(T Whole, int Index) {
  constexpr int Bits = 8 * sizeof(T) / Count;
  return bitCast<u64>(Whole) << (64 - Bits * (Index + 1)) >> (64 - Bits);
}
template <int Count, class T>
inline T part(const Vector<T, Count> &Whole, int Index) {
  return Whole.Lanes[Index];
}

/// Only an address in shared memory fits in 32 bits.
template <class T> inline char *address(T Base, long Offset) {
  const u64 At = sizeof(T) == 4 ? u32(bitCast<u32>(Base) + Offset)
                                : bitCast<u64>(Base) + Offset;
  return (char *)(At >> 32 ? At : sharedBase() + At);
}

template <class T> PRAGMATUNE_INLINE T loadStrongly(char *At) {
  using Bits = AtomicBits<T>;
  Vector<Bits, sizeof(T) / sizeof(Bits)> All;
  for (size_t I = 0; I < sizeof(T) / sizeof(Bits); ++I)
    All.Lanes[I] = __atomic_load_n((Bits *)At + I, __ATOMIC_ACQUIRE);
  poll();
  return bitCast<T>(All);
}

template <class T> PRAGMATUNE_INLINE void storeStrongly(char *At, T Value) {
  using Bits = AtomicBits<T>;
  const auto All = bitCast<Vector<Bits, sizeof(T) / sizeof(Bits)>>(Value);
  for (size_t I = 0; I < sizeof(T) / sizeof(Bits); ++I)
    __atomic_store_n((Bits *)At + I, All.Lanes[I], __ATOMIC_RELAXED);
}

template <class T, class Function> inline T eachLane(T Value, Function Apply) {
  if constexpr (std::is_same_v<T, f16x2> || std::is_same_v<T, bf16x2>)
    return {Apply(Value.x), Apply(Value.y)};
  else
    return T(Apply(Value));
}

template <class T> inline T multiplyAdd(T A, T B, T C) {
  if constexpr (std::is_integral_v<T>)
    return T(u64(A) * B + C);
  else if constexpr (std::is_floating_point_v<T>)
    return fma(A, B, C);
  else if constexpr (sizeof(T) == 2)
    return __hfma(A, B, C);
  else
    return __hfma2(A, B, C);
}

template <bool Larger, class T> inline T extreme(T A, T B) {
  if constexpr (std::is_arithmetic_v<T>)
    return Larger ? max(A, B) : min(A, B);
  else if constexpr (sizeof(T) == 2)
    return Larger ? __hmax(A, B) : __hmin(A, B);
  else
    return Larger ? __hmax2(A, B) : __hmin2(A, B);
}

template <class To, int Mode, class From> inline To cast(From Value) {
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>)
    return To(Value);
  else if constexpr (std::is_arithmetic_v<From> && std::is_arithmetic_v<To>)
    return convert<Mode, To>(Value);
  else if constexpr (std::is_arithmetic_v<To>)
    return convert<Mode, To>(float(Value));
  else if constexpr (std::is_same_v<To, f16> || std::is_same_v<To, bf16>)
    return typename To::Raw{
        narrow<std::is_same_v<To, f16> ? 10 : 7, Mode>(double(Value))};
  else
    return To(Value);
}

/// The first of two floats goes to the upper half.
template <class To, int Mode> inline To castPair(float High, float Low) {
  if constexpr (sizeof(To) == 2)
    return To(float2{Low, High});
  else
    return {cast<decltype(To::x), Mode>(Low),
            cast<decltype(To::x), Mode>(High)};
}

template <int Mode> inline double toWhole(double X) {
  return Mode == FE_TONEAREST  ? rint(X)
         : Mode == FE_UPWARD   ? ceil(X)
         : Mode == FE_DOWNWARD ? floor(X)
                               : trunc(X);
}

template <class To, int Mode, class From> inline To saturate(From Value) {
  if constexpr (std::is_integral_v<To>)
    return convert<Mode, To>((long double)Value);
  else
    return cast<To, Mode>(Value > 0 ? min(double(Value), 1.0) : 0.0);
}

template <class T> inline T shiftLeft(T Value, u32 By) {
  return By < 8 * sizeof(T) ? T(u64(Value) << By) : 0;
}
template <class T> inline T shiftRight(T Value, u32 By) {
  return Wide<T>(Value) >> min(By, u32(8 * sizeof(T)));
}

template <class T> inline T extractBits(T Value, u8 Start, u8 Length) {
  const u32 Spare = 8 * sizeof(T) - min(u32(Length), u32(8 * sizeof(T)));
  return shiftRight(shiftLeft(shiftRight(Value, Start), Spare), Spare);
}
template <class T> inline T insertBits(T Field, T Into, u8 Start, u8 Length) {
  const T Mask = shiftLeft(T(shiftLeft(T(1), Length) - 1), Start);
  return (Into & ~Mask) | (shiftLeft(Field, Start) & Mask);
}
template <class T> inline u32 findTopBit(T Value) {
  return 63 - __clzll(Value < 0 ? ~s64(Value) : u64(Value));
}

inline u32 lookUpBits(u32 A, u32 B, u32 C, u32 Table) {
  u32 Result = 0;
  for (int Row = 0; Row < 8; ++Row)
    if (Table >> Row & 1)
      Result |= (Row & 4 ? A : ~A) & (Row & 2 ? B : ~B) & (Row & 1 ? C : ~C);
  return Result;
}

/// Unlike `__byte_perm`, it can spread the sign of a byte.
inline u32 permuteBytes(u32 A, u32 B, u32 Selector) {
  u32 Result = __byte_perm(A, B, Selector);
  for (int Byte = 0; Byte < 4; ++Byte)
    if (Selector >> 4 * Byte & 8)
      Result =
          insertBits<u32>(s8(Result >> 8 * Byte) >> 7, Result, 8 * Byte, 8);
  return Result;
}

template <class A, class B> inline u32 dotOfBytes(u32 X, u32 Y, u32 Sum) {
  for (int Byte = 0; Byte < 4; ++Byte)
    Sum += u32(extractBits<A>(X, 8 * Byte, 8)) * extractBits<B>(Y, 8 * Byte, 8);
  return Sum;
}

enum ShuffleMode { Up, Down, Butterfly, Index };

/// Returns the value, and whether its lane was in range.
inline Vector<u32, 2> shuffleLanes(ShuffleMode Mode, u32 Value, u32 Operand,
                                   u32 Limits, u32 Mask, CpuSite Site = {}) {
  const int Lane = State.Lane % 32, By = Operand % 32,
            Segment = Limits >> 8 & 31, First = Lane & Segment,
            Bound = First | (Limits & 31 & ~Segment);
  const int Source = Mode == Up          ? Lane - By
                     : Mode == Down      ? Lane + By
                     : Mode == Butterfly ? Lane ^ By
                                         : First | (By & ~Segment);
  const bool InRange = Mode == Up ? Source >= Bound : Source <= Bound;
  return {
      shuffle(Mask, Value, State.Lane + (InRange ? Source - Lane : 0), Site),
      InRange};
}

/// The last operand is the size of the source, or whether to ignore it.
template <class T>
PRAGMATUNE_INLINE void copyAsync(char *To, char *From, u32 Size, T Last,
                                 CpuSite Site = {}) {
  __pipeline_memcpy_async(To, From, Size,
                          std::is_same_v<T, bool> ? Size * Last : Size - Last,
                          Site);
}

} // namespace pragmatune::ptx

#include "PtxMatrix.h"
