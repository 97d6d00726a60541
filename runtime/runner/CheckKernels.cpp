#include "runtime/runner/CheckKernels.h"

namespace pragmatune {
namespace {

constexpr std::string_view OpenCLWords = R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define AS_DOUBLE as_double
#endif
#define AS_FLOAT as_float
#define KERNEL __kernel
#define FUNCTION
#define GLOBAL __global
#define THREAD get_global_id(0)
#define THREADS get_global_size(0)
typedef ulong U64;
typedef long I64;
)";

constexpr std::string_view CudaWords = R"(
#define AS_DOUBLE __longlong_as_double
#define AS_FLOAT __uint_as_float
#define KERNEL extern "C" __global__
#define FUNCTION static __device__
#define GLOBAL
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)
typedef unsigned long long U64;
typedef long long I64;
)";

constexpr std::string_view Checksum = R"(
// One changed word always changes the result, since each step is reversible.
FUNCTION U64 mixIn(U64 Sum, U64 Word) {
  Sum = (Sum ^ Word) * (U64)0x9e3779b97f4a7c15;
  return Sum ^ (Sum >> 29);
}

FUNCTION U64 addRange(U64 Sum, GLOBAL const unsigned char *Data, U64 Begin, U64 End) {
  const U64 First = (Begin + 7) / 8, Last = End / 8;
  for (U64 I = First + THREAD; I < Last; I += THREADS)
    Sum = mixIn(Sum, ((GLOBAL const U64 *)Data)[I]);
  if (THREAD == 0) {
    for (U64 I = Begin; I < 8 * First && I < End; ++I)
      Sum = mixIn(Sum, Data[I]);
    for (U64 I = 8 * Last; I >= Begin && I < End; ++I)
      Sum = mixIn(Sum, Data[I]);
  }
  return Sum;
}

KERNEL void pragmatune_checksum(GLOBAL unsigned *Verdict, unsigned Ticket,
                                GLOBAL const unsigned char *Data, U64 Size, U64 GapBegin,
                                U64 GapEnd, GLOBAL U64 *Sums, unsigned Stores) {
  const U64 Sum = addRange(addRange(1, Data, 0, GapBegin), Data, GapEnd, Size);
  if (Stores)
    Sums[THREAD] = Sum;
  else if (Sums[THREAD] != Sum)
    Verdict[1] = Ticket;
  if (THREAD == 0)
    Verdict[0] = Ticket;
}
)";

// The tests leave a margin for rounding and for devices that flush subnormal
// numbers, so that whatever passes here passes `matches` in Compare.cpp.
constexpr std::string_view Comparing = R"(
enum { Unsigned, Signed, Half, BFloat16, Float, Double };

FUNCTION U64 loadBits(GLOBAL const unsigned char *At, unsigned Size) {
  return Size == 4 ? *(GLOBAL const unsigned *)At
       : Size == 8 ? *(GLOBAL const U64 *)At
       : Size == 2 ? *(GLOBAL const unsigned short *)At : *At;
}

FUNCTION float realOf(unsigned Bits, unsigned Class) {
  if (Class != Half)
    return AS_FLOAT(Class == BFloat16 ? Bits << 16 : Bits);
  const unsigned Rest = Bits & 0x7fff;
  const float Size = Rest < 0x400 ? Rest * (1.0f / 16777216) : AS_FLOAT((Rest << 13) + (112u << 23));
  return Bits >> 15 ? -Size : Size;
}

FUNCTION bool isNear(float Distance, float Wanted, U64 Relative, U64 Absolute) {
  return Distance < 3e38f && Distance + 1e-37f <=
         AS_FLOAT((unsigned)Absolute) + AS_FLOAT((unsigned)Relative) * (Wanted < 0 ? -Wanted : Wanted);
}

FUNCTION bool agrees(U64 Wanted, U64 Got, unsigned Size, unsigned Class, U64 Poison,
                     U64 Relative, U64 Absolute) {
  const U64 Sign = (U64)1 << (8 * Size - 1);
  if (Class <= Signed) {
    // The host rounds integers of 64 bits.
    if (Size == 8)
      return false;
    const I64 Shift = Class == Signed ? Sign : 0;
    const I64 W = (I64)(Wanted ^ Shift) - Shift, G = (I64)(Got ^ Shift) - Shift;
    return isNear((float)(G > W ? G - W : W - G), (float)W, Relative, Absolute);
  }
  const U64 Infinity = Class == Half ? 0x7c00 : Class == BFloat16 ? 0x7f80
                     : Class == Float ? 0x7f800000 : (U64)0x7ff << 52;
  const U64 WantedSize = Wanted & ~Sign, GotSize = Got & ~Sign;
  if (WantedSize >= Infinity || GotSize >= Infinity)
    return WantedSize > Infinity && GotSize > Infinity && Wanted != Poison && Got != Poison;
  if ((WantedSize | GotSize) == 0)
    return true;
  if (Class != Double) {
    const float W = realOf((unsigned)Wanted, Class), G = realOf((unsigned)Got, Class);
    return isNear(G > W ? G - W : W - G, W, Relative, Absolute);
  }
#ifdef AS_DOUBLE
  const double W = AS_DOUBLE(Wanted), G = AS_DOUBLE(Got), Distance = G > W ? G - W : W - G;
  return Distance < 1e308 &&
         Distance + 1e-306 <= AS_DOUBLE(Absolute) + AS_DOUBLE(Relative) * AS_DOUBLE(WantedSize);
#else
  return false;
#endif
}

KERNEL void pragmatune_compare(GLOBAL unsigned *Verdict, unsigned Ticket,
                               GLOBAL const unsigned char *Expected,
                               GLOBAL const unsigned char *Actual, U64 Offset, U64 Stride,
                               U64 Count, U64 PerElement, unsigned Size, unsigned Class,
                               U64 Poison, U64 Relative, U64 Absolute) {
  bool AllAgree = true;
  for (U64 I = THREAD; I < Count; I += THREADS) {
    const U64 At = Offset + (PerElement == 1 ? I * Stride
                                             : I / PerElement * Stride + I % PerElement * Size);
    const U64 Wanted = loadBits(Expected + At, Size), Got = loadBits(Actual + At, Size);
    if (Wanted != Got && !agrees(Wanted, Got, Size, Class, Poison, Relative, Absolute))
      AllAgree = false;
  }
  if (!AllAgree)
    Verdict[1] = Ticket;
  if (THREAD == 0)
    Verdict[0] = Ticket;
}
)";

CompileJob jobFor(Language Dialect, const std::string &Name,
                  std::string_view Text) {
  const bool IsOpenCL = Dialect == Language::OpenCL;
  return {Dialect,
          {IsOpenCL ? "check.cl" : "check.cu",
           std::string(IsOpenCL ? OpenCLWords : CudaWords).append(Text)},
          IsOpenCL ? Name : "&" + Name};
}

} // namespace

CompileJob checksumKernel(Language Dialect) {
  return jobFor(Dialect, "pragmatune_checksum", Checksum);
}

CompileJob comparingKernel(Language Dialect) {
  return jobFor(Dialect, "pragmatune_compare", Comparing);
}

} // namespace pragmatune
