// CUB's operators, and its collectives for a warp. As in CUB, a reduction is
// whole only in the first lane.

#pragma once

#include <functional>
#include <iterator>
#include <limits>

namespace cuda {

template <class T = void> struct maximum {
  template <class A, class B> constexpr auto operator()(A X, B Y) const {
    return X < Y ? Y : X;
  }
};
template <class T = void> struct minimum {
  template <class A, class B> constexpr auto operator()(A X, B Y) const {
    return Y < X ? Y : X;
  }
};

} // namespace cuda

namespace pragmatune {

/// Room for values whose constructors must not run.
template <class T, int Count> struct RawArray {
  alignas(T) char Bytes[sizeof(T) * Count];
  PRAGMATUNE_INLINE T &operator[](int Index) { return ((T *)Bytes)[Index]; }
};

/// The caller's group of Width lanes.
template <int Width> struct LogicalWarp {
  static constexpr int Step = Width & (Width - 1) ? warpSize : Width;

  static unsigned rank() { return State.Lane % Step; }
  /// Returns the lanes whose ranks are from First up to End.
  static LaneMask lanes(int First = 0, int End = Width) {
    End = min(End, Width);
    return End <= First
               ? 0
               : ~0ULL >> (64 - (End - First)) << (State.Lane - rank() + First);
  }
  template <class T, class Operation>
  static T fold(T Value, Operation Combine, int First, int End) {
    return pragmatune::fold(lanes(), lanes(First, End), Value, Combine, {});
  }
  static void sync() { exchange(lanes(), 0, {}); }
};

} // namespace pragmatune

namespace cub {

struct NullType {};
using Sum = std::plus<>;
using Equality = std::equal_to<>;
using Max = cuda::maximum<>;
using Min = cuda::minimum<>;

template <class K, class V> struct KeyValuePair {
  using Key = K;
  using Value = V;
  K key;
  V value;
  KeyValuePair() = default;
  KeyValuePair(const K &First, const V &Second) : key(First), value(Second) {}
};
struct ArgMax {
  template <class Pair> Pair operator()(const Pair &A, const Pair &B) const {
    return B.value > A.value || (A.value == B.value && B.key < A.key) ? B : A;
  }
};
struct ArgMin {
  template <class Pair> Pair operator()(const Pair &A, const Pair &B) const {
    return B.value < A.value || (A.value == B.value && B.key < A.key) ? B : A;
  }
};

inline unsigned LaneId() { return pragmatune::State.Lane; }
inline unsigned WarpId() { return pragmatune::threadRank() / warpSize; }

template <class T, int Width = warpSize, int = 0> class WarpReduce {
  using Warp = pragmatune::LogicalWarp<Width>;

public:
  struct TempStorage {};
  WarpReduce(TempStorage &) {}

  template <class Operation>
  T Reduce(T Input, Operation Combine, int Valid = Width) {
    return Warp::fold(Input, Combine, Warp::rank(), Valid);
  }
  T Sum(T Input, int Valid = Width) { return Reduce(Input, cub::Sum(), Valid); }
  T Max(T Input, int Valid = Width) { return Reduce(Input, cub::Max(), Valid); }
  T Min(T Input, int Valid = Width) { return Reduce(Input, cub::Min(), Valid); }
};

template <class T, int Width = warpSize, int = 0> class WarpScan {
  using Warp = pragmatune::LogicalWarp<Width>;
  template <class U>
  using IfOperation = std::enable_if_t<!std::is_convertible_v<U, T>>;

public:
  struct TempStorage {};
  WarpScan(TempStorage &) {}

  template <class Operation, class... Total>
  IfOperation<Operation> InclusiveScan(T Input, T &Output, Operation Combine,
                                       Total &...Aggregate) {
    ((Aggregate = Warp::fold(Input, Combine, 0, Width)), ...);
    Output = Warp::fold(Input, Combine, 0, Warp::rank() + 1);
  }
  template <class Operation, class... Total>
  IfOperation<Operation> ExclusiveScan(T Input, T &Output, Operation Combine,
                                       Total &...Aggregate) {
    ((Aggregate = Warp::fold(Input, Combine, 0, Width)), ...);
    Output = Warp::fold(Input, Combine, 0, Warp::rank());
  }
  template <class Operation, class... Total>
  IfOperation<Operation> ExclusiveScan(T Input, T &Output, T Initial,
                                       Operation Combine, Total &...Aggregate) {
    ExclusiveScan(Input, Output, Combine, Aggregate...);
    Output = Warp::rank() ? Combine(Initial, Output) : Initial;
  }
  template <class Operation>
  void Scan(T Input, T &Inclusive, T &Exclusive, Operation Combine) {
    InclusiveScan(Input, Inclusive, Combine);
    ExclusiveScan(Input, Exclusive, Combine);
  }
  template <class Operation>
  void Scan(T Input, T &Inclusive, T &Exclusive, T Initial, Operation Combine) {
    ExclusiveScan(Input, Exclusive, Initial, Combine);
    Inclusive = Combine(Exclusive, Input);
  }
  template <class... Total>
  void InclusiveSum(T Input, T &Output, Total &...Aggregate) {
    InclusiveScan(Input, Output, Sum(), Aggregate...);
  }
  template <class... Total>
  void ExclusiveSum(T Input, T &Output, Total &...Aggregate) {
    ExclusiveScan(Input, Output, Sum(), Aggregate...);
  }
  T Broadcast(T Input, unsigned Rank) {
    return Warp::fold(Input, [](T A, T) { return A; }, Rank, Rank + 1);
  }
};

} // namespace cub

namespace hipcub = cub;
