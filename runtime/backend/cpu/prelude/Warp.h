// Shuffles, votes and warp reductions, all made of one exchange of values.

#pragma once

namespace pragmatune {

/// What a vote gives: CUDA's has 32 bits, unless the warp has more.
#ifdef __HIPCC__
using Ballot = LaneMask;
#else
using Ballot = std::conditional_t<warpSize == 32, unsigned, LaneMask>;
#endif

/// The lanes that an operation waits for.
struct Lanes {
  /// With none, whichever lanes reach the operation together.
  LaneMask Mask = 0;
  bool Named = false;

  Lanes() = default;
  /// A mask of 32 bits serves both halves of a wider warp.
  template <class T>
  Lanes(T Bits)
      : Mask(sizeof(T) <= 4 ? uint32_t(Bits) * 0x100000001ULL : LaneMask(Bits)),
        Named(true) {}
};

inline LaneMask exchange(Lanes Group, uint64_t Value, CpuSite Site) {
  if (Group.Named && !(Group.Mask >> State.Lane & 1))
    stop("a warp operation's mask leaves out the lane that calls it", Site);
  return State.Exchange(State.Block, Site, Group.Mask, Value);
}

/// Gives the value of the lane Source. That of a lane that takes no part is
/// undefined, and here has every bit set, so that using it shows.
template <class T>
inline T shuffle(Lanes Group, T Value, unsigned Source, CpuSite Site) {
  for (unsigned At = 0; At < sizeof(T); At += 8) {
    uint64_t Piece = 0;
    unsigned Size = sizeof(T) - At < 8 ? sizeof(T) - At : 8;
    __builtin_memcpy(&Piece, (char *)&Value + At, Size);
    State.Source = Source;
    LaneMask Came = exchange(Group, Piece, Site);
    Piece = Came >> Source & 1 ? State.Values[Source] : ~0ULL;
    __builtin_memcpy((char *)&Value + At, &Piece, Size);
  }
  return Value;
}

/// The first lane of the caller's group of Width lanes.
inline unsigned firstLane(int Width, CpuSite Site) {
  if (Width < 1 || Width > warpSize || Width & (Width - 1))
    stop("a shuffle's width must be a power of two within the warp", Site);
  return State.Lane & -Width;
}

inline unsigned laneAt(unsigned Index, unsigned First, unsigned Width) {
  return First + Index % Width;
}
inline unsigned laneUp(unsigned Delta, unsigned First, unsigned) {
  return State.Lane - First >= Delta ? State.Lane - Delta : State.Lane;
}
inline unsigned laneDown(unsigned Delta, unsigned First, unsigned Width) {
  return Delta < First + Width - State.Lane ? State.Lane + Delta : State.Lane;
}
inline unsigned laneXor(unsigned Bits, unsigned First, unsigned Width) {
  return (State.Lane ^ Bits) < First + Width ? State.Lane ^ Bits : State.Lane;
}

/// The lanes of Among that have just exchanged Value.
inline LaneMask lanesWith(uint64_t Value, LaneMask Among) {
  LaneMask Found = 0;
  for (int Lane = 0; Lane < warpSize; ++Lane)
    Found |= LaneMask(State.Values[Lane] == Value) << Lane;
  return Found & Among;
}

inline Ballot ballot(Lanes Group, bool Vote, CpuSite Site) {
  return lanesWith(1, exchange(Group, Vote, Site));
}

/// Combines, in order, the values of those lanes of Group that are in Only.
/// With no such lane, gives T().
template <class T, class Operation>
inline T fold(Lanes Group, LaneMask Only, T Value, Operation Combine,
              CpuSite Site) {
  constexpr unsigned Pieces = (sizeof(T) + 7) / 8;
  struct Padded {
    uint64_t Piece[Pieces];
  } Own = bitCast<Padded>(Value), All[warpSize];
  for (unsigned Piece = 0; Piece < Pieces; ++Piece) {
    Only &= exchange(Group, Own.Piece[Piece], Site);
    for (int Lane = 0; Lane < warpSize; ++Lane)
      All[Lane].Piece[Piece] = State.Values[Lane];
  }
  T Total = Only ? bitCast<T>(All[__builtin_ctzll(Only)]) : T();
  while (Only &= Only - 1)
    Total = Combine(Total, bitCast<T>(All[__builtin_ctzll(Only)]));
  return Total;
}

} // namespace pragmatune

