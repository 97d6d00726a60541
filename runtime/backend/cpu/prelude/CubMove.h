// CUB's loads, stores and exchanges, for a block or a warp. A thread's items
// are neighbours in a blocked arrangement, and a group apart in a striped one.

#pragma once

#include "CubWarp.h"

namespace pragmatune {

/// Where a thread's items are among those of its group.
struct Arrangement {
  int First, Step;

  int operator[](int Item) const { return First + Item * Step; }
  static Arrangement blocked(int Rank, int Items) { return {Rank * Items, 1}; }
  static Arrangement striped(int Rank, int Threads) { return {Rank, Threads}; }
  static Arrangement warpStriped(int Rank, int Items, int Threads = warpSize) {
    const int Width = min(Threads, warpSize);
    return {Rank / Width * Width * Items + Rank % Width, Width};
  }
};

/// Those beyond Valid get Filler, if there is one.
template <class Iterator, class T, int Items, class... Default>
PRAGMATUNE_INLINE void loadItems(Arrangement At, Iterator From, T (&To)[Items],
                                 int Valid = INT_MAX, Default... Filler) {
  for (int I = 0; I < Items; ++I)
    if (At[I] < Valid)
      To[I] = From[At[I]];
    else
      ((To[I] = Filler), ...);
}

template <class Places, class Iterator, class T, int Items>
PRAGMATUNE_INLINE void storeItems(const Places &At, Iterator To,
                                  const T (&From)[Items], int Valid = INT_MAX) {
  for (int I = 0; I < Items; ++I)
    if (At[I] >= 0 && At[I] < Valid)
      To[At[I]] = From[I];
}

template <class T, int Threads, int Items, bool IsBlock> class ItemExchange {
public:
  struct TempStorage : RawArray<T, Threads * Items> {};
  ItemExchange() : Storage(ownStorage()) {}
  ItemExchange(TempStorage &Storage) : Storage(Storage) {}

#define PRAGMATUNE_REARRANGE(Name, From, To, WithinWarps)                      \
  template <class Out>                                                         \
  PRAGMATUNE_INLINE void Name(const T(&Input)[Items], Out(&Output)[Items]) {   \
    move(From, To, Input, Output, WithinWarps);                                \
  }                                                                            \
  PRAGMATUNE_INLINE void Name(T(&All)[Items]) { Name(All, All); }
  PRAGMATUNE_REARRANGE(StripedToBlocked, striped(), blocked(), false)
  PRAGMATUNE_REARRANGE(BlockedToStriped, blocked(), striped(), false)
  PRAGMATUNE_REARRANGE(WarpStripedToBlocked, warpStriped(), blocked(), true)
  PRAGMATUNE_REARRANGE(BlockedToWarpStriped, blocked(), warpStriped(), true)

#define PRAGMATUNE_SCATTER(Name, To)                                           \
  template <class Out, class Rank>                                             \
  PRAGMATUNE_INLINE void Name(const T(&Input)[Items], Out(&Output)[Items],     \
                              const Rank(&Ranks)[Items]) {                     \
    move(Ranks, To, Input, Output, false);                                     \
  }                                                                            \
  template <class Rank>                                                        \
  PRAGMATUNE_INLINE void Name(T(&All)[Items], const Rank(&Ranks)[Items]) {     \
    Name(All, All, Ranks);                                                     \
  }
  PRAGMATUNE_SCATTER(ScatterToBlocked, blocked())
  PRAGMATUNE_SCATTER(ScatterToStriped, striped())

  static int rank() { return IsBlock ? threadRank() : State.Lane % Threads; }
  static Arrangement blocked() { return Arrangement::blocked(rank(), Items); }
  static Arrangement striped() { return Arrangement::striped(rank(), Threads); }
  static Arrangement warpStriped() {
    return Arrangement::warpStriped(rank(), Items, Threads);
  }

  template <class Places, class Out>
  PRAGMATUNE_INLINE void move(const Places &From, Arrangement To,
                              const T (&Input)[Items], Out (&Output)[Items],
                              bool WithinWarps, int Valid = INT_MAX) {
    using Warp = LogicalWarp<IsBlock ? warpSize : Threads>;
    storeItems(From, &Storage[0], Input, Valid);
    if (IsBlock && !WithinWarps)
      barrier(0, false);
    else
      Warp::sync();
    loadItems(To, &Storage[0], Output, Valid);
    Warp::sync();
  }

private:
  static TempStorage &ownStorage() {
    static thread_local TempStorage Own;
    return Own;
  }

  TempStorage &Storage;
};

/// The values of all four enumerations of algorithms.
enum MoveAlgorithm { Direct, Striped, Vectorize, Transpose, WarpTranspose };

/// An algorithm that transposes goes through shared memory.
template <class T, int Threads, int Items, int Algorithm, bool IsBlock>
class ItemMover {
  using Exchange = ItemExchange<T, Threads, Items, IsBlock>;
  static constexpr bool Transposes =
      Algorithm == Transpose || Algorithm == WarpTranspose;
  struct NoStorage {};

public:
  using TempStorage =
      std::conditional_t<Transposes, typename Exchange::TempStorage, NoStorage>;
  ItemMover() = default;
  ItemMover(TempStorage &Storage) : Storage(&Storage) {}

