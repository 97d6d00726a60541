#include "runtime/measure/Elements.h"

#include "runtime/plan/Value.h"

#include <Eigen/Core>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <sys/mman.h>

namespace pragmatune {

namespace {

/// Calls Work with a value of the host's type for Kind.
template <typename Function> auto withType(Scalar Kind, Function Work) {
  switch (Kind) {
  case Scalar::Bool:
  case Scalar::UInt8:
    return Work(std::uint8_t{});
  case Scalar::Int8:
    return Work(std::int8_t{});
  case Scalar::Int16:
    return Work(std::int16_t{});
  case Scalar::UInt16:
    return Work(std::uint16_t{});
  case Scalar::Int32:
    return Work(std::int32_t{});
  case Scalar::UInt32:
    return Work(std::uint32_t{});
  case Scalar::Int64:
    return Work(std::int64_t{});
  case Scalar::UInt64:
    return Work(std::uint64_t{});
  case Scalar::Half:
    return Work(Eigen::half{});
  case Scalar::BFloat16:
    return Work(Eigen::bfloat16{});
  case Scalar::Float:
    return Work(float{});
  case Scalar::Double:
    break;
  }
  return Work(double{});
}

template <typename T> T load(Scalar Kind, const std::byte *From) {
  return withType(Kind, [&](auto Held) {
    std::memcpy(static_cast<void *>(&Held), From, sizeof Held);
    return static_cast<T>(Held);
  });
}

template <typename T> void store(Scalar Kind, std::byte *To, T Number) {
  withType(Kind, [&](auto Held) {
    Held = static_cast<decltype(Held)>(Number);
    std::memcpy(To, &Held, sizeof Held);
  });
}

/// Little-endian, as every device is.
std::uint64_t poisonBits(Scalar Kind) {
  switch (Kind) {
  case Scalar::Half:
    return 0x7ea5;
  case Scalar::BFloat16:
    return 0x7fe5;
  case Scalar::Float:
    return 0x7fc5a5a5;
  case Scalar::Double:
    return 0x7ffda5a5a5a5a5a5;
  default:
    return 0xa5a5a5a5a5a5a5a5;
  }
}

} // namespace

Bytes reservedBytes(std::size_t Size) {
  constexpr std::size_t HugePage = 2 << 20;
  Bytes Room;
  Room.reserve(Size);
  const std::size_t Skipped =
      -std::bit_cast<std::uintptr_t>(Room.data()) % HugePage;
  if (Size >= Skipped + HugePage)
    madvise(Room.data() + Skipped, (Size - Skipped) / HugePage * HugePage,
            MADV_HUGEPAGE);
  return Room;
}

std::size_t sizeOf(Scalar Kind) {
  return withType(Kind, [](auto Held) { return sizeof Held; });
}

bool isReal(Scalar Kind) { return Kind >= Scalar::Half; }

bool isSigned(Scalar Kind) {
  return withType(
      Kind, [](auto Held) { return !std::is_unsigned_v<decltype(Held)>; });
}

Scalar integerOf(std::size_t Size, bool Signed) {
  return Size == 1   ? (Signed ? Scalar::Int8 : Scalar::UInt8)
         : Size == 2 ? (Signed ? Scalar::Int16 : Scalar::UInt16)
         : Size == 4 ? (Signed ? Scalar::Int32 : Scalar::UInt32)
                     : Scalar::Int64;
}

double loadReal(Scalar Kind, const std::byte *From) {
  return load<double>(Kind, From);
}

std::int64_t loadInteger(Scalar Kind, const std::byte *From) {
  return load<std::int64_t>(Kind, From);
}

void storeReal(Scalar Kind, std::byte *To, double Number) {
  if (isReal(Kind))
    store(Kind, To, Number);
  else if (Kind == Scalar::Bool)
    store(Kind, To, Number != 0);
  else
    store(Kind, To,
          fitsInteger(Number) ? static_cast<std::int64_t>(Number) : 0);
}

void storeInteger(Scalar Kind, std::byte *To, std::int64_t Number) {
  store(Kind, To, Kind == Scalar::Bool ? Number != 0 : Number);
}

void storePoison(Scalar Kind, std::byte *To) {
  const std::uint64_t Bits = poisonBits(Kind);
  std::memcpy(To, &Bits, sizeOf(Kind));
}

bool isPoison(Scalar Kind, const std::byte *At) {
  const std::uint64_t Bits = poisonBits(Kind);
  return std::memcmp(At, &Bits, sizeOf(Kind)) == 0;
}

std::string showScalar(Scalar Kind, const std::byte *At) {
  if (Kind == Scalar::Double)
    return fmt::to_string(loadReal(Kind, At));
  if (isReal(Kind))
    return fmt::to_string(load<float>(Kind, At));
  const std::int64_t Number = loadInteger(Kind, At);
  return isSigned(Kind) ? fmt::to_string(Number)
                        : fmt::to_string(static_cast<std::uint64_t>(Number));
}

std::vector<Lane> lanesOf(const ElementType &Type) {
  std::vector<Lane> Lanes;
  for (const Field &F : Type.Fields)
    for (std::size_t I = 0; I < F.Lanes; ++I)
      Lanes.push_back({F.Kind, F.Offset + I * sizeOf(F.Kind)});
  return Lanes;
}

std::size_t laneCount(const ElementType &Type) {
  std::size_t Count = 0;
  for (const Field &F : Type.Fields)
    Count += F.Lanes;
  return Count;
}

bool isDense(const ElementType &Type) {
  return !Type.Fields.empty() &&
         std::ranges::all_of(
             Type.Fields,
             [&](const Field &F) { return F.Kind == Type.Fields[0].Kind; }) &&
         laneCount(Type) * sizeOf(Type.Fields[0].Kind) == Type.Size;
}

bool sameLayout(const ElementType &A, const ElementType &B) {
  return &A == &B ||
         (isDense(A) && isDense(B) && A.Fields[0].Kind == B.Fields[0].Kind);
}

Bytes convertElements(std::span<const std::byte> Data, const ElementType &From,
                      const ElementType &To, std::size_t Count) {
  Bytes Result(Count * To.Size);
  if (sameLayout(From, To)) {
    std::copy_n(Data.begin(), std::min(Data.size(), Result.size()),
                Result.begin());
    return Result;
  }
  const std::vector<Lane> In = lanesOf(From), Out = lanesOf(To);
  const std::size_t Scalars =
      std::min(Data.size() / From.Size * In.size(), Count * Out.size());
  for (std::size_t I = 0; I < Scalars; ++I) {
    const Lane &Old = In[I % In.size()], &New = Out[I % Out.size()];
    const std::byte *Source = &Data[I / In.size() * From.Size + Old.Offset];
    std::byte *Target = &Result[I / Out.size() * To.Size + New.Offset];
    if (isPoison(Old.Kind, Source))
      storePoison(New.Kind, Target);
    else if (isReal(Old.Kind))
      storeReal(New.Kind, Target, loadReal(Old.Kind, Source));
    else
      storeInteger(New.Kind, Target, loadInteger(Old.Kind, Source));
  }
  return Result;
}

} // namespace pragmatune
