// `mma.sync`, `ldmatrix`, `stmatrix` and `movmatrix`, with the layouts of the
// PTX manual. Four neighbouring lanes share a row of A or C, or a column of B.

#pragma once

#include "Matrix.h"

namespace pragmatune::ptx {

/// Returns how many elements of a type one register holds.
template <class T> constexpr int perRegister() {
  if constexpr (std::is_same_v<T, s4> || std::is_same_v<T, u4>)
    return 8;
  else if constexpr (std::is_same_v<T, tf32>)
    return 1;
  else
    return sizeof(T) < 4 ? 4 / sizeof(T) : 1;
}

template <class T, class Sum, int Count>
inline Sum element(const Vector<u64, Count> &Registers, int Index) {
  constexpr int Packed = perRegister<T>();
  const u64 Bits =
      Registers.Lanes[Index / Packed] >> Index % Packed * (32 / Packed);
  if constexpr (Packed == 8)
    return std::is_same_v<T, s4> ? s8(Bits << 4) >> 4 : int(Bits & 15);
  else if constexpr (std::is_same_v<T, tf32>)
    return truncateToTf32(bitCast<float>(Bits));
  else
    return Sum(bitCast<T>(Bits));
}

template <int Rows, int Columns, int Depth, int Packed> struct MmaLayout {
  static constexpr int M = Rows, N = Columns, K = Depth;
  __attribute__((always_inline)) static constexpr Position inA(int Lane,
                                                               int Index) {
    const int Register = Index / Packed;
    return {Register % (M / 8) * 8 + Lane / 4,
            (Register / (M / 8) * 4 + Lane % 4) * Packed + Index % Packed};
  }
  __attribute__((always_inline)) static constexpr Position inB(int Lane,
                                                               int Index) {
    return {(Index / Packed * 4 + Lane % 4) * Packed + Index % Packed,
            Lane / 4};
  }
};

template <int M, int N, int K, class D, class A, class B, class C, int InA,
          int InB, int InC>
inline auto mma(Vector<u64, InA> Left, Vector<u64, InB> Right,
                Vector<u64, InC> Before, bool Saturates, CpuSite Site = {}) {
  using Sum = SumFor<D>;
  using Share = Product<MmaLayout<M, N, K, perRegister<A>()>, Sum>;
  static_assert(InA * perRegister<A>() == Share::InA &&
                    InB * perRegister<B>() == Share::InB &&
                    InC * perRegister<C>() == Share::InC,
                "the cpu device cannot run 'mma' with these operands");
  Share Own;
  for (int I = 0; I < Share::InA; ++I)
    Own.A[I] = element<A, Sum>(Left, I);
  for (int I = 0; I < Share::InB; ++I)
    Own.B[I] = element<B, Sum>(Right, I);
  for (int I = 0; I < Share::InC; ++I)
    Own.C[I] = element<C, Sum>(Before, I);
  Own.compute(Site);
  constexpr int Packed = perRegister<D>();
  Vector<u64, Share::InC / Packed> Result = {};
  for (int I = 0; I < Share::InC; ++I)
    Result.Lanes[I / Packed] |= bitCast<u64>(fromSum<D>(Own.C[I], Saturates))
                                << I % Packed * (32 / Packed);
  return Result;
}

using MatrixRow = Vector<u16, 8>;

/// Where a lane's lower or upper 16 bits are in a matrix of 8 by 8.
__attribute__((always_inline)) constexpr Position inTile(int Lane, int Half,
                                                         bool Transposes) {
  return Transposes ? Position{Lane % 4 * 2 + Half, Lane / 4}
                    : Position{Lane / 4, Lane % 4 * 2 + Half};
}

/// Each eight lanes have the rows of one matrix in memory, and all lanes have a
/// register of each.
template <int Count> struct Tiles {
  MatrixRow Row;
  Vector<u16, 2> Registers[Count];
  bool IsDone = false;

  void move(bool Loads, bool Transposes, CpuSite Site) {
    const unsigned long long *All = meetForMatrix(this, Site);
    if (!IsDone)
      moveForAll(All, Loads, Transposes);
  }

  PRAGMATUNE_UNCHECKED static void moveForAll(const unsigned long long *All,
                                              bool Loads, bool Transposes) {
    for (int Lane = 0; Lane < MatrixLanes; ++Lane) {
      Tiles &Own = *(Tiles *)All[Lane];
      for (int I = 0; I < 2 * Count; ++I) {
        const Position At = inTile(Lane, I % 2, Transposes);
        u16 &InRow = ((Tiles *)All[I / 2 * 8 + At.Row])->Row.Lanes[At.Column],
            &InRegister = Own.Registers[I / 2].Lanes[I % 2];
        (Loads ? InRegister : InRow) = Loads ? InRow : InRegister;
      }
      Own.IsDone = true;
    }
  }
};

inline MatrixRow *rowAt(char *Address, CpuSite Site) {
  if (uintptr_t(Address) % sizeof(MatrixRow))
    stop("misaligned access: each row of a matrix must start at a multiple of "
         "16 bytes",
         Site);
  return (MatrixRow *)Address;
}

template <int Count>
PRAGMATUNE_INLINE Vector<u32, Count> loadMatrix(char *Address, bool Transposes,
                                                CpuSite Site = {}) {
  Tiles<Count> Own;
  meetForMatrix(nullptr, Site);
  if (matrixLane() < 8 * Count)
    Own.Row = *rowAt(Address, Site);
  Own.move(true, Transposes, Site);
  return bitCast<Vector<u32, Count>>(Own.Registers);
}

template <int Count>
PRAGMATUNE_INLINE void storeMatrix(char *Address, Vector<u64, Count> Registers,
                                   bool Transposes, CpuSite Site = {}) {
  Tiles<Count> Own;
  for (int I = 0; I < Count; ++I)
    Own.Registers[I] = bitCast<Vector<u16, 2>>(Registers.Lanes[I]);
  Own.move(false, Transposes, Site);
  if (matrixLane() < 8 * Count)
    *rowAt(Address, Site) = Own.Row;
  meetForMatrix(nullptr, Site);
}

inline u32 transposeMatrix(u32 Register, CpuSite Site = {}) {
  Tiles<1> Stored, Loaded;
  Stored.Registers[0] = bitCast<Vector<u16, 2>>(Register);
  Stored.move(false, false, Site);
  Loaded.Row = Stored.Row;
  Loaded.move(true, true, Site);
  return bitCast<u32>(Loaded.Registers);
}

} // namespace pragmatune::ptx
