// What WMMA and the matrix instructions of PTX share: a product whose operands
// are spread over 32 lanes.

#pragma once

#include "Half.h"

namespace pragmatune {

constexpr int MatrixLanes = 32;

struct Position {
  int Row, Column;
};

inline int matrixLane() { return State.Lane % MatrixLanes; }

/// Waits for the caller's 32 lanes, and returns what each of them has passed.
inline const unsigned long long *meetForMatrix(const void *Own, CpuSite Site) {
  const unsigned First = State.Lane - matrixLane();
  const LaneMask All = 0xffffffffULL << First;
  if (exchange(All, uintptr_t(Own), Site) != All)
    stop("a matrix operation needs all 32 lanes of the warp", Site);
  return State.Values + First;
}

/// Where a lane's element of an accumulator is: in tiles of 8 by 8 that go down
/// first, with two neighbours in each.
template <int Rows>
__attribute__((always_inline)) constexpr Position inAccumulator(int Lane,
                                                                int Index) {
  return {Index / 2 % (Rows / 8) * 8 + Lane / 4,
          Index / 2 / (Rows / 8) * 8 + Lane % 4 * 2 + Index % 2};
}

/// One lane's share of C += A * B. Layout has the extents M, N and K, and says
/// where the elements of A and B are.
template <class Layout, class Sum> struct Product {
  static constexpr int M = Layout::M, N = Layout::N, K = Layout::K;
  static constexpr int InA = M * K / MatrixLanes, InB = K * N / MatrixLanes,
                       InC = M * N / MatrixLanes;
  Sum A[InA], B[InB], C[InC];
  bool IsDone = false;

  /// The first lane to go on works for all, while the others still wait.
  void compute(CpuSite Site) {
    const unsigned long long *All = meetForMatrix(this, Site);
    if (!IsDone)
      computeForAll(All);
  }

  PRAGMATUNE_UNCHECKED static void
  computeForAll(const unsigned long long *All) {
    Sum Left[M][K], Right[K][N], Total[M][N] = {};
    for (int Lane = 0; Lane < MatrixLanes; ++Lane) {
      const Product &Share = *(Product *)All[Lane];
      for (int I = 0; I < InA; ++I) {
        const Position At = Layout::inA(Lane, I);
        Left[At.Row][At.Column] = Share.A[I];
      }
      for (int I = 0; I < InB; ++I) {
        const Position At = Layout::inB(Lane, I);
        Right[At.Row][At.Column] = Share.B[I];
      }
    }
    for (int Row = 0; Row < M; ++Row)
      for (int Step = 0; Step < K; ++Step)
        for (int Column = 0; Column < N; ++Column)
          Total[Row][Column] += Left[Row][Step] * Right[Step][Column];
    for (int Lane = 0; Lane < MatrixLanes; ++Lane) {
      Product &Share = *(Product *)All[Lane];
      for (int I = 0; I < InC; ++I) {
        const Position At = inAccumulator<M>(Lane, I);
        Share.C[I] += Total[At.Row][At.Column];
      }
      Share.IsDone = true;
    }
  }
};

/// The type in which products for an accumulator of type T are added up.
template <class T>
using SumFor =
    std::conditional_t<std::is_integral_v<T>, int64_t,
                       std::conditional_t<sizeof(T) == 8, double, float>>;

template <class T, class Sum> inline T fromSum(Sum Value, bool Saturates) {
  if constexpr (std::is_integral_v<T>)
    if (Saturates)
      return min(max(Value, Sum(INT_MIN)), Sum(INT_MAX));
  return T(Value);
}

/// Tensor cores ignore the last 13 bits of a float.
inline float truncateToTf32(float X) {
  return bitCast<float>(bitCast<uint32_t>(X) & ~0x1fffU);
}
inline float roundToTf32(float X) {
  return isfinite(X)
             ? truncateToTf32(bitCast<float>(bitCast<uint32_t>(X) + 0x1000))
             : X;
}

} // namespace pragmatune