#define PRAGMATUNE_SITE pragmatune::CpuSite Site = {}

#define PRAGMATUNE_SHUFFLE(Name, Source)                                       \
  template <class T>                                                           \
  inline T Name##_sync(pragmatune::Lanes Group, T Value, unsigned Operand,     \
                       int Width = warpSize, PRAGMATUNE_SITE) {                \
    unsigned First = pragmatune::firstLane(Width, Site);                       \
    return pragmatune::shuffle(                                                \
        Group, Value, pragmatune::Source(Operand, First, Width), Site);        \
  }                                                                            \
  template <class T>                                                           \
  inline T Name(T Value, unsigned Operand, int Width = warpSize,               \
                PRAGMATUNE_SITE) {                                             \
    return Name##_sync({}, Value, Operand, Width, Site);                       \
  }
PRAGMATUNE_SHUFFLE(__shfl, laneAt)
PRAGMATUNE_SHUFFLE(__shfl_up, laneUp)
PRAGMATUNE_SHUFFLE(__shfl_down, laneDown)
PRAGMATUNE_SHUFFLE(__shfl_xor, laneXor)

#define PRAGMATUNE_VOTE(Result, Name, ...)                                     \
  PRAGMATUNE_FN Result Name##_sync(pragmatune::Lanes Group, bool Vote,         \
                                   PRAGMATUNE_SITE) {                          \
    return __VA_ARGS__;                                                        \
  }                                                                            \
  PRAGMATUNE_FN Result Name(bool Vote, PRAGMATUNE_SITE) {                      \
    return Name##_sync({}, Vote, Site);                                        \
  }
PRAGMATUNE_VOTE(pragmatune::Ballot, __ballot, ballot(Group, Vote, Site))
PRAGMATUNE_VOTE(int, __any, ballot(Group, Vote, Site) != 0)
PRAGMATUNE_VOTE(int, __all, ballot(Group, !Vote, Site) == 0)

PRAGMATUNE_FN pragmatune::Ballot __activemask(PRAGMATUNE_SITE) {
  return pragmatune::exchange({}, 0, Site);
}
PRAGMATUNE_FN void __syncwarp(pragmatune::Lanes Group = ~0ULL,
                              PRAGMATUNE_SITE) {
  exchange(Group, 0, Site);
}
PRAGMATUNE_FN unsigned __lane_id() { return pragmatune::State.Lane; }

template <class T>
inline pragmatune::Ballot __match_any_sync(pragmatune::Lanes Group, T Value,
                                           PRAGMATUNE_SITE) {
  auto Bits = pragmatune::bitCast<uint64_t>(Value);
  return pragmatune::lanesWith(Bits, exchange(Group, Bits, Site));
}

template <class T>
inline pragmatune::Ballot __match_all_sync(pragmatune::Lanes Group, T Value,
                                           int *Agreed, PRAGMATUNE_SITE) {
  auto Bits = pragmatune::bitCast<uint64_t>(Value);
  pragmatune::LaneMask Came = exchange(Group, Bits, Site);
  *Agreed = pragmatune::lanesWith(Bits, Came) == Came;
  return *Agreed ? Came : 0;
}

#define PRAGMATUNE_REDUCE(Name, Combined)                                      \
  template <class T>                                                           \
  inline T Name(pragmatune::Lanes Group, T Value, PRAGMATUNE_SITE) {           \
    return fold(Group, ~0ULL, Value, [](T A, T B) { return Combined; }, Site); \
  }
PRAGMATUNE_REDUCE(__reduce_add_sync, A + B)
PRAGMATUNE_REDUCE(__reduce_min_sync, min(A, B))
PRAGMATUNE_REDUCE(__reduce_max_sync, max(A, B))
PRAGMATUNE_REDUCE(__reduce_and_sync, A &B)
PRAGMATUNE_REDUCE(__reduce_or_sync, A | B)
PRAGMATUNE_REDUCE(__reduce_xor_sync, A ^ B)
