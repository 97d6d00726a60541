#include "runtime/online/ArgumentBinder.h"

#include "runtime/measure/Fill.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/PlanSpace.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace pragmatune {

static const std::byte *bytesAt(const void *Address) {
  return static_cast<const std::byte *>(Address);
}

RawBuffer Call::buffer(std::size_t Index) const {
  RawBuffer Handle = nullptr;
  std::memcpy(static_cast<void *>(&Handle), Arguments[Index].Value,
              sizeof Handle);
  return Handle;
}

void Variant::complete(std::span<RawArgument> Arguments) const {
  for (std::size_t I = 0; I < Own.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I];
        A.Spec->How == Passing::Local)
      Arguments[I] = {nullptr, std::max<std::size_t>(A.bytes(), 1)};
    else if (!Own[I].empty())
      Arguments[I] = {Own[I].data(), Own[I].size()};
}

ArgumentBinder::ArgumentBinder(const Plan &P, const DeviceInfo &Target)
    : P(P), Defaults(defaultConfig(P)), Device(deviceBindings(&Target)) {
  const std::vector<Argument> &All = P.Launches[0].Arguments;
  for (std::size_t I = 0; I < P.Sizes.size(); ++I)
    if (std::ranges::none_of(All, [&](const Argument &A) {
          return sizeReceived(P, A) == P.Sizes[I];
        }))
      Slots.push_back({.Name = P.Sizes[I],
                       .Size = I,
                       .Type = {"int64_t", sizeof(std::int64_t)},
                       .Kind = Scalar::Int64});
  for (std::size_t I = 0; I < All.size(); ++I) {
    const Argument &A = All[I];
    if (!A.Parent.empty())
      Members.emplace_back(
          I, std::ranges::find(All, A.Parent, &Argument::Name) - All.begin());
    if (isOwn(A) || !A.Parent.empty())
      continue;
    Slot &S =
        Slots.emplace_back(Slot{.Name = A.Name,
                                .Argument = I,
                                .IsBuffer = A.How == Passing::Buffer,
                                .Type = typeIn(A, merged(Defaults, Device))});
    if (!S.IsBuffer && laneCount(S.Type) == 1 &&
        S.Type.Size == sizeOf(S.Type.Fields[0].Kind))
      S.Kind = S.Type.Fields[0].Kind;
    if (const std::string Size = sizeReceived(P, A); !Size.empty() && S.Kind)
      S.Size = std::ranges::find(P.Sizes, Size) - P.Sizes.begin();
  }
  for (std::size_t I = 0; I < All.size(); ++I)
    for (std::size_t K = I + 1; K < All.size(); ++K)
      if (All[I].How == Passing::Buffer && All[K].How == Passing::Buffer &&
          (All[I].Use != Role::In || All[K].Use != Role::In))
        Pairs.emplace_back(I, K);
  for (std::size_t I = 0; I < P.Sizes.size(); ++I)
    if (const auto S = std::ranges::find(Slots, I, &Slot::Size);
        S == Slots.end() || isReal(*S->Kind))
      fail("'{}' cannot be tuned online, since its size '{}' is no integer",
           P.Name, P.Sizes[I]);
}

bool ArgumentBinder::isOwn(const Argument &A) const {
  return A.How == Passing::Local ||
         (A.How == Passing::ByValue &&
          std::ranges::any_of(A.Fill, [&](const ExprText &Text) {
            return followsTunable(P, Text);
          }));
}

const void *ArgumentBinder::convert(const Slot &S, const Passed &Given,
                                    std::int64_t &Cell) const {
  if (S.IsBuffer) {
    // A CUdeviceptr is an integer.
    if (Given.Size != sizeof(RawBuffer) ||
        (Given.Of != Passed::Pointer && Given.Of != Passed::Unsigned))
      fail("the call of '{}': '{}' needs a buffer on the device", P.Name,
           S.Name);
    return Given.Value;
  }
  // OpenCL's cl_half holds a half's bits.
  const bool AsBits = Given.Of == Passed::Other ||
                      (S.Kind == Scalar::Half && Given.Of == Passed::Unsigned);
  if (AsBits && Given.Size == S.Type.Size)
    return Given.Value;
  if (!S.Kind || Given.Of == Passed::Other || Given.Of == Passed::Pointer ||
      Given.Size > sizeof Cell ||
      (Given.Of == Passed::Real && !isReal(*S.Kind)))
    fail("the call of '{}': '{}' has the type {}, and gets another", P.Name,
         S.Name, S.Type.Name);
  auto *To = reinterpret_cast<std::byte *>(&Cell);
  if (Given.Of == Passed::Real) {
    storeReal(
        *S.Kind, To,
        loadReal(Given.Size == sizeof(float) ? Scalar::Float : Scalar::Double,
                 bytesAt(Given.Value)));
    return To;
  }
  const std::int64_t Number = loadInteger(
      integerOf(Given.Size, Given.Of == Passed::Signed), bytesAt(Given.Value));
  storeInteger(*S.Kind, To, Number);
  if (!isReal(*S.Kind) && loadInteger(*S.Kind, To) != Number)
    fail("the call of '{}': '{}' has the type {}, which cannot hold {}", P.Name,
         S.Name, S.Type.Name, Number);
  return To;
}

