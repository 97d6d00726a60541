// Cooperative groups: blocks, tiles of a warp, coalesced lanes and the grid.

#pragma once

#include "Pipeline.h"

namespace cooperative_groups {

/// A block, or some lanes of a warp.
class thread_group {
public:
  unsigned size() const {
    return Mask ? __builtin_popcountll(Mask)
                : blockDim.x * blockDim.y * blockDim.z;
  }
  unsigned num_threads() const { return size(); }
  unsigned thread_rank() const {
    return Mask ? __builtin_popcountll(below()) : pragmatune::threadRank();
  }
  void sync(PRAGMATUNE_SITE) const {
    if (Mask)
      pragmatune::exchange(Mask, 0, Site);
    else
      pragmatune::barrier(0, false, Site);
  }

  /// The group's lanes that come before the caller.
  pragmatune::LaneMask below() const {
    return Mask & ((1ULL << pragmatune::State.Lane) - 1);
  }

  /// With no lanes, the group is the block.
  pragmatune::LaneMask Mask = 0;
};

class thread_block : public thread_group {
public:
  static void sync(PRAGMATUNE_SITE) { thread_group().sync(Site); }
  static unsigned size() { return thread_group().size(); }
  static unsigned num_threads() { return size(); }
  static unsigned thread_rank() { return thread_group().thread_rank(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 group_dim() { return blockDim; }
  static dim3 dim_threads() { return blockDim; }
};

class coalesced_group : public thread_group {
public:
  unsigned meta_group_rank() const { return MetaRank; }
  unsigned meta_group_size() const { return MetaSize; }

  template <class T> T shfl(T Value, unsigned Rank, PRAGMATUNE_SITE) const {
    return pragmatune::shuffle(Mask, Value, laneOf(Rank % size()), Site);
  }
  template <class T> T shfl_up(T Value, unsigned By, PRAGMATUNE_SITE) const {
    return from(thread_rank() - By, Value, Site);
  }
  template <class T> T shfl_down(T Value, unsigned By, PRAGMATUNE_SITE) const {
    return from(thread_rank() + By, Value, Site);
  }
  template <class T> T shfl_xor(T Value, unsigned Bits, PRAGMATUNE_SITE) const {
    return from(thread_rank() ^ Bits, Value, Site);
  }
  int any(bool Vote, PRAGMATUNE_SITE) const { return ballot(Vote, Site) != 0; }
  int all(bool Vote, PRAGMATUNE_SITE) const { return ballot(!Vote, Site) == 0; }
  pragmatune::Ballot ballot(bool Vote, PRAGMATUNE_SITE) const {
    return ranksOf(pragmatune::ballot(Mask, Vote, Site));
  }
  template <class T>
  pragmatune::Ballot match_any(T Value, PRAGMATUNE_SITE) const {
    return ranksOf(__match_any_sync(Mask, Value, Site));
  }
  template <class T>
  pragmatune::Ballot match_all(T Value, int &Agreed, PRAGMATUNE_SITE) const {
    return ranksOf(__match_all_sync(Mask, Value, &Agreed, Site));
  }

  /// Becomes the caller's tile of Size threads in Parent.
  void partition(const thread_group &Parent, unsigned Size,
                 pragmatune::CpuSite Site) {
    pragmatune::firstLane(Size, Site);
    MetaRank = Parent.thread_rank() / Size;
    MetaSize = (Parent.size() + Size - 1) / Size;
    pragmatune::LaneMask Rest = Parent.Mask ? Parent.Mask : ~0ULL;
    unsigned First = MetaRank * Size % warpSize;
    for (unsigned Rank = 0; Rank < First + Size; ++Rank, Rest &= Rest - 1)
      if (Rank >= First)
        Mask |= Rest & -Rest;
  }

private:
  unsigned laneOf(unsigned Rank) const {
    pragmatune::LaneMask Rest = Mask;
    while (Rank--)
      Rest &= Rest - 1;
    return __builtin_ctzll(Rest);
  }
  pragmatune::LaneMask ranksOf(pragmatune::LaneMask Lanes) const {
    pragmatune::LaneMask Ranks = 0, Next = 1;
    for (auto Rest = Mask; Rest; Rest &= Rest - 1, Next <<= 1)
      Ranks |= Lanes & Rest & -Rest ? Next : 0;
    return Ranks;
  }
  /// A rank outside the group gives the caller's own value.
  template <class T>
  T from(unsigned Rank, T Value, pragmatune::CpuSite Site) const {
    return shfl(Value, Rank < size() ? Rank : thread_rank(), Site);
  }

  unsigned MetaRank = 0, MetaSize = 1;
};

template <unsigned Size, class Parent = void>
class thread_block_tile : public coalesced_group {
public:
  static_assert(Size <= warpSize,
                "the cpu device cannot run tiles that are wider than a warp");
  thread_block_tile() = default;
  template <class Other>
  thread_block_tile(const thread_block_tile<Size, Other> &From)
      : coalesced_group(From) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
};

class grid_group {
public:
  using Count = unsigned long long;
  static bool is_valid() { return true; }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }
  static Count num_blocks() { return Count(gridDim.x) * gridDim.y * gridDim.z; }
  static Count block_rank() {
    return (Count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x +
           blockIdx.x;
  }
  static Count size() { return num_blocks() * thread_block::size(); }
  static Count num_threads() { return size(); }
  static Count thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static void sync(PRAGMATUNE_SITE) {
    pragmatune::State.WholeGrid = true;
    thread_block::sync(Site);
  }
};

inline thread_block this_thread_block() { return {}; }
inline grid_group this_grid() { return {}; }

inline coalesced_group coalesced_threads(PRAGMATUNE_SITE) {
  coalesced_group Group;
  Group.Mask = pragmatune::exchange({}, 0, Site);
  return Group;
}

template <unsigned Size, class Parent>
inline thread_block_tile<Size, Parent> tiled_partition(const Parent &Whole,
                                                       PRAGMATUNE_SITE) {
  thread_block_tile<Size, Parent> Tile;
  Tile.partition(Whole, Size, Site);
  return Tile;
}

inline coalesced_group tiled_partition(const thread_group &Whole, unsigned Size,
                                       PRAGMATUNE_SITE) {
  coalesced_group Tile;
  Tile.partition(Whole, Size, Site);
  return Tile;
}

inline thread_block_tile<1> this_thread() {
  return tiled_partition<1>(this_thread_block());
}

template <class Label>
inline coalesced_group labeled_partition(const coalesced_group &Whole,
                                         Label Own, PRAGMATUNE_SITE) {
  coalesced_group Part;
  Part.Mask = __match_any_sync(Whole.Mask, Own, Site);
  return Part;
}

inline coalesced_group binary_partition(const coalesced_group &Whole, bool Side,
                                        PRAGMATUNE_SITE) {
  return labeled_partition(Whole, Side, Site);
}

template <class Group> inline void sync(const Group &All, PRAGMATUNE_SITE) {
  All.sync(Site);
}
template <class Group>
inline void synchronize(const Group &All, PRAGMATUNE_SITE) {
  All.sync(Site);
}

template <class Group, class T, class Size>
PRAGMATUNE_INLINE void memcpy_async(const Group &All, T *To, const T *From,
                                    Size Bytes) {
  pragmatune::copyTogether(All, To, From, Bytes);
  __pipeline_commit();
}
template <class Group, class T>
PRAGMATUNE_INLINE void memcpy_async(const Group &All, T *To, size_t Room,
                                    const T *From, size_t Count) {
  memcpy_async(All, To, From, min(Room, Count) * sizeof(T));
}
template <unsigned Pending, class Group>
inline void wait_prior(const Group &All, PRAGMATUNE_SITE) {
  __pipeline_wait_prior(Pending);
  All.sync(Site);
}
template <class Group> inline void wait(const Group &All, PRAGMATUNE_SITE) {
  wait_prior<0>(All, Site);
}

#define PRAGMATUNE_COMBINER(Name, ...)                                         \
  template <class T> struct Name {                                             \
    T operator()(T A, T B) const { return __VA_ARGS__; }                       \
  };
PRAGMATUNE_COMBINER(plus, A + B)
PRAGMATUNE_COMBINER(less, B < A ? B : A)
PRAGMATUNE_COMBINER(greater, A < B ? B : A)
PRAGMATUNE_COMBINER(bit_and, A &B)
PRAGMATUNE_COMBINER(bit_or, A | B)
PRAGMATUNE_COMBINER(bit_xor, A ^ B)

#define PRAGMATUNE_COLLECTIVE(Name, Only)                                      \
  template <class T, class Operation = plus<T>>                                \
  inline T Name(const coalesced_group &Group, T Value, Operation Combine = {}, \
                PRAGMATUNE_SITE) {                                             \
    return pragmatune::fold(Group.Mask, Only, Value, Combine, Site);           \
  }
PRAGMATUNE_COLLECTIVE(reduce, Group.Mask)
PRAGMATUNE_COLLECTIVE(inclusive_scan,
                      Group.below() | 1ULL << pragmatune::State.Lane)
PRAGMATUNE_COLLECTIVE(exclusive_scan, Group.below())

} // namespace cooperative_groups
