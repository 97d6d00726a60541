// CUB's reductions and scans for a block. Every algorithm is done in one way,
// but through the caller's TempStorage, so that using that again with no
// barrier is the race that it is on a GPU.

#pragma once

#include "CubWarp.h"

namespace cub {

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm {
  BLOCK_SCAN_RAKING,
  BLOCK_SCAN_RAKING_MEMOIZE,
  BLOCK_SCAN_WARP_SCANS
};

template <class T, int X, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS,
          int Y = 1, int Z = 1, int = 0>
class BlockReduce {
  static constexpr int Threads = X * Y * Z,
                       Warps = (Threads + warpSize - 1) / warpSize;
  using Warp = pragmatune::LogicalWarp<warpSize>;

public:
  struct TempStorage : pragmatune::RawArray<T, Warps> {};
  BlockReduce() : Totals(ownStorage()) {}
  BlockReduce(TempStorage &Storage) : Totals(Storage) {}

  template <class Operation>
  PRAGMATUNE_INLINE T Reduce(T Input, Operation Combine, int Valid = Threads) {
    const int Rank = pragmatune::threadRank(), Own = Rank / warpSize;
    T Total = Warp::fold(Input, Combine, Warp::rank(), Valid - Own * warpSize);
    if (Warps == 1)
      return Total;
    if (Warp::rank() == 0)
      Totals[Own] = Total;
    pragmatune::barrier(0, false);
    for (int I = 1; Rank == 0 && I < Warps && I * warpSize < Valid; ++I)
      Total = Combine(Total, Totals[I]);
    return Total;
  }
  template <int Count, class Operation>
  PRAGMATUNE_INLINE T Reduce(const T (&Inputs)[Count], Operation Combine) {
    T Total = Inputs[0];
    for (int I = 1; I < Count; ++I)
      Total = Combine(Total, Inputs[I]);
    return Reduce(Total, Combine);
  }
  PRAGMATUNE_INLINE T Sum(T Input, int Valid = Threads) {
    return Reduce(Input, cub::Sum(), Valid);
  }
  template <int Count> PRAGMATUNE_INLINE T Sum(const T (&Inputs)[Count]) {
    return Reduce(Inputs, cub::Sum());
  }

private:
  static TempStorage &ownStorage() {
    static thread_local TempStorage Storage;
    return Storage;
  }

  TempStorage &Totals;
};

template <class T, int X, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int Y = 1,
          int Z = 1, int = 0>
class BlockScan {
  static constexpr int Warps = (X * Y * Z + warpSize - 1) / warpSize;
  using Warp = pragmatune::LogicalWarp<warpSize>;
  template <class U>
  using IfOperation = std::enable_if_t<!std::is_convertible_v<U, T>>;

public:
  struct TempStorage : pragmatune::RawArray<T, Warps + 1> {};
  BlockScan() : Totals(ownStorage()) {}
  BlockScan(TempStorage &Storage) : Totals(Storage) {}

  // Input and Output are one item or an array. More is nothing, or gets the
  // block's aggregate, or is a function that turns that into a prefix.
  template <class In, class Out, class Operation, class... Extra>
  PRAGMATUNE_INLINE IfOperation<Operation>
  InclusiveScan(const In &Input, Out &Output, Operation Combine,
                Extra &...More) {
    scan(Input, Output, true, nullptr, Combine, More...);
  }
  template <class In, class Out, class Operation, class... Extra>
  PRAGMATUNE_INLINE IfOperation<Operation>
  InclusiveScan(const In &Input, Out &Output, T Initial, Operation Combine,
                Extra &...More) {
    scan(Input, Output, true, &Initial, Combine, More...);
  }
  template <class In, class Out, class Operation, class... Extra>
  PRAGMATUNE_INLINE IfOperation<Operation>
  ExclusiveScan(const In &Input, Out &Output, Operation Combine,
                Extra &...More) {
    scan(Input, Output, false, nullptr, Combine, More...);
  }
  template <class In, class Out, class Operation, class... Extra>
  PRAGMATUNE_INLINE IfOperation<Operation>
  ExclusiveScan(const In &Input, Out &Output, T Initial, Operation Combine,
                Extra &...More) {
    scan(Input, Output, false, &Initial, Combine, More...);
  }
  template <class In, class Out, class... Extra>
  PRAGMATUNE_INLINE void InclusiveSum(const In &Input, Out &Output,
                                      Extra &...More) {
    InclusiveScan(Input, Output, Sum(), More...);
  }
  template <class In, class Out, class... Extra>
  PRAGMATUNE_INLINE void ExclusiveSum(const In &Input, Out &Output,
                                      Extra &...More) {
    ExclusiveScan(Input, Output, T{}, Sum(), More...);
  }

private:
  /// A combination of values, of which there may be none yet.
  template <class Operation> struct Running {
    Operation Combine;
    T Value{};
    bool HasValue = false;

    void add(T Next) {
      Value = HasValue ? T(Combine(Value, Next)) : Next;
      HasValue = true;
    }
  };

  template <class In, class Out, class Operation, class... Extra>
  PRAGMATUNE_INLINE void scan(const In &Input, Out &Output, bool IsInclusive,
                              const T *Initial, Operation Combine,
                              Extra &...More) {
    constexpr int Count = std::is_array_v<Out> ? std::extent_v<Out> : 1;
    T Items[Count];
    Running<Operation> Own{Combine}, Block{Combine}, Before{Combine};
    for (int I = 0; I < Count; ++I)
      Own.add(Items[I] = item(Input, I));
    const T InWarp = Warp::fold(Own.Value, Combine, 0, Warp::rank()),
            OfWarp = Warp::fold(Own.Value, Combine, 0, warpSize);
    const int OwnWarp = pragmatune::threadRank() / warpSize;
    if (Warps > 1 && Warp::rank() == 0)
      Totals[OwnWarp] = OfWarp;
    if (Warps > 1)
      pragmatune::barrier(0, false);
    for (int I = 0; I < Warps; ++I)
      Block.add(Warps > 1 ? Totals[I] : OfWarp);
    if (Initial)
      Before.add(*Initial);
    (useAggregate(Block.Value, Before, More), ...);
    for (int I = 0; I < OwnWarp; ++I)
      Before.add(Totals[I]);
    if (Warp::rank() > 0)
      Before.add(InWarp);
    for (int I = 0; I < Count; ++I) {
      const T Exclusive = Before.Value;
      Before.add(Items[I]);
      item(Output, I) = IsInclusive ? Before.Value : Exclusive;
    }
  }

  template <class Items> static auto &item(Items &All, int Index) {
    if constexpr (std::is_array_v<Items>)
      return All[Index];
    else
      return All;
  }

  /// The first warp calls a function, and what its first lane gets counts.
  template <class Prefix, class Extra>
  PRAGMATUNE_INLINE void useAggregate(T Aggregate, Prefix &Before,
                                      Extra &More) {
    if constexpr (std::is_same_v<Extra, T>) {
      More = Aggregate;
    } else {
      if (pragmatune::threadRank() < warpSize)
        if (T Value = More(Aggregate); Warp::rank() == 0)
          Totals[Warps] = Value;
      pragmatune::barrier(1, false);
      Before.add(Totals[Warps]);
      Warp::sync();
    }
  }

  static TempStorage &ownStorage() {
    static thread_local TempStorage Storage;
    return Storage;
  }

  TempStorage &Totals;
};

} // namespace cub
