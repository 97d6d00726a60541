// CUB's differences of neighbouring items in a block.

#pragma once

#include "CubWarp.h"

namespace cub {

template <class T, int X, int Y = 1, int Z = 1, int = 0>
class BlockAdjacentDifference {
  static constexpr int Threads = X * Y * Z;

public:
  struct TempStorage : pragmatune::RawArray<T, Threads> {};
  BlockAdjacentDifference() : Edges(ownStorage()) {}
  BlockAdjacentDifference(TempStorage &Storage) : Edges(Storage) {}

  // Outer is nothing, or the item beside the tile.
  template <int Items, class Out, class Operation, class... Edge>
  PRAGMATUNE_INLINE void SubtractLeft(T (&Input)[Items], Out (&Output)[Items],
                                      Operation Subtract, Edge... Outer) {
    subtract<-1>(Input, Output, Subtract, Threads * Items, Outer...);
  }
  template <int Items, class Out, class Operation, class... Edge>
  PRAGMATUNE_INLINE void SubtractRight(T (&Input)[Items], Out (&Output)[Items],
                                       Operation Subtract, Edge... Outer) {
    subtract<1>(Input, Output, Subtract, Threads * Items, Outer...);
  }
  template <int Items, class Out, class Operation, class... Edge>
  PRAGMATUNE_INLINE void
  SubtractLeftPartialTile(T (&Input)[Items], Out (&Output)[Items],
                          Operation Subtract, int Valid, Edge... Outer) {
    subtract<-1>(Input, Output, Subtract, Valid, Outer...);
  }
  template <int Items, class Out, class Operation>
  PRAGMATUNE_INLINE void
  SubtractRightPartialTile(T (&Input)[Items], Out (&Output)[Items],
                           Operation Subtract, int Valid) {
    subtract<1>(Input, Output, Subtract, Valid);
  }

private:
  /// An item that is not valid, or has no neighbour on that Side, is copied.
  template <int Side, int Items, class Out, class Operation, class... Edge>
  PRAGMATUNE_INLINE void subtract(T (&Input)[Items], Out (&Output)[Items],
                                  Operation Subtract, int Valid,
                                  Edge... Outer) {
    const int Rank = pragmatune::threadRank(),
              End = min(Valid, Threads * Items);
    Edges[Rank] = Input[Side < 0 ? Items - 1 : 0];
    pragmatune::barrier(0, false);
    // Output may be Input, so an item is written before its neighbour is.
    for (int Step = 0; Step < Items; ++Step) {
      const int I = Side < 0 ? Items - 1 - Step : Step, Own = Rank * Items + I;
      T Item = Input[I];
      if (Own < End && Own + Side >= 0 && Own + Side < End)
        Output[I] = Subtract(Item, Step + 1 < Items ? Input[I + Side]
                                                    : Edges[Rank + Side]);
      else if (Own < End && sizeof...(Outer) > 0)
        ((Output[I] = Subtract(Item, T(Outer))), ...);
      else
        Output[I] = Item;
    }
  }

  static TempStorage &ownStorage() {
    static thread_local TempStorage Storage;
    return Storage;
  }

  TempStorage &Edges;
};

} // namespace cub