void ArgumentBinder::read(std::span<const Passed> Given, Call &Into) const {
  if (Given.size() != Slots.size()) {
    std::vector<std::string> Names(Slots.size());
    std::ranges::transform(Slots, Names.begin(), &Slot::Name);
    fail("the call of '{}' takes ({}) after the queue, and gets {} arguments",
         P.Name, fmt::join(Names, ", "), Given.size());
  }
  Into.Sizes.resize(P.Sizes.size());
  Into.Arguments.resize(P.Launches[0].Arguments.size());
  Into.Cells.resize(Slots.size());
  for (std::size_t I = 0; I < Slots.size(); ++I) {
    const Slot &S = Slots[I];
    const void *Value = convert(S, Given[I], Into.Cells[I]);
    if (S.Argument)
      Into.Arguments[*S.Argument] = {Value, S.IsBuffer ? sizeof(RawBuffer)
                                                       : S.Type.Size};
    if (S.Size)
      Into.Sizes[*S.Size] = loadInteger(*S.Kind, bytesAt(Value));
  }
  const std::vector<Argument> &All = P.Launches[0].Arguments;
  for (const auto &[Part, Whole] : Members)
    Into.Arguments[Part] = {bytesAt(Into.Arguments[Whole].Value) +
                                All[Part].Offset,
                            sizeof(RawBuffer)};
  // Tuning would write memory of which it has no copy.
  for (std::size_t I = 0; I < All.size(); ++I)
    if (All[I].IsNull && Into.buffer(I))
      fail("the call of '{}': '{}' is null in args(...), and gets a buffer",
           P.Name, All[I].Name);
  Into.Key = Into.Sizes;
  for (std::size_t I = 0; I < Pairs.size(); ++I)
    if (RawBuffer First = Into.buffer(Pairs[I].first);
        First && First == Into.buffer(Pairs[I].second))
      Into.Key.push_back(I);
}

std::string ArgumentBinder::aliasesOf(const Call &Made) const {
  const std::vector<Argument> &All = P.Launches[0].Arguments;
  std::string Text;
  for (const std::int64_t I : std::span(Made.Key).subspan(Made.Sizes.size()))
    Text += fmt::format(" ({} is {})", All[Pairs[I].first].Name,
                        All[Pairs[I].second].Name);
  return Text;
}

bool ArgumentBinder::overlaps(const Call &Made,
                              const LaunchShape &Shape) const {
  return std::ranges::any_of(Pairs, [&](const auto &Pair) {
    const auto A = std::bit_cast<std::uintptr_t>(Made.buffer(Pair.first)),
               B = std::bit_cast<std::uintptr_t>(Made.buffer(Pair.second));
    return A && B && A != B && A < B + Shape.Arguments[Pair.second].bytes() &&
           B < A + Shape.Arguments[Pair.first].bytes();
  });
}

Problem ArgumentBinder::problemOf(const Call &Made) const {
  Problem Size;
  for (std::size_t I = 0; I < P.Sizes.size(); ++I)
    Size[P.Sizes[I]] = Made.Sizes[I];
  return Size;
}

bool ArgumentBinder::isEmpty(const Problem &Size) const {
  const Bindings Names = merged(Defaults, merged(Size, Device));
  const Launch &L = P.Launches[0];
  return std::ranges::any_of(L.Grid.empty() ? L.Threads : L.Grid,
                             [&](const ExprText &Text) {
                               return toInteger(evaluate(Text, Names)) == 0;
                             });
}

Variant ArgumentBinder::variant(const Config &Values,
                                const Problem &Size) const {
  const Bindings Constants = merged(Size, Device);
  const Launch &L = P.Launches[0];
  Variant V{Values, shapeOf(L, Values, Defaults, Constants)};
  const LaunchShape Usual = shapeOf(L, Defaults, Defaults, Constants);
  for (std::size_t I = 0; I < L.Arguments.size(); ++I) {
    const ArgumentShape &A = V.Shape.Arguments[I],
                        &Default = Usual.Arguments[I];
    V.Own.push_back(isOwn(*A.Spec) ? initialContents(A) : Bytes());
    if (!isOwn(*A.Spec) &&
        ((A.Type != Default.Type && !sameLayout(*A.Type, *Default.Type)) ||
         (A.Spec->Use == Role::Scratch ? A.bytes() > Default.bytes()
                                       : A.bytes() != Default.bytes())))
      throw VariantFailure(
          Status::LaunchFailed,
          fmt::format("it needs another '{}' than the application passes",
                      A.Spec->Name));
  }
  return V;
}

std::vector<ArgumentBinder::Fixed>
ArgumentBinder::fixedParts(const Variant &Default) {
  std::vector<Fixed> Parts;
  for (std::size_t I = 0; I < Default.Own.size(); ++I) {
    const ArgumentShape &A = Default.Shape.Arguments[I];
    if (!A.Spec->ShapesLaunch || !Default.Own[I].empty() ||
        A.Spec->Fill.empty())
      continue;
    const Bytes Value = initialContents(A);
    const std::vector<Lane> Lanes = lanesOf(*A.Type);
    for (std::size_t K = 0; K < Lanes.size(); ++K)
      if (const Lane &Where = Lanes[K];
          Lanes.size() == 1 || (!isReal(Where.Kind) &&
                                !A.Spec->Fill[K % A.Spec->Fill.size()].empty()))
        Parts.push_back(
            {I, Where,
             Bytes(Value.data() + Where.Offset,
                   Value.data() + Where.Offset + sizeOf(Where.Kind))});
  }
  return Parts;
}

void ArgumentBinder::checkFixed(const Call &Made,
                                std::span<const Fixed> Parts) const {
  for (const Fixed &Part : Parts)
    if (const std::byte *Given =
            bytesAt(Made.Arguments[Part.Argument].Value) + Part.Where.Offset;
        std::memcmp(Given, Part.Value.data(), Part.Value.size()) != 0)
      fail("the call of '{}': '{}' gets {}, and the launch was worked out for "
           "{}; make it a size in problem(...)",
           P.Name, P.Launches[0].Arguments[Part.Argument].Name,
           showScalar(Part.Where.Kind, Given),
           showScalar(Part.Where.Kind, Part.Value.data()));
}

} // namespace pragmatune