  template <class Iterator, class... Default>
  PRAGMATUNE_INLINE void Load(Iterator From, T (&To)[Items],
                              int Valid = INT_MAX, Default... Filler) {
    loadItems(inMemory(), From, To, Valid, Filler...);
    if constexpr (Transposes)
      exchange().move(inMemory(), Exchange::blocked(), To, To,
                      Algorithm == WarpTranspose,
                      sizeof...(Filler) ? INT_MAX : Valid);
  }

  template <class Iterator>
  PRAGMATUNE_INLINE void Store(Iterator To, T (&From)[Items],
                               int Valid = INT_MAX) {
    if constexpr (Transposes)
      exchange().move(Exchange::blocked(), inMemory(), From, From,
                      Algorithm == WarpTranspose);
    storeItems(inMemory(), To, From, Valid);
  }

private:
  static Arrangement inMemory() {
    return Algorithm == WarpTranspose ? Exchange::warpStriped()
           : Algorithm == Striped || Algorithm == Transpose
               ? Exchange::striped()
               : Exchange::blocked();
  }
  Exchange exchange() { return Storage ? Exchange(*Storage) : Exchange(); }

  TempStorage *Storage = nullptr;
};

} // namespace pragmatune

namespace cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT,
  BLOCK_LOAD_STRIPED,
  BLOCK_LOAD_VECTORIZE,
  BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT,
  BLOCK_STORE_STRIPED,
  BLOCK_STORE_VECTORIZE,
  BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum WarpLoadAlgorithm {
  WARP_LOAD_DIRECT,
  WARP_LOAD_STRIPED,
  WARP_LOAD_VECTORIZE,
  WARP_LOAD_TRANSPOSE
};
enum WarpStoreAlgorithm {
  WARP_STORE_DIRECT,
  WARP_STORE_STRIPED,
  WARP_STORE_VECTORIZE,
  WARP_STORE_TRANSPOSE
};
enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

#define PRAGMATUNE_DERIVED(...)                                                \
  : pragmatune::__VA_ARGS__ {                                                  \
    using Base = pragmatune::__VA_ARGS__;                                      \
    using Base::Base;                                                          \
  }

// clang-format off
template <class T, int X, int Items, bool = false, int Y = 1, int Z = 1, int = 0>
struct BlockExchange PRAGMATUNE_DERIVED(ItemExchange<T, X * Y * Z, Items, true>);
template <class T, int Items, int Width = warpSize, auto... Algorithm>
struct WarpExchange PRAGMATUNE_DERIVED(ItemExchange<T, Width, Items, false>);
template <class T, int X, int Items, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockLoad PRAGMATUNE_DERIVED(ItemMover<T, X * Y * Z, Items, How, true>);
template <class T, int X, int Items, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockStore PRAGMATUNE_DERIVED(ItemMover<T, X * Y * Z, Items, How, true>);
template <class T, int Items, WarpLoadAlgorithm How = WARP_LOAD_DIRECT, int Width = warpSize, int = 0>
struct WarpLoad PRAGMATUNE_DERIVED(ItemMover<T, Width, Items, How, false>);
template <class T, int Items, WarpStoreAlgorithm How = WARP_STORE_DIRECT, int Width = warpSize, int = 0>
struct WarpStore PRAGMATUNE_DERIVED(ItemMover<T, Width, Items, How, false>);

#define PRAGMATUNE_DIRECT(Name, Move, Arranged)                                \
  template <int Threads = 0, class Iterator, class T, int Items, class... Extra> \
  PRAGMATUNE_INLINE void Name(int Rank, Iterator At, T (&All)[Items], Extra... More) { \
    pragmatune::Move(pragmatune::Arrangement::Arranged, At, All, More...);     \
  }
PRAGMATUNE_DIRECT(LoadDirectBlocked, loadItems, blocked(Rank, Items))
PRAGMATUNE_DIRECT(LoadDirectBlockedVectorized, loadItems, blocked(Rank, Items))
PRAGMATUNE_DIRECT(LoadDirectStriped, loadItems, striped(Rank, Threads))
PRAGMATUNE_DIRECT(LoadDirectWarpStriped, loadItems, warpStriped(Rank, Items))
PRAGMATUNE_DIRECT(StoreDirectBlocked, storeItems, blocked(Rank, Items))
PRAGMATUNE_DIRECT(StoreDirectBlockedVectorized, storeItems, blocked(Rank, Items))
PRAGMATUNE_DIRECT(StoreDirectStriped, storeItems, striped(Rank, Threads))
PRAGMATUNE_DIRECT(StoreDirectWarpStriped, storeItems, warpStriped(Rank, Items))
// clang-format on

} // namespace cub
